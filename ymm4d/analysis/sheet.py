"""Contact sheets of a file. Everything here blocks."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path

from PIL import Image

from ymm4d.analysis.events import Findings
from ymm4d.analysis.picture import WORKERS
from ymm4d.analysis.spec import AnalysisSpec, Span
from ymm4d.errors import Ymm4dError
from ymm4d.export.listening import PREVIEW_KIND
from ymm4d.export.stills import REPLY_PICTURE_BYTES, jpeg_within, sheet_of, spread
from ymm4d.export.upload_texts import clock
from ymm4d.media.decode import VideoReader
from ymm4d.media.encode import Tick
from ymm4d.media.probe import probe, probe_whole
from ymm4d.media.scan import keyframes_before
from ymm4d.media.tracks import track_rows
from ymm4d.messages import Message
from ymm4d.storage.cache import Cache
from ymm4d.timeline.items import Json

MOST_CELLS = 48
_SECONDS_A_CELL = 10  # A long shot gets more cells, since a game can run for an hour without a cut.
_SETTLED_SECONDS = 0.5  # Into a shot, when a fade is mostly over.


def check_drawable(spec: AnalysisSpec) -> None:
    """Raises unless the analysed file has a picture, and is still as it was."""
    if not spec.picture:
        raise Ymm4dError(Message("VIDEO_STREAM_MISSING.event_sheet"))
    spec.check_unchanged()


def shot_cells(findings: Findings) -> list[tuple[float, str]]:
    """(time, caption) for a picture well inside each shot, or for an even choice of them."""
    whole, between = findings.spec.span, {*findings.black, *findings.dissolves}
    edges = sorted({*whole, *findings.cuts, *(time for span in between for time in span)})
    shots = [span for span in map(Span._make, pairwise(edges)) if span not in between] or [whole]
    stride = max(_SECONDS_A_CELL, whole.seconds / MOST_CELLS)
    cells = []
    for number, shot in enumerate(shots, 1):
        count = max(1, int(shot.seconds / stride))
        edges = [shot.start + shot.seconds * index / count for index in range(count + 1)]
        caption = str(Message("analysis.shot_caption", number=number, count=len(shots)))
        cells += [(Span(*span), caption) for span in pairwise(edges)]
    cells = [cells[index] for index in spread(range(len(cells)), min(len(cells), MOST_CELLS))]
    # A keyframe takes one frame of decoding, and any other picture all those since the last one.
    keyframes = keyframes_before(findings.spec.path, [span.start + 0.75 * span.seconds for span, _ in cells])
    return [
        (max(keyframe, span.start + min(span.seconds / 2, _SETTLED_SECONDS)), caption)
        for keyframe, (span, caption) in zip(keyframes, cells, strict=True)
    ]


def range_sheet(cache: Cache, source: Path, start: float, end: float | None, count: int, tick: Tick) -> Json:
    """A reply with pictures of a recording at even steps from `start`, up to `end` or its own."""
    info = probe_whole(source)
    if info.video is None:
        raise Ymm4dError(Message("VIDEO_STREAM_MISSING.cannot_be_shown", path=source))
    duration = float(info.video.duration)
    if start and start >= duration:
        raise Ymm4dError(Message("INVALID_ARGUMENT.past_the_recording", path=source, seconds=duration))
    span = Span(start, min(end or duration, duration))
    count = max(1, min(count, math.ceil(span.seconds * info.video.fps)))
    times = [round(start + span.seconds * index / count, 3) for index in range(count)]
    return {
        "start_sec": span.start,
        "end_sec": round(span.end, 3),
        "duration_seconds": round(duration, 3),
        "audio_tracks": track_rows(info),
        "cells": [{"time_sec": time} for time in times],
        "images": [file_sheet(cache, source, [(time, "") for time in times], tick)],
    }


def file_sheet(cache: Cache, source: Path, cells: Sequence[tuple[float, str]], tick: Tick) -> Json:
    """Draws (time, caption) cells into the cache, and gives a row for a reply's `images`."""
    video = probe(source).video
    assert video is not None
    labels = [(f"{clock(int(time))} ({time:.2f} s)", caption) for time, caption in cells]
    sheet = sheet_of((video.width, video.height), labels, partial(_pictures, source, [t for t, _ in cells], tick))
    path = cache.store(PREVIEW_KIND, jpeg_within(sheet, REPLY_PICTURE_BYTES), ".jpg")
    label = str(Message("analysis.sheet_label", count=len(cells), first=labels[0][0], last=labels[-1][0]))
    return {"path": str(path), "label": label, "width": sheet.width, "height": sheet.height}


def _pictures(source: Path, times: Sequence[float], tick: Tick, size: tuple[int, int]) -> list[Image.Image]:
    """Decodes with several readers, since most of the work is keyframes, and threads cannot share one."""

    def read(first: int) -> list[Image.Image]:
        pictures = []
        with VideoReader(source, threads=1, far_apart=True) as reader:
            for time in times[first : first + share]:
                tick()
                small = reader.frame_at(time).reformat(*size, "rgb24", interpolation="AREA")
                pictures.append(Image.fromarray(small.to_ndarray()))
        return pictures

    share = math.ceil(len(times) / WORKERS)
    with ThreadPoolExecutor(WORKERS) as threads:
        return [picture for pictures in threads.map(read, range(0, len(times), share)) for picture in pictures]
