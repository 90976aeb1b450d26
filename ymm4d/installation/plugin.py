"""Puts the plugin into YMM4's folder, and takes it out."""

import re
import shutil
import zipfile
import zlib
from pathlib import Path

from ymm4d.errors import Ymm4dError
from ymm4d.files import once_let_go, write_atomically
from ymm4d.installation.change import Change
from ymm4d.installation.ymm4_folder import running_folders

BUNDLED = Path(__file__).parent.parent / "ymm4d.ymme"  # Release wheels hold it.
_NAME = "ymm4d"
_MEMBER = re.compile(rf"{_NAME}/(\w[\w.-]*)", re.IGNORECASE)
_MAX_BYTES = 64 * 2**20


def plugin_folder(ymm4: Path) -> Path:
    return ymm4 / "user" / "plugin" / _NAME


def installed_files(ymm4: Path) -> dict[str, bytes]:
    folder = plugin_folder(ymm4)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def package_files(package: Path) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(package) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            names = [match[1] for member in members if (match := _MEMBER.fullmatch(member.filename))]
            is_ours = len(names) == len(members) and any(name.endswith(".dll") for name in names)
            if is_ours and sum(member.file_size for member in members) <= _MAX_BYTES:
                return {name: archive.read(member) for name, member in zip(names, members, strict=True)}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        pass
    raise Ymm4dError("PLUGIN_PACKAGE_INVALID", f"{package} is damaged, or not ymm4d's plugin. Download it again.")


def install(ymm4: Path, package: Path | None) -> Change:
    folder, present = plugin_folder(ymm4), installed_files(ymm4)
    if package is None and not BUNDLED.exists():
        if present:
            return Change(f"{folder} is kept: this ymm4d holds no plugin to compare it with")
        raise Ymm4dError(
            "PLUGIN_PACKAGE_MISSING",
            "This ymm4d holds no plugin. Install a release's wheel, or give its ymm4d.ymme with --plugin FILE.",
        )
    files = package_files(package or BUNDLED)
    if files == present:
        return Change(f"{folder} is up to date")
    if present:
        _require_closed(ymm4)
    return Change(f"install it in {folder}", lambda: _swap_in(ymm4, files))


def uninstall(ymm4: Path) -> Change:
    folder = plugin_folder(ymm4)
    if not folder.exists():
        return Change(f"it is not installed in {ymm4}")
    _require_closed(ymm4)
    return Change(f"remove {folder}", lambda: _swap_in(ymm4, {}))


def _require_closed(ymm4: Path) -> None:
    if ymm4 in running_folders():
        raise Ymm4dError("YMM4_RUNNING", "YMM4 is using the plugin. Save your project, close YMM4, and try again.")


def _swap_in(ymm4: Path, files: dict[str, bytes]) -> None:
    """Whole folders are renamed, outside user/plugin: YMM4 loads every DLL under it, old and half-written ones too."""
    folder, workshop = plugin_folder(ymm4), ymm4 / "user" / ".ymm4d-setup"
    new, old = workshop / "new", workshop / "old"
    shutil.rmtree(workshop, ignore_errors=True)
    new.mkdir(parents=True)
    folder.parent.mkdir(exist_ok=True)
    try:
        for name, content in files.items():
            write_atomically(new / name, content)
        if folder.exists():
            once_let_go(lambda: folder.rename(old))
        if files:
            once_let_go(lambda: new.rename(folder))
    except OSError:
        if old.exists():
            once_let_go(lambda: old.rename(folder))
        raise
    finally:
        shutil.rmtree(workshop, ignore_errors=True)
