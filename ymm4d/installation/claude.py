"""The shim's entry in the settings of Claude Desktop and Claude Code."""

import codecs
import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ymm4d.errors import Ymm4dError
from ymm4d.files import back_up, without_repeats, written_aside
from ymm4d.home import Home
from ymm4d.installation.change import Change

SERVER_NAME = "ymm4d"
_DESKTOP_FILE = "claude_desktop_config.json"

Json = dict[str, Any]


class ClaudeConfig(NamedTuple):
    program: str
    path: Path

    def entry(self) -> Json | None:
        entry: Json | None = self._parse(self._content()).get("mcpServers", {}).get(SERVER_NAME)
        return entry

    def has_byte_order_mark(self) -> bool:
        """Notepad and PowerShell can write one. Claude Desktop then drops every server in the file."""
        return (self._content() or b"").startswith(codecs.BOM_UTF8)

    def add(self, home: Home, gemini_key: str | None = None) -> Change:
        content = self._content()
        settings = self._parse(content)
        servers = settings.setdefault("mcpServers", {})
        earlier = servers.get(SERVER_NAME, {})
        environment = earlier.get("env", {}) | ({"GEMINI_API_KEY": gemini_key} if gemini_key else {})
        entry = {**earlier, **shim_entry(home, environment)}
        if entry == earlier and not self.has_byte_order_mark():
            return Change(f"{self.path} already starts ymm4d")
        servers[SERVER_NAME] = entry
        description = f"update ymm4d in {self.path}" if earlier else f"add ymm4d to {self.path}"
        return Change(description, lambda: self._rewrite(content, settings, home))

    def remove(self, home: Home) -> Change:
        content = self._content()
        settings = self._parse(content)
        if settings.get("mcpServers", {}).pop(SERVER_NAME, None) is None:
            return Change(f"{self.path} does not start ymm4d")
        return Change(f"remove ymm4d from {self.path}", lambda: self._rewrite(content, settings, home))

    def _content(self) -> bytes | None:
        return self.path.read_bytes() if self.path.exists() else None

    def _parse(self, content: bytes | None) -> Json:
        try:
            text = (content or b"").decode("utf-8-sig")
            settings: Json = json.loads(text if text.strip() else "{}", object_pairs_hook=without_repeats)
            value: object = settings
            for key in ("mcpServers", SERVER_NAME, "env"):
                value = value.get(key, {}) if isinstance(value, dict) else None
            if not isinstance(value, dict):
                raise ValueError(f"the top level, mcpServers, {SERVER_NAME} and its env must be objects")
            for name in value:
                if not isinstance(value[name], str):
                    raise ValueError(f'the value of {name} must be in "quotes"')
        except (ValueError, RecursionError) as error:
            raise Ymm4dError(
                "CLAUDE_CONFIG_INVALID",
                f"{self.path} cannot be read as UTF-8 JSON settings ({error}), and was left alone. Mend it, then "
                "run `ymm4d setup` again.",
            ) from None
        return settings

    def _rewrite(self, content: bytes | None, settings: Json, home: Home) -> None:
        path = self.path.resolve()  # A link into someone's dotfiles stays a link.
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is not None:
            home.create()
            back_up(path, home.backups)
        text = json.dumps(settings, ensure_ascii=False, indent=2) + "\n"
        with written_aside(path) as aside:
            aside.touch(mode=0o600)  # These files hold keys.
            aside.write_bytes(text.encode(errors="backslashreplace"))
            if content is not None:
                shutil.copymode(path, aside)
            if self._content() != content:
                raise Ymm4dError(
                    "CLAUDE_CONFIG_CHANGED", f"{self.program} has just rewritten {path}. Close it, and try again."
                )


def shim_entry(home: Home, environment: dict[str, str]) -> Json:
    """By this Python's full path, since Claude Desktop does not see a terminal's PATH."""
    entry: Json = {"command": sys.executable, "args": ["-P", "-m", "ymm4d", "mcp"]}
    if os.environ.get("YMM4D_HOME"):
        environment = {**environment, "YMM4D_HOME": str(home.root)}
    return {**entry, "env": environment} if environment else entry


def installed_configs() -> list[ClaudeConfig]:
    """One for each Claude that is installed, whether or not it has written its settings yet."""
    configs = [ClaudeConfig("Claude Desktop", folder / _DESKTOP_FILE) for folder in _desktop_folders()]
    code = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    if code.exists() or shutil.which("claude"):
        configs.append(ClaudeConfig("Claude Code", code))
    return configs


def _desktop_folders() -> Iterator[Path]:
    parents = (os.environ.get("APPDATA"), Path.home() / "Library" / "Application Support")
    classic = [Path(parent, "Claude") for parent in parents if parent and Path(parent, "Claude").is_dir()]
    if local := os.environ.get("LOCALAPPDATA"):
        for package in sorted(Path(local, "Packages").glob("Claude_*")):
            private = package / "LocalCache" / "Roaming" / "Claude"
            # A package that has no file of its own reads the classic one, which a new file would hide from it.
            if (private / _DESKTOP_FILE).exists() or not any((each / _DESKTOP_FILE).exists() for each in classic):
                yield private
    yield from classic
