"""audio_qa and export_qa: a file's measurements, judged. Both block."""

from collections.abc import Iterator
from pathlib import Path

from ymm4d.errors import Ymm4dError
from ymm4d.media.measure import Measurements, Progress, measurements_of
from ymm4d.media.measure_picture import FrameSpan, PictureMeasurements
from ymm4d.media.probe import MediaInfo, probe
from ymm4d.qa.options import AudioCheck, ExportCheck
from ymm4d.qa.sound import seconds_range, sound_facts, sound_issues
from ymm4d.storage.cache import Cache
from ymm4d.timeline.issues import error, warning
from ymm4d.timeline.items import Json

_LISTED_FREEZES = 20
_STREAM_SLACK_SECONDS = 0.1  # Sound is padded to whole codec frames.
_LOUDNESS_TOLERANCE = 1.0
_SOUND_SIGNATURES = (b"RIFF", b"RF64", b"fLaC", b"OggS", b"ID3", b"FORM")


def check_audio(cache: Cache, check: AudioCheck, on_progress: Progress | None = None) -> tuple[Json, list[Json]]:
    """Facts and issues."""
    try:
        audio = probe(check.path).audio
        if audio is None:
            raise Ymm4dError("AUDIO_FORMAT_UNSUPPORTED", f"{check.path} has no sound. Choose a file that has.")
        found, cached = measurements_of(cache, check.path, picture=False, on_progress=on_progress)
    except Ymm4dError as problem:
        if problem.code != "MEDIA_INVALID":
            raise
        code = "AUDIO_FILE_INVALID" if _is_damaged_sound(check.path, problem) else "AUDIO_FORMAT_UNSUPPORTED"
        raise Ymm4dError(code, problem.message) from None
    sound = found.sound
    if sound is None or not sound.samples:
        raise Ymm4dError("AUDIO_FILE_INVALID", f"{check.path} holds no sound that can be decoded. Make it again.")
    facts = {"path": str(check.path), "durationSeconds": sound.seconds, **sound_facts(sound), "cached": cached}
    faults = sound_issues(sound, audio.codec, check.min_silence_seconds)
    return facts, [*_damage(found), *faults, *_loudness(found, check)]


def check_export(cache: Cache, check: ExportCheck, on_progress: Progress | None = None) -> tuple[Json, list[Json]]:
    """Facts and issues."""
    try:
        info = probe(check.path)
        found, cached = measurements_of(cache, check.path, on_progress=on_progress)
    except Ymm4dError as problem:
        if problem.code != "MEDIA_INVALID":
            raise
        raise Ymm4dError("EXPORT_VERIFY_FAILED", problem.message) from None
    video, picture, sound = info.video, found.picture, found.sound
    facts = {
        "outputPath": str(check.path),
        "durationSeconds": round(found.seconds, 6),
        "width": video and video.width,
        "height": video and video.height,
        "averageFps": round(float(video.fps), 6) if video and video.fps else None,
        "frameCount": picture and picture.frames,
        "hasAudio": bool(sound and sound.samples),
        "audio": sound and {"durationSeconds": sound.seconds, **sound_facts(sound)},
        "cached": cached,
    }
    issues = [*_damage(found), *_streams(info, found, check), *_mismatches(facts, check), *_loudness(found, check)]
    if sound and info.audio:
        issues += sound_issues(sound, info.audio.codec, check.min_silence_seconds)
    if picture:
        issues += _picture_issues(picture, check)
    return facts, issues


def _is_damaged_sound(path: Path, problem: Ymm4dError) -> bool:
    """As opposed to a file of some other kind."""
    with path.open("rb") as file:
        start = file.read(8)
    looks_like_sound = path.suffix.lower() == ".wav" or start.startswith(_SOUND_SIGNATURES) or start[4:] == b"ftyp"
    return looks_like_sound and "not supported" not in problem.details["reason"]


def _damage(found: Measurements) -> Iterator[Json]:
    if found.promised_seconds is not None:
        present = min(each.seconds for each in (found.picture, found.sound) if each)
        yield error(
            "FILE_TRUNCATED",
            f"The file is cut off at {present:.2f} s of {found.promised_seconds:.2f} s. Export or copy it again.",
            expected=round(found.promised_seconds, 4),
            actual=round(present, 4),
            **seconds_range(present, found.promised_seconds),
        )
    # A cut usually goes through a packet, which is then no fault of its own.
    if found.first_damage_seconds is not None and found.damaged_packets > (found.promised_seconds is not None):
        message = f"{found.damaged_packets} packets cannot be decoded, the first about here. Export or copy it again."
        yield error("DECODE_ERROR", message, **seconds_range(found.first_damage_seconds, found.first_damage_seconds))


def _streams(info: MediaInfo, found: Measurements, check: ExportCheck) -> Iterator[Json]:
    picture, sound = found.picture, found.sound
    # A WAV export is sound by design.
    if (picture is None and info.container != "wav") or (picture and not picture.frames) or info.is_still:
        yield error("VIDEO_STREAM_MISSING", "The file has no video. Export it again.", expected=True, actual=False)
    if check.require_audio and not (sound and sound.samples):
        yield error("AUDIO_STREAM_MISSING", "The file has no sound. Export it again.", expected=True, actual=False)
    if picture and picture.frames and sound and found.promised_seconds is None:
        shorter, longer = sorted((picture.seconds, sound.seconds))
        if longer - shorter > _STREAM_SLACK_SECONDS + picture.seconds / picture.frames:
            yield error(
                "STREAM_LENGTH_MISMATCH",
                f"The picture lasts {picture.seconds:.2f} s and the sound {sound.seconds:.2f} s. Export it again.",
                expected=round(picture.seconds, 4),
                actual=round(sound.seconds, 4),
                **seconds_range(shorter, longer),
            )


def _mismatches(facts: Json, check: ExportCheck) -> Iterator[Json]:
    audio = facts["audio"] or {}
    for name, expected, actual, tolerance in (
        ("DURATION", check.expected_duration_seconds, facts["durationSeconds"], check.duration_tolerance_seconds),
        ("WIDTH", check.expected_width, facts["width"], 0),
        ("HEIGHT", check.expected_height, facts["height"], 0),
        ("FPS", check.expected_fps, facts["averageFps"], check.fps_tolerance),
        ("AUDIO_SAMPLE_RATE", check.expected_audio_sample_rate, audio.get("sampleRate"), 0),
        ("AUDIO_CHANNELS", check.expected_audio_channels, audio.get("channels"), 0),
    ):
        if expected is not None and (actual is None or round(abs(actual - expected), 6) > tolerance):
            what = name.lower().replace("_", " ")
            message = f"Expected {what} {expected}, found {'none' if actual is None else actual}."
            yield error(f"{name}_MISMATCH", message, expected=expected, actual=actual)


def _loudness(found: Measurements, check: AudioCheck) -> Iterator[Json]:
    wanted, actual = check.expected_loudness_lufs, found.sound.loudness_lufs if found.sound else None
    if wanted is not None and (actual is None or abs(actual - wanted) > _LOUDNESS_TOLERANCE):
        message = f"The loudness is over {_LOUDNESS_TOLERANCE:g} LU from {wanted} LUFS. Export with a loudness target."
        yield error("LOUDNESS_MISMATCH", message, expected=wanted, actual=actual)


def _picture_issues(picture: PictureMeasurements, check: ExportCheck) -> Iterator[Json]:
    for span in picture.black:
        message = f"The picture is black for {span.end_frame - span.start_frame} frame(s). Look for a gap in the items."
        yield (error if check.black_as_error else warning)("BLACK_FRAME", message, **_where(span))
    black = {span[:2] for span in picture.black}
    freezes = [span for span in picture.freezes(check.min_frozen_seconds) if span[:2] not in black]
    if freezes:
        # One issue for all: dialogue over a still background rests during every line.
        freezes.sort(key=lambda span: span.start - span.end)
        yield warning(
            "FROZEN_VIDEO",
            f"The picture stands still {len(freezes)} time(s), at longest for "
            f"{freezes[0].end - freezes[0].start:.2f} s. That is a fault only where it should move.",
            **_where(freezes[0]),
            count=len(freezes),
            longest=[_where(span) for span in freezes[:_LISTED_FREEZES]],
        )


def _where(span: FrameSpan) -> Json:
    return {"frame_range": [span.start_frame, span.end_frame], **seconds_range(span.start, span.end)}
