"""Speech from a server that has VOICEVOX's HTTP API."""

import http.client
import io
import re
import socket
import wave
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from urllib.parse import urlencode, urlsplit

import orjson

from ymm4d.config import VoicevoxSettings
from ymm4d.errors import Interruption, Ymm4dError
from ymm4d.messages import Message
from ymm4d.speech.protocol import Line, Speech
from ymm4d.speech.reading import on_one_line, speakable
from ymm4d.timeline.items import Json
from ymm4d.timeline.views.voicevox import audio_query

_LISTING_SECONDS = 5.0
_MAX_REPLY_BYTES = 256 << 20
_UNREADABLE = (AttributeError, EOFError, LookupError, TypeError, ValueError, ZeroDivisionError, wave.Error)


@dataclass(frozen=True)
class Speaker:
    name: str
    uuid: str
    styles: dict[str, int]  # The number of each style that can talk, by name, the usual one first.


class VoicevoxFailed(Ymm4dError):
    """The server did not do what was asked, through no fault of the line."""


class ServerAway(VoicevoxFailed):
    """No answer came."""


class Voicevox:
    """A `SpeechEngine` whose voices are final. It uses no proxy and follows no redirect, so lines go only to `url`."""

    def __init__(self, settings: VoicevoxSettings) -> None:
        self.url = settings.url
        self._line_seconds = settings.timeout_seconds
        self._connections: set[http.client.HTTPConnection] = set()
        self._closed = False

    def speakers(self) -> list[Speaker]:
        reply = self._ask("GET", "speakers", {}, seconds=min(_LISTING_SECONDS, self._line_seconds))
        with self._understanding():
            return [speaker for speaker in map(_speaker, orjson.loads(reply)) if speaker.styles]

    def speak(self, line: Line) -> Speech:
        with self._understanding():
            reading, phrases = self._phrases(line)
            if not phrases:
                return Speech("", Fraction(0), "synthesised")  # Only marks, as in "……": a silent subtitle.
            query = audio_query(phrases, reading, line.parameters)
            sound = self._ask("POST", "synthesis", {"speaker": line.parameters.style_id}, query)
            with wave.open(io.BytesIO(sound)) as file:
                if len(file.readframes(file.getnframes())) < file.getnframes() * file.getsampwidth():
                    raise EOFError
                return Speech(reading, Fraction(file.getnframes(), file.getframerate()), "synthesised", sound, query)

    def close(self) -> None:
        self._closed = True
        for connection in list(self._connections):
            if waiting := connection.sock:
                with suppress(OSError):
                    waiting.shutdown(socket.SHUT_RDWR)

    def _phrases(self, line: Line) -> tuple[str, list[Json]]:
        """The line's reading, and its morae with their lengths and pitches."""
        if line.reading and line.morae:
            return line.reading, line.morae
        style = line.parameters.style_id
        if line.reading and "'" in line.reading and not re.search("[ぁ-ゖ]", line.reading):
            kana = "".join(line.reading.split())
            arguments = {"text": kana, "speaker": style, "is_kana": "true"}
            return line.reading, orjson.loads(self._ask("POST", "accent_phrases", arguments))
        # A reading that is not in VOICEVOX's notation still says how the line should sound.
        text = speakable(line.reading, "aquestalk") if line.reading else line.spoken
        query = orjson.loads(self._ask("POST", "audio_query", {"text": on_one_line(text), "speaker": style}))
        return query["kana"] or "", query["accent_phrases"]

    def _ask(self, method: str, route: str, arguments: Json, body: Json | None = None, seconds: float = 0) -> bytes:
        address, seconds = urlsplit(self.url), seconds or self._line_seconds
        kind = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
        target = f"{address.path.rstrip('/')}/{route}?{urlencode(arguments)}"
        sent = None if body is None else orjson.dumps(body)
        with closing(kind(address.netloc, timeout=seconds)) as connection:
            self._connections.add(connection)
            try:
                if self._closed:
                    raise ConnectionAbortedError
                connection.request(method, target, sent, {"Content-Type": "application/json"})
                response = connection.getresponse()
                content = response.read(_MAX_REPLY_BYTES)
            except (OSError, http.client.HTTPException) as error:
                raise self._silence(error, seconds) from None
            finally:
                self._connections.discard(connection)
        if response.status == http.HTTPStatus.OK:
            return content
        detail = content.decode(errors="replace")[:200]
        if response.status == http.HTTPStatus.BAD_REQUEST and "is_kana" in arguments:
            raise Ymm4dError(Message("VOICE_SYNTHESIS_FAILED.notation", reading=arguments["text"][:80], detail=detail))
        raise VoicevoxFailed(Message("VOICEVOX_FAILED.status", url=self.url, status=response.status, detail=detail))

    def _silence(self, error: Exception, seconds: float) -> Ymm4dError:
        if self._closed:
            return Interruption(Message("EDITOR_CLOSED.while_speaking"))
        if isinstance(error, TimeoutError):
            return ServerAway(Message("VOICEVOX_UNAVAILABLE.slow", url=self.url, seconds=seconds), retryable=True)
        return ServerAway(Message("VOICEVOX_UNAVAILABLE.away", url=self.url), retryable=True)

    @contextmanager
    def _understanding(self) -> Iterator[None]:
        try:
            yield
        except _UNREADABLE:
            raise VoicevoxFailed(Message("VOICEVOX_FAILED.unreadable", url=self.url)) from None


def _speaker(listed: Json) -> Speaker:
    talking = (style for style in listed["styles"] if style.get("type") in (None, "talk"))
    return Speaker(listed["name"], listed["speaker_uuid"], {style["name"]: style["id"] for style in talking})
