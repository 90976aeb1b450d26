"""Changes of scene, black and still stretches and motion of a video, in independent slices. Everything here blocks."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise, takewhile
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

from ymm4d.analysis.cuts import CONTEXT_SECONDS, cut_times, looks_at
from ymm4d.analysis.dissolves import LOOKS_A_SECOND, DissolveFinder
from ymm4d.analysis.looks import Look, is_black_but_for_a_mark
from ymm4d.media.measure_picture import PictureMeter
from ymm4d.media.probe import probe
from ymm4d.media.scan import Glimpse, keyframes_before, scanning
from ymm4d.tuning import return_free_pages

_CORES = os.cpu_count() or 1
# Decoders on separate slices wait for each other less than the threads of one do.
WORKERS = min(_CORES, 4)
_LONGEST_SLICE_SECONDS = 60
_SHORTEST_SLICE_SECONDS = 10
_GLIMPSES_A_TURN = 16


class PictureSlice(NamedTuple):
    """Seconds of a video that one decoder measures."""

    decode_from: float
    start: float  # It reports the cuts from here up to `end`.
    end: float


class PictureFindings(TypedDict):
    cuts: list[float]
    # These reach into the neighbouring slices, and overlap theirs.
    black: list[tuple[float, float]]
    still: list[tuple[float, float]]
    damaged: bool
    # A job that was stored by 0.1.0 has neither of these.
    dissolves: NotRequired[list[tuple[float, float, float]]]  # As `Dissolve`. They overlap too.
    motion: NotRequired[list[tuple[int, float]]]  # For each whole second that the slice touches.


def picture_slices(path: str | Path, start: float, end: float) -> list[PictureSlice]:
    """Divides those seconds into slices. Each begins just after a keyframe, so that little is decoded twice."""
    rounds = math.ceil((end - start) / _LONGEST_SLICE_SECONDS / WORKERS)
    count = min(rounds * WORKERS, int((end - start) / _SHORTEST_SLICE_SECONDS)) if probe(path).has_display_times else 1
    keyframes = keyframes_before(path, [start + (end - start) * index / count for index in range(1, count)])
    inner = sorted({time for time in keyframes if start < time < end - 2 * CONTEXT_SECONDS})
    edges = pairwise([start, *(time + CONTEXT_SECONDS for time in inner), end])
    return [
        PictureSlice(time, *span) for time, span in zip([max(start - CONTEXT_SECONDS, 0), *inner], edges, strict=True)
    ]


def measure_slice(
    path: str | Path, piece: PictureSlice, tick: Callable[[], None], workers: int = WORKERS
) -> PictureFindings:
    """Measures one slice. `workers` is how many are being measured at once."""
    video = probe(path).video
    assert video is not None
    meter, paced = PictureMeter(video.fps or 1, is_black_but_for_a_mark), _PacedMeter()

    def metered(looks: Iterable[Look]) -> Iterator[Look]:
        for look in looks:
            meter.add(look.glimpse.picture, look.time)
            paced.add(look)
            yield look

    with scanning(path, max(1, _CORES // workers), tick) as scanner:
        glimpses = takewhile(lambda each: each.time < piece.end + CONTEXT_SECONDS, scanner.skim(piece.decode_from))
        looks = metered(looks_at(scanner, _decoded_ahead(glimpses)))
        cuts = [time for time in cut_times(looks) if piece.start <= time < piece.end]
    return_free_pages()  # Each slice reads the file's whole index, and a long one's leaves megabytes of holes.
    found = meter.finish()
    return {
        "cuts": cuts,
        "black": [(span.start, span.end) for span in found.black],
        "still": [(span.start, span.end) for span in found.still],
        "damaged": bool(scanner.damaged_packets) or found.seconds < piece.end - CONTEXT_SECONDS,
        "dissolves": [(each.start, each.end, each.fit) for each in paced.dissolves.found],
        "motion": [(second, paced.motion(second)) for second in range(math.floor(piece.start), math.ceil(piece.end))],
    }


def _decoded_ahead(glimpses: Iterator[Glimpse]) -> Iterator[Glimpse]:
    """Decoding and measuring push each other out of the processor's caches, so they take long turns."""
    while turn := list(islice(glimpses, _GLIMPSES_A_TURN)):
        yield from turn


class _PacedMeter:
    """Measures what needs looks at even steps of the file's own time, whatever its frame rate."""

    def __init__(self) -> None:
        self.dissolves = DissolveFinder()
        self._steps: dict[int, list[float]] = defaultdict(list)  # By second.
        self._last: Look | None = None
        self._beat = 0

    def add(self, look: Look) -> None:
        beat = math.floor(look.time * LOOKS_A_SECOND + 0.01)  # Containers round their times.
        if self._last is None:
            self._last, self._beat = look, beat
        elif beat > self._beat:
            # Where a recorder wrote no frames, the picture stood. A damaged timestamp can make that days.
            for _ in range(min(beat - self._beat - 1, 2 * LOOKS_A_SECOND)):
                self.dissolves.add(self._last, 0)
            step = look.step_from(self._last).layout
            self.dissolves.add(look, step)
            self._steps[(beat - 1) // LOOKS_A_SECOND].append(step)
            self._last, self._beat = look, beat

    def motion(self, second: int) -> float:
        """The mean step but for the largest, which may be a cut."""
        return round(sum(sorted(self._steps[second])[:-1]) / (LOOKS_A_SECOND - 1), 1)
