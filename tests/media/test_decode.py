import random
from bisect import bisect_right
from fractions import Fraction

import av
import numpy as np
import pytest

from tests.support.media import picture_number, tone, write_picture, write_sound, write_tone, write_video
from ymm4d.media import decode
from ymm4d.media.decode import AudioReader, VideoReader


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm", "avi", "ts"])
@pytest.mark.parametrize("far_apart", [False, True])
def test_any_order_gives_the_right_frame(tmp_path, suffix, far_apart):
    fps = Fraction(30000, 1001)
    numbers = [*range(120), *random.Random(1).sample(range(120), 30), 0, 119, 29, 30, 59, 60]
    with VideoReader(write_video(tmp_path / f"a.{suffix}", 4, fps=fps, size=(96, 54)), far_apart=far_apart) as reader:
        assert [picture_number(reader.frame_at(number / fps)) for number in numbers] == numbers
        assert [picture_number(reader.frame_at(time)) for time in (-1, 99)] == [0, 119]


@pytest.mark.parametrize("threads", [0, 1])
def test_frames_that_are_passed_over_leave_the_others_as_they_are(tmp_path, threads):
    path = write_video(tmp_path / "a.mp4", 3, size=(96, 54), options={"preset": "medium", "x264-params": "b-adapt=0"})
    with av.open(path) as file:
        every = [frame.to_ndarray() for frame in file.decode(video=0)]
    for step in (2, 3, 5, 7):
        with VideoReader(path, threads=threads) as reader:
            for number in range(step, 90, step):
                assert np.array_equal(reader.frame_at(Fraction(number, 30)).to_ndarray(), every[number])


@pytest.mark.parametrize("open_gop", [0, 1])
def test_a_keyframe_decoded_alone_is_the_same_picture(tmp_path, open_gop):
    options = {"preset": "medium", "x264-params": f"b-adapt=0:keyint=10:open-gop={open_gop}"}
    path = write_video(tmp_path / "a.mp4", 2, size=(96, 54), options=options)
    with av.open(path) as file:
        every = [frame.to_ndarray() for frame in file.decode(video=0)]
    with VideoReader(path, threads=1, far_apart=True) as reader:
        for number in (0, 20, 20, 21, 30, 40, 39, 50, 10):
            assert np.array_equal(reader.frame_at(Fraction(number, 30)).to_ndarray(), every[number])


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_variable_rate_holds_each_frame_until_the_next(tmp_path, suffix):
    chance = random.Random(2)
    times = [0, *sorted(chance.sample(range(10, 6000, 10), 79))]
    path = write_video(tmp_path / f"a.{suffix}", size=(96, 54), times=[Fraction(time, 1000) for time in times])
    with VideoReader(path) as reader:
        for time in chance.sample(range(5, 6000, 10), 60):
            assert picture_number(reader.frame_at(Fraction(time, 1000))) == bisect_right(times, time) - 1


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_frames_come_upright(tmp_path, rotation):
    with VideoReader(write_video(tmp_path / "a.mp4", 0.3, rotation=rotation)) as reader:
        shown = reader.frame_at(Fraction(5, 30)).to_ndarray(format="rgb24")
    assert picture_number(np.rot90(shown, -rotation // 90)) == 5


def test_a_still_is_one_frame_at_all_times(tmp_path):
    with VideoReader(write_picture(tmp_path / "a.png")) as reader:
        assert reader.frame_at(3) is reader.frame_at(0)


@pytest.mark.parametrize(
    ("suffix", "rate"),
    [("wav", 44100), ("flac", 22050), ("mp3", 44100), ("m4a", 44100), ("ogg", 48000), ("webm", 48000)],
)
def test_samples_are_in_place_and_the_same_from_any_start(tmp_path, monkeypatch, suffix, rate):
    monkeypatch.setattr(decode, "_CHUNK_SECONDS", 2)
    path = write_tone(tmp_path / f"a.{suffix}", 4.5, sample_rate=rate, hertz=443.3, channels=1)
    with AudioReader(path) as reader:
        whole = reader.read(0, 216_000)
        # One sample out of place would be off by 0.014.
        assert np.abs(whole - tone(4.5, hertz=443.3))[4000:-4000].mean() < (0.008 if suffix == "mp3" else 0.004)
        assert np.abs(np.diff(whole[4000:-4000, 0])).max() < 0.02
        for start in (200_001, 95_990, 7, 150_000):
            assert np.array_equal(reader.read(start, 5000), whole[start : start + 5000])


def test_outside_the_file_is_silence(tmp_path):
    with AudioReader(write_sound(tmp_path / "a.wav", np.full((100, 2), (0.5, -0.25)))) as reader:
        samples = reader.read(-10, 130)
    assert samples.tolist() == [[0, 0]] * 10 + [[0.5, -0.25]] * 100 + [[0, 0]] * 20
