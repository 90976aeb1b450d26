import numpy as np
import pytest

from tests.support.gemini import FOOTAGE_FPS, KEY, gemini  # noqa: F401
from tests.support.media import numbered_picture, tone, write_video


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """26 s, which make three chunks: 0-10, 8-18 and 16-26. It cuts at 4.3 and 12.6 s and is black from 20 to 21.5 s.
    Its hum stops from 6 to 8 s and from 22 s on, and there is a bang at 14.37 s."""

    def picture(number):
        shown = numbered_picture(number, (192, 108))
        if 200 <= number < 215:
            return shown * 0
        shown[54:] = (20, 60, 20) if number < 43 else (230, 200, 240) if number < 126 else (160, 20, 20)
        shown[:25] = shown[29:] = shown[-1, 0]  # What is left of the number is too small to count as a cut.
        return shown

    sound = tone(26, level=0.04, sample_rate=16000)
    sound[6 * 16000 : 8 * 16000] = sound[22 * 16000 :] = 0
    sound[round(14.37 * 16000) :][:4000] += np.random.default_rng(0).uniform(-0.7, 0.7, (4000, 1))
    path = tmp_path_factory.mktemp("footage") / "実況 𠮷①.mp4"
    return write_video(path, 26, fps=FOOTAGE_FPS, size=(192, 108), picture=picture, sound=sound, sample_rate=16000)


@pytest.fixture
def keyed(gemini, call, monkeypatch):  # noqa: F811
    """A caller that forwards the stand-in's key."""
    monkeypatch.setattr("ymm4d.analysis.gemini.FIRST_PAUSE_SECONDS", 0.01)
    call.environment = {"GEMINI_API_KEY": KEY}
    return call
