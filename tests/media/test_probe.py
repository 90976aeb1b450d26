import os
import shutil
from fractions import Fraction

import pytest

from tests.support.media import write_picture, write_tone, write_video
from ymm4d.errors import Ymm4dError
from ymm4d.media.probe import probe

NTSC = Fraction(30000, 1001)


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "webm", "avi", "ts"])
@pytest.mark.parametrize("fps", [30, NTSC])
def test_video_length_and_rate_are_exact(tmp_path, suffix, fps):
    video = probe(write_video(tmp_path / f"a.{suffix}", 1, fps=fps, size=(96, 54))).video
    assert (video.fps, video.frame_count, video.duration) == (fps, 30, 30 / Fraction(fps))
    assert (video.width, video.height) == (96, 54)


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "m4a", "ogg"])
def test_sound_length_is_exact(tmp_path, suffix):
    info = probe(write_tone(tmp_path / f"a.{suffix}", 1.25, channels=1))
    assert (info.duration, info.audio.sample_rate, info.audio.channels) == (Fraction(5, 4), 48000, 1)
    assert info.video is None


def test_size_is_after_rotation(tmp_path):
    video = probe(write_video(tmp_path / "phone.mp4", 0.1, rotation=90)).video
    assert (video.width, video.height, video.rotation) == (180, 320, 90)


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "bmp", "gif"])
def test_pictures_are_still(tmp_path, suffix):
    info = probe(write_picture(tmp_path / f"𠮷 100%d.{suffix}", size=(33, 21)))
    assert (info.is_still, info.duration, info.video.width, info.video.height) == (True, 0, 33, 21)


def test_an_animated_gif_is_not_still(tmp_path):
    info = probe(write_video(tmp_path / "a.gif", 0.5, fps=10, size=(96, 54)))
    assert (info.is_still, info.duration) == (False, Fraction(1, 2))


def test_a_changed_file_is_probed_again(tmp_path):
    path = write_tone(tmp_path / "a.wav", 1)
    assert probe(path) is probe(str(path))
    assert probe(write_tone(path, 2)).duration == 2


def test_a_name_is_never_a_protocol(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tone(tmp_path / "a.wav", 1)
    with pytest.raises(Ymm4dError) as caught:
        probe("concat:a.wav|a.wav")
    assert caught.value.code == "FILE_NOT_FOUND"
    shutil.copyfile("a.wav", tmp_path / "cache:b.wav")
    assert probe("cache:b.wav").duration == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty.mp4", b""),
        ("noise.wav", bytes(range(256)) * 9),
        ("fake.png", b"not a picture"),
        ("notes.txt", b"some notes\n" * 500),
        ("list.mp4", b"ffconcat version 1.0\nfile a.wav\n"),
    ],
)
def test_what_is_not_media_is_refused(tmp_path, name, content):
    write_tone(tmp_path / "a.wav")
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Ymm4dError, match=name) as caught:
        probe(tmp_path / name)
    assert caught.value.code == "MEDIA_INVALID"


def test_two_recordings_joined_byte_by_byte_are_refused(tmp_path):
    one = write_video(tmp_path / "one.ts", 2, options={"g": "15"})
    (tmp_path / "two.ts").write_bytes(one.read_bytes() * 2)
    assert probe(one).duration == 2
    with pytest.raises(Ymm4dError, match="clock starts again"):
        probe(tmp_path / "two.ts")


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(Ymm4dError, match="folder"):
        probe(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="Windows gives the time of creation instead")
def test_a_copy_that_keeps_size_and_time_is_another_file(tmp_path):
    path = write_tone(tmp_path / "a.wav")
    assert probe(path).audio.channels == 2
    before = path.stat()
    other = write_tone(tmp_path / "b.wav", 2, channels=1)
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_bytes(other.read_bytes())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (path.stat().st_size, probe(path).audio.channels) == (before.st_size, 1)
