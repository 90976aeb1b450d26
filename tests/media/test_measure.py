import os
from itertools import pairwise

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.media import numbered_picture, tone, write_video
from ymm4d.errors import Ymm4dError
from ymm4d.media.measure import measure_file, measurements_of
from ymm4d.media.measure_picture import PictureMeter, join_pictures
from ymm4d.media.measure_sound import measure_sound
from ymm4d.storage.cache import Cache


def measured(pictures, pixel_format="yuv420p"):
    meter = PictureMeter(4)
    for picture in pictures:
        meter.add(av.VideoFrame.from_ndarray(picture, "rgb24").reformat(format=pixel_format))
    return meter.finish()


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(1, 4)), max_size=8), st.lists(st.integers(0, 30), max_size=5))
def test_joined_parts_equal_one_pass(shots, cuts):
    pictures = [numbered_picture(number, (48, 28)) * bool(number) for number, length in shots for _ in range(length)]
    parts = [measured(pictures[start:end]) for start, end in pairwise([0, *sorted(cuts), 99])]
    assert join_pictures(parts) == measured(pictures)


@pytest.mark.parametrize("pixel_format", ["yuv420p", "yuvj420p", "yuv420p10le", "rgb24"])
def test_dark_is_not_black_and_slow_is_not_frozen(pixel_format):
    colours = [(0, 0, 0), (0, 0, 60), (16, 16, 16), *((level,) * 3 for level in range(100, 120, 2))]
    found = measured([np.full((36, 64, 3), colour, np.uint8) for colour in colours], pixel_format)
    assert ([span[:2] for span in found.black], found.freezes(0.5)) == ([(0, 1)], [])


def test_a_moving_mouth_is_not_frozen():
    pictures = [np.full((1080, 1920, 3), 200, np.uint8) for _ in range(2)]
    pictures[1][800:820, 300:340] = 60
    assert measured(pictures * 3).freezes(0.5) == []


def test_a_grainy_still_stays_one_freeze_across_keyframes(tmp_path):
    picture = np.random.default_rng(1).integers(100, 130, (180, 320, 3), np.uint8)
    found = measure_file(write_video(tmp_path / "a.mp4", 3, picture=lambda _: picture))
    assert [span[:2] for span in found.picture.freezes(0.5)] == [(0, 90)]


@settings(max_examples=20)
@given(st.lists(st.integers(0, 16000), max_size=6))
def test_block_sizes_do_not_change_sound_measurements(cuts):
    samples = tone(2, sample_rate=8000)
    samples[1000:3000], samples[5000:5100, 0], samples[9000:9010], samples[15000:] = 0, 1, -1.5, 0
    whole, pieces = measure_sound([samples], 8000), measure_sound(np.split(samples, sorted(cuts)), 8000)
    assert [(burst.start, burst.end, burst.longest_run) for burst in whole.clipping] == [
        (5000, 5100, 100),
        (9000, 9010, 10),
    ]
    assert (pieces.silent, pieces.clipping, pieces.loudness_lufs) == (whole.silent, whole.clipping, whole.loudness_lufs)
    assert (pieces.rms, pieces.true_peak) == pytest.approx((whole.rms, whole.true_peak), rel=1e-4)


def test_the_standards_own_signals():
    # EBU Tech 3341: 1 kHz at -23 dBFS is -23 LUFS, and a quarter-rate sine sampled off its crests peaks 3 dB higher.
    assert measure_sound([tone(2, hertz=1000, level=10 ** (-23 / 20))], 48000).loudness_lufs == pytest.approx(
        -23, abs=0.1
    )
    wave = 0.5 * np.sin(np.pi / 2 * np.arange(9600) + np.pi / 4) * np.hanning(9600)
    found = measure_sound([np.stack([wave, wave], axis=1)], 48000)
    assert (found.peak, found.true_peak) == pytest.approx((0.354, 0.5), abs=0.005)


def test_nothing_measures_as_nothing():
    found = measure_sound([], 48000)
    assert (found.samples, found.rms, found.loudness_lufs, found.true_peak_dbtp) == (0, 0, None, None)


def test_a_pass_reports_progress_and_a_stopped_one_stores_nothing(tmp_path):
    path, cache, shares = write_video(tmp_path / "a.mp4", 2, sound=True), Cache(tmp_path / "cache", 10**6), []

    def stop_halfway(share):
        shares.append(share)
        if share > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        measurements_of(cache, path, on_progress=stop_halfway)
    assert shares[0] < 0.1 < 0.5 < shares[-1] < 0.6
    assert [measurements_of(cache, path)[1] for _ in range(2)] == [False, True]


def test_a_file_that_is_still_being_written_gets_no_verdict(tmp_path):
    path = write_video(tmp_path / "a.mp4", 0.2)
    with pytest.raises(Ymm4dError) as caught:
        measurements_of(Cache(tmp_path / "cache", 10**6), path, on_progress=lambda _: os.utime(path, (1, 1)))
    assert caught.value.code == "FILE_CHANGED"
