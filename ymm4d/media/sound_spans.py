"""Finding the stretches of a sound that are quiet, clipped or flat-topped, across its blocks."""

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from ymm4d.media.decode import Samples

CLIP_LEVEL = 32760 / 32768

SampleSpan = tuple[int, int]


class ClipBurst(BaseModel):
    """Samples at full scale that lie close together."""

    start: int
    end: int
    longest_run: int
    peak: float


def _true_runs(mask: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    padded = np.concatenate(([False], mask, [False]))
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return edges[::2], edges[1::2]


class Runs:
    """The long runs of True in a mask that comes in pieces."""

    def __init__(self, shortest: int) -> None:
        self._shortest = shortest
        self._spans: list[SampleSpan] = []
        self._position = 0
        self._open = 0  # Where the run that reaches `_position` began; `_position` itself if there is none.

    def add(self, mask: NDArray[np.bool_]) -> None:
        if not mask.all():
            first, last = int(mask.argmin()), len(mask) - int(mask[::-1].argmin())
            self._close(self._position + first)
            if np.count_nonzero(mask) >= self._shortest:
                starts, ends = (edges + self._position + first for edges in _true_runs(mask[first:last]))
                long = ends - starts >= self._shortest
                self._spans += zip(starts[long].tolist(), ends[long].tolist(), strict=True)
            self._open = self._position + last
        self._position += len(mask)

    def finish(self) -> list[SampleSpan]:
        self._close(self._position)
        return self._spans

    def _close(self, end: int) -> None:
        if end - self._open >= self._shortest:
            self._spans.append((self._open, end))


class Clipping:
    def __init__(self, channels: int, gap: int) -> None:
        self.counts = [0] * channels
        self.bursts: list[ClipBurst] = []
        self._gap = gap
        self._last_runs: list[SampleSpan] = [(-1, -1)] * channels

    def add(self, levels: Samples, loudest: Samples, offset: int) -> None:
        run_lengths = np.zeros(len(loudest), np.int64)  # At the first sample of each run.
        for channel, level in enumerate(levels):
            starts, ends = _true_runs(level >= CLIP_LEVEL)
            if len(starts):
                lengths = ends - starts
                self.counts[channel] += int(lengths.sum())
                before, until = self._last_runs[channel]
                if until == offset + starts[0]:
                    lengths[0] += until - before
                run_lengths[starts] = np.maximum(run_lengths[starts], lengths)
                self._last_runs[channel] = (offset + int(ends[-1] - lengths[-1]), offset + int(ends[-1]))
        clipped = np.flatnonzero(loudest >= CLIP_LEVEL)
        for group in np.split(clipped, np.flatnonzero(np.diff(clipped) > self._gap) + 1):
            start, end = offset + int(group[0]), offset + int(group[-1]) + 1
            if not self.bursts or start - self.bursts[-1].end >= self._gap:
                self.bursts.append(ClipBurst(start=start, end=end, longest_run=0, peak=0))
            burst = self.bursts[-1]
            burst.end = end
            burst.longest_run = max(burst.longest_run, int(run_lengths[group].max()))
            burst.peak = max(burst.peak, float(loudest[group].max()))


class FlatTops:
    """An AAC encoder turns a clipped passage down to 0.95, where only its shape gives it away."""

    _LEVEL = 0.9
    _SHARE = 0.45  # A sine at full scale is that loud for 29% of the time.

    def __init__(self, channels: int, rate: int) -> None:
        self._window = max(2, rate // 25)
        self._recent = np.zeros((channels, self._window), np.bool_)
        self._runs = Runs(self._window // 4)

    def add(self, levels: Samples, peak: float) -> None:
        if peak < self._LEVEL and not self._recent.any():
            self._runs.add(np.zeros(levels.shape[1], np.bool_))
            return
        loud = np.concatenate((self._recent, levels >= self._LEVEL), axis=1)
        counts = loud.cumsum(axis=1, dtype=np.int32)
        self._runs.add(
            (counts[:, self._window :] - counts[:, : -self._window]).max(axis=0) >= self._SHARE * self._window
        )
        self._recent = loud[:, -self._window :]

    def finish(self) -> list[SampleSpan]:
        late = self._window // 2
        return [(max(0, start - late), end - late) for start, end in self._runs.finish()]
