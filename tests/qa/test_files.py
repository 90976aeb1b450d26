import asyncio
import os
import re
import shutil
import subprocess
import threading
from fractions import Fraction

import numpy as np
import pytest

from tests.support.media import numbered_picture, tone, write_picture, write_sound, write_tone, write_video
from ymm4d.media.measure_picture import PictureMeter

FRAME = 1 / 30
SIZE = (160, 90)


def planted(samples, start, end, value):
    samples = samples.copy()
    samples[round(start * 48000) : round(end * 48000)] = value
    return samples


def speech(seconds, level=0.3):
    """Noise and a tone that swell and fade, so that loudness has something to weigh and to gate."""
    time = np.arange(round(seconds * 48000)) / 48000
    noise = np.random.default_rng(1).uniform(-0.3, 0.3, (len(time), 2))
    swell = (0.55 + 0.45 * np.sin(2 * np.pi * 0.7 * time))[:, None] ** 2
    return (level * swell * (noise + tone(seconds, hertz=210, level=0.7))).astype(np.float32)


def judge(tool, *arguments):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed, and is the independent judge here")
    done = subprocess.run(
        [tool, "-hide_banner", *map(str, arguments)], capture_output=True, encoding="utf-8", check=True
    )
    return done.stdout + done.stderr


def figure(report, name):
    return float(re.findall(rf"{name}: *(-?[\d.]+)", report)[-1])


def by_code(result):
    issues = {issue["code"]: issue for issue in result["issues"]}
    assert len(issues) == result["issue_count"], result["issues"]
    return issues


def seconds(issue):
    return issue["startSeconds"], issue["endSeconds"]


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """Frame 31 is black and frames 60 to 134 are one picture. The sound stops, clips, then loses its right side."""

    def picture(number):
        return numbered_picture(60 if 60 <= number < 135 else number, SIZE) * (number != 31)

    sound = planted(speech(10), 1.5, 4, 0)
    sound[240_000:247_200] = tone(0.15, level=3).clip(-1, 1)
    sound[288_000:432_000] = tone(3) * (1, 0)
    return write_video(tmp_path_factory.mktemp("qa") / "faulty.mp4", 10, size=SIZE, picture=picture, sound=sound)


async def test_each_planted_fault_is_found_within_a_frame(call, faulty):
    result = await call("get_info/export_qa", path=faulty)
    assert (result["passed"], result["frameCount"]) == (False, 300)
    issues = by_code(result)
    assert (issues["BLACK_FRAME"]["frame_range"], issues["FROZEN_VIDEO"]["frame_range"]) == ([31, 32], [60, 135])
    assert {code: seconds(issue) for code, issue in issues.items()} == {
        "LONG_SILENCE": pytest.approx((1.5, 4), abs=FRAME),
        "AUDIO_CLIPPING": pytest.approx((5, 5.15), abs=FRAME),
        "CHANNEL_DROPOUT": pytest.approx((6, 9), abs=FRAME),
        "BLACK_FRAME": pytest.approx((31 / 30, 32 / 30), abs=0.001),
        "FROZEN_VIDEO": pytest.approx((2, 4.5), abs=0.001),
    }


async def test_it_agrees_with_ffmpegs_filters(call, faulty):
    filters = ("-vf", "blackdetect=d=0,freezedetect", "-af", "silencedetect=n=-50dB,ebur128=peak=true")
    report = judge("ffmpeg", "-i", faulty, *filters, "-f", "null", "-")
    result = await call("get_info/export_qa", path=faulty)
    issues = by_code(result)
    for code, name in (("BLACK_FRAME", "black"), ("FROZEN_VIDEO", "freeze"), ("LONG_SILENCE", "silence")):
        theirs = figure(report, f"{name}_start"), figure(report, f"{name}_end")
        assert seconds(issues[code]) == pytest.approx(theirs, abs=FRAME)
    assert result["audio"]["loudnessLufs"] == pytest.approx(figure(report, " I"), abs=0.2)
    assert result["audio"]["truePeakDbtp"] == pytest.approx(figure(report, "Peak"), abs=0.2)
    counted = judge("ffprobe", "-count_frames", "-select_streams", "v", "-show_streams", faulty)
    assert f"nb_read_frames={result['frameCount']}\n" in counted


@pytest.mark.parametrize(
    ("name", "rate", "channels"), [("a.wav", 8000, 1), ("a.flac", 44100, 2), ("a.mp3", 44100, 2), ("a.wav", 48000, 6)]
)
async def test_loudness_agrees_with_ffmpeg_in_any_format(call, tmp_path, name, rate, channels):
    path = write_sound(tmp_path / name, np.tile(speech(2), 3)[:, :channels], sample_rate=rate)
    report = judge("ffmpeg", "-i", path, "-af", "ebur128", "-f", "null", "-")
    result = await call("get_info/audio_qa", path=path)
    assert (result["sampleRate"], result["channels"], result["issues"]) == (rate, channels, [])
    assert result["loudnessLufs"] == pytest.approx(figure(report, " I"), abs=0.2)


@pytest.mark.parametrize(("suffix", "layout"), [("mp4", ["-movflags", "faststart"]), ("mkv", []), ("avi", [])])
async def test_a_file_that_plays_but_is_cut_off_fails(call, tmp_path, faulty, suffix, layout):
    path = tmp_path / f"cut.{suffix}"
    source = ["-i", faulty, "-c", "copy"] if suffix != "avi" else ["-i", faulty, "-c:v", "mpeg4", "-c:a", "pcm_s16le"]
    judge("ffmpeg", *source, *layout, path)
    assert "FILE_TRUNCATED" not in by_code(await call("get_info/export_qa", path=path))
    os.truncate(path, path.stat().st_size // 2)
    result = await call("get_info/export_qa", path=path)
    issue = next(issue for issue in result["issues"] if issue["code"] == "FILE_TRUNCATED")
    counted = judge("ffprobe", "-count_frames", "-select_streams", "v", "-show_streams", path)
    assert abs(result["frameCount"] - int(re.search(r"nb_read_frames=(\d+)", counted)[1])) <= 1
    assert seconds(issue) == (pytest.approx(result["frameCount"] / 30, abs=0.2), pytest.approx(10, abs=0.1))


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3"])
async def test_a_cut_off_sound_fails(call, tmp_path, suffix):
    path = write_sound(tmp_path / f"a.{suffix}", speech(2))
    os.truncate(path, path.stat().st_size // 2)
    assert list(by_code(await call("get_info/audio_qa", path=path))) == ["FILE_TRUNCATED"]


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "webm", "avi"])
async def test_a_clean_video_raises_nothing(call, tmp_path, suffix):
    path = write_video(tmp_path / f"動画.{suffix}", 1, fps=Fraction(30000, 1001), size=SIZE, sound=speech(1))
    expected = {"expected_width": 160, "expected_height": 90, "expected_fps": 30, "expected_duration_seconds": 1.5}
    result = await call("get_info/export_qa", path=path, require_audio=True, expected_audio_channels=2, **expected)
    assert (result["issues"], result["frameCount"], result["averageFps"]) == ([], 30, pytest.approx(29.97003))


@pytest.mark.parametrize(
    ("name", "conversion"),
    [
        ("trimmed.mp4", "-ss 0.5 -i IN -c copy"),
        ("fragmented.mp4", "-i IN -c copy -movflags frag_keyframe+empty_moov"),
        ("late.mkv", "-i IN -c copy -output_ts_offset 10"),
        ("broadcast.ts", "-i IN -c copy"),
        ("piped.wav", "-i IN -seekable 0"),
        ("extensible.wav", "-i IN -c:a pcm_s24le"),
    ],
)
async def test_what_other_programs_write_is_no_damage(call, tmp_path, name, conversion):
    source = write_video(tmp_path / "a.mp4", 1.5, size=SIZE, sound=True)
    judge("ffmpeg", *(source if word == "IN" else word for word in conversion.split()), tmp_path / name)
    assert (await call("get_info/export_qa", path=tmp_path / name))["issues"] == []


async def test_our_own_dialogue_video_is_clean_and_known_without_decoding(call, tmp_path, monkeypatch):
    monkeypatch.delenv("YMM4D_DRAFT_VOICE")
    await call("control/new", path=tmp_path / "a.ymmp", width=320, height=180)
    for character, text in (
        ("ゆっくり霊夢", "今日は動画の作り方を教えてほしいな。"),
        ("ゆっくり魔理沙", "まかせるのぜ。"),
    ):
        end = (await call.service.app.snapshot()).end
        await call("add_item/voice", character=character, text=text, frame=end + 15, layer=1 + bool(end))
    end = (await call.service.app.snapshot()).end
    await call("add_item/image", path=write_picture(tmp_path / "a.png"), length=end)
    await call.result("control/export", path=tmp_path / "a.mp4")
    known = await call("get_info/export_qa", path=tmp_path / "a.mp4", require_audio=True)
    decoded = await call("get_info/export_qa", path=shutil.copy(tmp_path / "a.mp4", tmp_path / "b.mp4"))
    assert (known["passed"], known["frameCount"], known["cached"], decoded["cached"]) == (True, end, True, False)
    assert [issue["code"] for issue in known["issues"]] == ["FROZEN_VIDEO"]  # Nothing moves during the long line.
    assert (known["issues"], known["audio"]) == (decoded["issues"], decoded["audio"])
    assert (await call("validate", subtitle_layers=[9]))["issues"] == []


async def test_cancelling_stops_the_decoding(call, home, faulty, monkeypatch):
    reached, frames = threading.Event(), []

    def held_until_cancelled(_, frame, seconds):
        frames.append(frame)
        reached.set()
        next(iter(call.service.app.jobs.contexts.values())).stopping.wait(60)

    monkeypatch.setattr(PictureMeter, "add", held_until_cancelled)
    job = await call("get_info/export_qa", path=faulty, wait_seconds=0)
    await asyncio.to_thread(reached.wait, 60)
    await call.reply("control/cancel_job", job_id=job["job_id"])
    assert (await call.reply("get_info/job", job_id=job["job_id"], wait_seconds=60))["status"] == "cancelled"
    assert (len(frames), list(home.cache.glob("measurements/*"))) == (1, [])


SOUND_FAULTS = [
    ("LONG_SILENCE", planted(tone(3), 0.5, 2.5, 104 / 32768), {}),
    ("LONG_SILENCE", planted(tone(1), 0.9, 1, 0), {"min_silence_seconds": 0.1}),
    (None, planted(tone(3), 0.5, 2.5, 105 / 32768), {}),
    (None, planted(tone(3), 0.5, 2.49, 0), {}),
    ("AUDIO_SILENT", tone(1, level=0.003), {}),
    ("AUDIO_CLIPPING", planted(tone(6), 0.68, 0.685, 0.9999), {}),
    (None, planted(tone(6), 0.68, 0.6849, 0.9999), {}),
    ("AUDIO_CLIPPING", tone(1, level=0.99999), {}),
    ("AUDIO_CLIPPING", planted(tone(1), 0.5, 0.50002, 1.01), {}),
    ("CHANNEL_IMBALANCE", tone(3) * (0, 1), {}),
    (None, tone(1) * (0.3, 1), {}),
    ("CHANNEL_DROPOUT", planted(tone(5), 1, 3.5, tone(2.5) * (0, 1)), {}),
    ("DC_OFFSET", tone(1, channels=1) + 0.2, {}),
    ("CHANNEL_PHASE_INVERSION", tone(1) * (1, -1), {}),
    ("AUDIO_SAMPLES_INVALID", planted(tone(1), 0.5, 0.501, np.nan), {}),
    ("LOUDNESS_MISMATCH", tone(1), {"expected_loudness_lufs": -14}),
    (None, tone(1), {"expected_loudness_lufs": -13}),
]


@pytest.mark.parametrize(("code", "samples", "options"), SOUND_FAULTS, ids=[str(row[0]) for row in SOUND_FAULTS])
async def test_each_sound_fault_at_its_threshold(call, tmp_path, code, samples, options):
    path = write_sound(tmp_path / "a.wav", samples, codec="pcm_f32le")
    assert list(by_code(await call("get_info/audio_qa", path=path, **options))) == ([code] if code else [])


@pytest.mark.parametrize(
    ("code", "sound", "options"),
    [
        ("DURATION_MISMATCH", True, {"expected_duration_seconds": 0.6, "duration_tolerance_seconds": 0.05}),
        ("WIDTH_MISMATCH", True, {"expected_width": 161}),
        ("HEIGHT_MISMATCH", True, {"expected_height": 91}),
        ("FPS_MISMATCH", True, {"expected_fps": 29.8}),
        ("AUDIO_STREAM_MISSING", None, {"require_audio": True}),
        ("AUDIO_SAMPLE_RATE_MISMATCH", True, {"expected_audio_sample_rate": 44100}),
        ("AUDIO_CHANNELS_MISMATCH", None, {"expected_audio_channels": 2}),
        ("STREAM_LENGTH_MISMATCH", tone(0.3), {}),
    ],
)
async def test_each_mismatch_says_what_was_expected_and_found(call, tmp_path, code, sound, options):
    path = write_video(tmp_path / "a.mp4", 0.5, size=SIZE, sound=sound)
    result = await call("get_info/export_qa", path=path, **options)
    [issue] = result["issues"]
    assert (result["passed"], issue["code"]) == (False, code)
    assert issue["expected"] != issue["actual"]


async def test_sound_or_a_picture_alone_is_no_video(call, tmp_path):
    for path in (write_tone(tmp_path / "a.m4a"), write_picture(tmp_path / "a.png")):
        assert list(by_code(await call("get_info/export_qa", path=path))) == ["VIDEO_STREAM_MISSING"]


async def test_damage_in_the_middle_is_found(call, tmp_path):
    noise = np.random.default_rng(3)
    path = write_video(tmp_path / "a.mp4", size=SIZE, picture=lambda _: noise.integers(0, 256, (90, 160, 3), np.uint8))
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 16384] = bytes(16384)
    path.write_bytes(content)
    assert "DECODE_ERROR" in by_code(await call("get_info/export_qa", path=path))


async def test_files_that_cannot_be_checked_say_why(call, tmp_path):
    silent_film = write_video(tmp_path / "a.mp4", 0.2)
    await call.fails("AUDIO_FORMAT_UNSUPPORTED", "get_info/audio_qa", path=silent_film)
    os.truncate(silent_film, silent_film.stat().st_size // 2)
    await call.fails("EXPORT_VERIFY_FAILED", "get_info/export_qa", path=silent_film)
    (tmp_path / "notes.txt").write_text("メモ\n" * 400, encoding="utf-8")
    await call.fails("AUDIO_FORMAT_UNSUPPORTED", "get_info/audio_qa", path=tmp_path / "notes.txt")
    for size in (44, 20, 0):
        os.truncate(write_tone(tmp_path / "a.wav"), size)
        await call.fails("AUDIO_FILE_INVALID", "get_info/audio_qa", path=tmp_path / "a.wav")
    await call.fails("FILE_NOT_FOUND", "get_info/export_qa", path=tmp_path / "none.mp4")
    await call.fails("INVALID_ARGUMENT", "get_info/export_qa", path=tmp_path)
    await call.fails("INVALID_ARGUMENT", "get_info/export_qa", path="a.mp4")


async def test_a_file_is_decoded_once_until_it_changes(call, home, tmp_path):
    path = write_video(tmp_path / "a.mp4", 0.5, size=SIZE, sound=True)
    first, second = [await call("get_info/export_qa", path=path) for _ in range(2)]
    assert {**first, "cached": True, "job_id": second["job_id"]} == second != first
    assert (await call("get_info/audio_qa", path=path))["cached"]
    for entry in (home.cache / "measurements").iterdir():
        os.truncate(entry, 10)
    assert not (await call("get_info/export_qa", path=path))["cached"]
    write_video(path, 0.4, size=SIZE, sound=True)
    assert (await call("get_info/export_qa", path=path))["frameCount"] == 12
