"""Where the plugin is, and what its answers mean. docs/plugin.md describes a call.

The operations, as `name(request): answer`:

- ping(), capabilities(): versions, features and members. Only these need no UI thread.
- status(): epoch, path, change counter, saved state and timelines.
- watch(seen, epoch): a `signature` of the status, or of what blocks it, as soon as it is not `seen`; else after 20 s.
  The `characters` come along after that wait, or if the epoch is another.
- sync(timeline_id, epoch, since): the items changed and removed since that sequence number, 50 to a part.
- commit(id, epoch, timeline_id, since, changes, audio): as sync, with each change's handle. VOICE_AUDIO_NEEDED asks
  for it again with stored audio.
- settle(name): whether that commit landed. If not, it never will.
- length(epoch, timeline_id, frames): the length as read back.
- voices(voices), voice-audio(references): a stream of detached voices with their audio; a stream of that audio.
- characters(), effects(), effect(name), items(kinds): characters, effect types, one effect, default items.
- open(path, discard_to), save(path, epoch): nothing, once YMM4 is seen to have done it.
- frames(epoch, timeline_id, frames): for each, its size and the span of BGRA bytes that differ from the frame before,
  then those bytes.
- audio(epoch, timeline_id, start_frame, end_frame): the rate, then interleaved 32-bit stereo floats.
- playback(): the playhead and the selection.
- select(handles), select-timeline(name), command(name), each with the epoch that it is meant for: nothing.
- reflect(operation, and its arguments): as ymm4_advanced.

A stream's parts are `J` (JSON), `B` (bytes), and last `Z` (end) or `E` (failure). Within one request or answer, an item
with `whole:false` has only its `$type` and the fields that differ from the last item of that type.
"""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import orjson

from ymm4d.config import Config
from ymm4d.editors.port import CommitRefused, EditorContext
from ymm4d.errors import Interruption, Ymm4dError
from ymm4d.messages import Message
from ymm4d.timeline.items import Json

PROTOCOL = 2
EDITOR_NAME = "ymm4"

# A streamed answer is a series of parts, each this header (kind, length) and then its content.
STREAM_TYPE = "application/octet-stream"
PART_HEADER = struct.Struct("<cI")
ERROR_PART, END_PART = b"E", b"Z"


_LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    token: str

    @property
    def origin(self) -> str:
        return f"http://[{self.host}]:{self.port}" if ":" in self.host else f"http://{self.host}:{self.port}"

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}


class Locator:
    """Finds the plugin by the connection file that it writes at each start."""

    def __init__(self, context: EditorContext) -> None:
        self._context = context
        self._found: tuple[object, Address] | None = None

    def fingerprint(self) -> object:
        """Differs whenever `address` might. Costs one stat."""
        try:
            status = self._context.home.plugin_connection.stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size, self.override()

    def address(self) -> Address:
        fingerprint = self.fingerprint()
        if self._found is None or self._found[0] != fingerprint:
            self._found = fingerprint, _read_address(self._context.home.plugin_connection, self.override())
        return self._found[1]

    def override(self) -> str | None:
        return self._context.client_environment.get("YMM4_API_BASE") or self._context.config.ymm4.api_base


def _read_address(path: Path, override: str | None) -> Address:
    chosen = override and _host_and_port(override, Message("ymm4.api_base_setting"))
    try:
        connection = orjson.loads(path.read_bytes())
        url, token, protocol = str(connection["url"]), str(connection["token"]), int(connection["protocol"])
    except (OSError, ValueError, LookupError, TypeError):
        raise _not_running(Message("ymm4.no_connection_file")) from None
    if protocol < PROTOCOL:
        raise too_old()
    if protocol > PROTOCOL:
        raise Interruption(Message("PLUGIN_TOO_NEW", reinstall=Message("ymm4.reinstall")))
    own = _host_and_port(url, path)
    # The plugin answers to one name only, so its own port goes by its own name.
    return Address(*(chosen if chosen and chosen[1] != own[1] else own), token)


def _host_and_port(url: str, source: Message | Path) -> tuple[str, int]:
    try:
        parts = urlsplit(url.strip())
        if parts.scheme == "http" and parts.hostname in _LOOPBACK and parts.port:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise Ymm4dError(Message("CONFIG_INVALID.plugin_address", source=source, url=url))


def advanced_allowed(config: Config, environment: Mapping[str, str]) -> bool:
    """The daemon's half of the two switches for ymm4_advanced. The other is in the plugin's panel."""
    return config.ymm4.enable_advanced or environment.get("YMM4_ENABLE_ADVANCED", "").strip() == "1"


def _not_running(cause: Message) -> Interruption:
    return Interruption(Message("YMM4_NOT_RUNNING", cause=cause))


def unreachable(address: Address) -> Interruption:
    return _not_running(Message("ymm4.nothing_answers", origin=address.origin))


def connection_lost() -> Interruption:
    return _not_running(Message("ymm4.connection_broke"))


def timed_out(seconds: float) -> Interruption:
    return Interruption(Message("YMM4_BUSY.no_answer", seconds=seconds))


def too_old() -> Interruption:
    return Interruption(Message("PLUGIN_TOO_OLD", reinstall=Message("ymm4.reinstall")))


def decode(address: Address, content: bytes | bytearray) -> Json:
    try:
        reply = orjson.loads(content)
    except orjson.JSONDecodeError:
        reply = None
    if not isinstance(reply, dict):
        raise _stranger(address)
    return reply


def failure(address: Address, content: bytes | bytearray) -> Ymm4dError:
    """The error that the body of a refusal, or an error part, stands for."""
    reply = decode(address, content)
    code, message, details = reply.get("code"), reply.get("message"), reply.get("details") or {}
    if not isinstance(code, str) or not isinstance(message, str) or code == "REQUEST_REFUSED":
        return _stranger(address)
    subject = Message("ymm4.subject", name=reply["subject"]) if reply.get("subject") else None
    wording = Message.named("plugin", code, message, subject=subject)
    if details.get("outcome_unknown"):
        wording = Message.named("plugin", "not_taken_back", message, cause=wording)
    if code in ("YMM4_BUSY", "YMM4_DIALOG_OPEN"):
        return Interruption(wording, code=code, **details)
    if code == "UNKNOWN_OPERATION":
        return too_old()
    return CommitRefused(wording) if code == "TIMELINE_CHANGED" else Ymm4dError(wording, code=code, **details)


def _stranger(address: Address) -> Interruption:
    return _not_running(Message("ymm4.stranger_answers", origin=address.origin))
