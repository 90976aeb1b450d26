"""Draft speech from Open JTalk, which runs in a process of its own: it prints, holds the GIL and is large."""

import importlib.util
import io
import os
import subprocess
import sys
import threading
import wave
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import orjson

from ymm4d.errors import Interruption, Ymm4dError
from ymm4d.files import write_atomically
from ymm4d.messages import Message
from ymm4d.speech.doubts import Word
from ymm4d.speech.protocol import LengthSource, Line, Speech, Utterance
from ymm4d.speech.reading import Notation, estimate_seconds, rough_reading
from ymm4d.storage.cache import Cache
from ymm4d.timeline.items import Json, digest
from ymm4d.timeline.times import format_timespan

_CACHE_KIND = "draft-voices"
_VERSION = 1
_IDLE_SECONDS = 60.0

# Semitones, and the rate to play 48 kHz samples at. Open JTalk has one speaker, and these make several of her.
_TIMBRES = ((4.0, 51000), (-7.0, 42000), (0.0, 54000), (-10.0, 45000), (5.0, 45000), (-4.0, 51000), (-12.0, 40500))
_KNOWN_TIMBRES = {"霊夢": (1.0, 49500), "魔理沙": (-3.0, 45000)}


def is_available() -> bool:
    return os.environ.get("YMM4D_DRAFT_VOICE") != "off" and importlib.util.find_spec("pyopenjtalk") is not None


class OpenJTalk:
    """The `DraftEngine`. Its worker starts when needed, and ends when idle or, with no `idle_seconds`, when closed."""

    def __init__(self, cache: Cache, idle_seconds: float | None = _IDLE_SECONDS) -> None:
        self.available = is_available()
        self.length_source: LengthSource = "draft" if self.available else "estimated"
        self._cache = cache
        self._idle_seconds = idle_seconds
        self._lock = threading.RLock()
        self._closed = False
        self._worker: subprocess.Popen[bytes] | None = None
        self._idle_timer: threading.Timer | None = None

    def read(self, text: str, notation: Notation) -> str:
        """The reading of plain Japanese in that notation. Empty if it cannot tell."""
        if self.available and notation != "plain":
            return self._ask({"text": text, "notation": notation}).decode("utf-8")
        return rough_reading(text, notation)

    def words(self, text: str) -> list[Word]:
        """The words of plain Japanese. Empty if Open JTalk is not available."""
        return [Word(*each) for each in orjson.loads(self._ask({"text": text}))] if self.available else []

    def speak(self, line: Line) -> Speech:
        reading = self.read(line.spoken, line.notation) if line.reading is None else line.reading
        speed = line.parameters.speed_or_normal
        if not reading:
            unread = line.spoken if line.reading is None else ""
            seconds = Fraction(estimate_seconds(unread, "plain", speed))
        elif self.available:
            seconds = self._measure(Utterance(line.character, line.shown, reading, line.notation, speed))
        else:
            seconds = Fraction(estimate_seconds(reading, line.notation, speed))
        return Speech(reading, seconds, self.length_source)

    def _measure(self, utterance: Utterance) -> Fraction:
        """Speaks a line, and says how many seconds it takes. `sound` of the line with those `seconds` is then quick."""
        sound, seconds = self._speak(utterance)
        write_atomically(self._cache.path(_CACHE_KIND, _name(replace(utterance, seconds=seconds))), sound)
        return seconds

    def sound(self, utterance: Utterance) -> Path:
        path = self._cache.find(_CACHE_KIND, _name(utterance))
        if path is None:
            path = self._cache.path(_CACHE_KIND, _name(utterance))
            write_atomically(path, self._speak(utterance)[0])
        return path

    def close(self) -> None:
        self._closed = True
        if worker := self._worker:
            worker.kill()
        self._stop_worker()

    def _stop_worker(self) -> None:
        with self._lock:
            if self._idle_timer:
                self._idle_timer.cancel()
            worker, self._worker = self._worker, None
            if worker:
                worker.kill()
                with suppress(OSError), worker:  # Closes its pipes and waits.
                    pass

    def _speak(self, utterance: Utterance) -> tuple[bytes, Fraction]:
        pitch, rate = _timbre(utterance.character)
        samples = self._ask({**vars(utterance), "seconds": float(utterance.seconds), "pitch": pitch, "rate": rate})
        sound = io.BytesIO()
        with wave.open(sound, "wb") as file:
            file.setparams((1, 2, rate, 0, "NONE", ""))
            file.writeframes(samples or bytes(rate // 5))
        return sound.getvalue(), Fraction(len(samples), 2 * rate)

    def _ask(self, request: Json) -> bytes:
        """The worker's answer."""
        with self._lock:
            if self._idle_timer:
                self._idle_timer.cancel()
            # A worker may have been killed since it last answered, so one failure proves nothing.
            for _ in range(2):
                with suppress(OSError, ValueError):
                    reply = self._exchange(request)
                    if self._idle_seconds is not None:
                        self._idle_timer = threading.Timer(self._idle_seconds, self._stop_worker)
                        self._idle_timer.daemon = True
                        self._idle_timer.start()
                    return reply
                self._stop_worker()
                if self._closed:
                    raise Interruption(Message("EDITOR_CLOSED.while_speaking"))
        raise Ymm4dError(Message("VOICE_SYNTHESIS_FAILED.open_jtalk", text=request["text"][:40]))

    def _exchange(self, request: Json) -> bytes:
        if self._worker is None:
            self._worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "ymm4d.speech.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        requests, replies = self._worker.stdin, self._worker.stdout
        assert requests and replies
        requests.write(orjson.dumps(request) + b"\n")
        requests.flush()
        size = int(replies.readline())
        reply = replies.read(size)
        if len(reply) < size:
            raise BrokenPipeError
        return reply


def _timbre(character: str) -> tuple[float, int]:
    known = (timbre for name, timbre in _KNOWN_TIMBRES.items() if name in character)
    choice = int(digest(character), 16)
    pitch, rate = _TIMBRES[choice % len(_TIMBRES)]
    return next(known, (pitch + choice // len(_TIMBRES) % 5 / 2 - 1, rate))


def _name(utterance: Utterance) -> str:
    return digest([_VERSION, {**vars(utterance), "seconds": format_timespan(utterance.seconds)}]) + ".wav"
