"""Levels, silence, clipping and loudness of a sound, taken block by block in bounded memory."""

import math
from collections.abc import Iterable
from fractions import Fraction

import av
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pydantic import BaseModel

from ymm4d.media.decode import Samples

QUIET_LEVEL = 104 / 32768  # -50 dBFS.
FAINT_LEVEL = 0.03
CLIP_LEVEL = 32760 / 32768
SHORTEST_SILENCE_SECONDS = 0.1
CLIP_BURST_GAP_SECONDS = 0.25
_LOUDNESS_GATE = -70.0
_BLOCK_SAMPLES = 32768

SampleSpan = tuple[int, int]


class Channel(BaseModel, frozen=True):
    peak: float
    rms: float
    mean: float
    clipped_samples: int
    quiet: list[SampleSpan]


class ClipBurst(BaseModel):
    """Samples at full scale that lie close together."""

    start: int
    end: int
    longest_run: int
    peak: float


class SoundMeasurements(BaseModel, frozen=True):
    sample_rate: int
    samples: int
    channels: list[Channel]
    silent: list[SampleSpan]  # Every channel is quiet.
    faint: list[SampleSpan]
    clipping: list[ClipBurst]
    flat_topped: list[SampleSpan]  # Near full scale for more of the time than a round wave can be.
    invalid_samples: int  # NaN or infinite; measured as 0.
    correlation: float | None  # Of the first two channels.
    loudness_lufs: float | None  # Integrated, by ITU-R BS.1770. None for silence, or under 0.4 s.
    true_peak: float

    @property
    def seconds(self) -> float:
        return self.samples / self.sample_rate

    @property
    def peak(self) -> float:
        return max(channel.peak for channel in self.channels)

    @property
    def rms(self) -> float:
        return math.sqrt(sum(channel.rms**2 for channel in self.channels) / len(self.channels))

    @property
    def true_peak_dbtp(self) -> float | None:
        return 20 * math.log10(self.true_peak) if self.true_peak else None

    def silences(self, min_seconds: float) -> list[tuple[float, float]]:
        """Start and end in seconds."""
        rate = self.sample_rate
        return [(start / rate, end / rate) for start, end in self.silent if end - start >= round(min_seconds * rate)]


class SoundMeter:
    """Takes (samples, channels) blocks of any size, in order."""

    def __init__(self, sample_rate: int, layout: str = "stereo") -> None:
        count = av.AudioLayout(layout).nb_channels
        shortest = round(SHORTEST_SILENCE_SECONDS * sample_rate)
        self._rate = sample_rate
        self._samples = self._invalid = 0
        self._peaks, self._sums, self._squares = np.zeros(count), np.zeros(count), np.zeros(count)
        self._product = 0.0
        self._quiet = [_Runs(shortest) for _ in range(count)]
        self._silent, self._faint = _Runs(shortest), _Runs(shortest)
        self._clipping = _Clipping(count, round(CLIP_BURST_GAP_SECONDS * sample_rate))
        self._flat_tops = _FlatTops(count, sample_rate)
        self._loudness = _Loudness(sample_rate, layout)
        self._true_peak = _TruePeak(count)

    def add(self, block: Samples) -> None:
        for start in range(0, len(block), _BLOCK_SAMPLES):
            self._add(np.ascontiguousarray(block[start : start + _BLOCK_SAMPLES].T, np.float32))

    def _add(self, planes: Samples) -> None:
        levels = np.abs(planes)
        peaks = levels.max(axis=1)
        if not np.isfinite(peaks).all():
            self._invalid += int(np.count_nonzero(~np.isfinite(planes)))
            self._add(np.nan_to_num(planes, nan=0, posinf=0, neginf=0))
            return
        self._peaks = np.maximum(self._peaks, peaks)
        self._sums += planes.sum(axis=1)
        self._squares += np.einsum("ij,ij->i", planes, planes)
        if len(planes) > 1:
            self._product += float(np.einsum("i,i", planes[0], planes[1]))
        for runs, level in zip(self._quiet, levels, strict=True):
            runs.add(level <= QUIET_LEVEL)
        loudest = levels.max(axis=0)
        self._silent.add(loudest <= QUIET_LEVEL)
        self._faint.add(loudest <= FAINT_LEVEL)
        if peaks.max() >= CLIP_LEVEL:
            self._clipping.add(levels, loudest, self._samples)
        self._flat_tops.add(levels, float(peaks.max()))
        self._loudness.add(planes, self._samples)
        self._true_peak.add(planes, float(peaks.max()))
        self._samples += planes.shape[1]

    def finish(self) -> SoundMeasurements:
        count = max(self._samples, 1)
        means, powers = self._sums / count, self._squares / count
        spread = math.sqrt(np.maximum(powers - means**2, 0)[:2].prod()) if len(means) > 1 else 0
        return SoundMeasurements(
            sample_rate=self._rate,
            samples=self._samples,
            channels=[
                Channel(peak=peak, rms=math.sqrt(power), mean=mean, clipped_samples=clipped, quiet=quiet.finish())
                for peak, power, mean, clipped, quiet in zip(
                    self._peaks, powers, means, self._clipping.counts, self._quiet, strict=True
                )
            ],
            silent=self._silent.finish(),
            faint=self._faint.finish(),
            clipping=self._clipping.bursts,
            flat_topped=self._flat_tops.finish(),
            invalid_samples=self._invalid,
            correlation=(self._product / count - means[0] * means[1]) / spread if spread else None,
            loudness_lufs=self._loudness.finish(),
            true_peak=self._true_peak.finish(),
        )


def measure_sound(blocks: Iterable[Samples], sample_rate: int) -> SoundMeasurements:
    """For stereo blocks, as a renderer gives them."""
    meter = SoundMeter(sample_rate)
    for block in blocks:
        meter.add(block)
    return meter.finish()


def _true_runs(mask: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    padded = np.concatenate(([False], mask, [False]))
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return edges[::2], edges[1::2]


class _Runs:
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


class _Clipping:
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


class _FlatTops:
    """An AAC encoder turns a clipped passage down to 0.95, where only its shape gives it away."""

    _LEVEL = 0.9
    _SHARE = 0.45  # A sine at full scale is that loud for 29% of the time.

    def __init__(self, channels: int, rate: int) -> None:
        self._window = max(2, rate // 25)
        self._recent = np.zeros((channels, self._window), np.bool_)
        self._runs = _Runs(self._window // 4)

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


class _Loudness:
    def __init__(self, rate: int, layout: str) -> None:
        self._rate, self._layout = rate, layout
        self._graph = graph = av.filter.Graph()
        graph.threads = 1
        source = graph.add_abuffer(sample_rate=rate, format="fltp", layout=layout, time_base=Fraction(1, rate))
        graph.link_nodes(source, graph.add("ebur128", "metadata=1"), graph.add("abuffersink")).configure()
        self._integrated = _LOUDNESS_GATE

    def add(self, planes: Samples, offset: int) -> None:
        frame = av.AudioFrame.from_ndarray(planes, "fltp", self._layout)
        frame.sample_rate, frame.pts = self._rate, offset
        self._push(frame)

    def finish(self) -> float | None:
        self._push(None)
        return self._integrated if self._integrated > _LOUDNESS_GATE else None

    def _push(self, frame: av.AudioFrame | None) -> None:
        self._graph.push(frame)
        try:
            while True:
                self._integrated = float(self._graph.pull().metadata.get("lavfi.r128.I", self._integrated))
        except (BlockingIOError, EOFError):
            return


class _TruePeak:
    """Four times oversampling as small matrix products, which is far cheaper than a resampler."""

    _TAPS = 24
    _STEP = 32
    _ROWS = 32  # Per product: few enough that BLAS starts no threads.

    def __init__(self, channels: int) -> None:
        self._peak = 0.0
        self._pending = np.zeros((channels, self._TAPS), np.float32)
        between = (np.arange(self._STEP)[:, None] + (0.25, 0.5, 0.75)).ravel() + self._TAPS // 2 - 1
        distance = np.arange(self._STEP + self._TAPS)[:, None] - between
        window = np.i0(6 * np.sqrt(np.maximum(0, 1 - (2 * distance / self._TAPS) ** 2))) / np.i0(6)
        self._matrix = (np.sinc(distance) * window * (np.abs(distance) < self._TAPS / 2)).astype(np.float32)
        self._gain = float(np.abs(self._matrix).sum(axis=0).max())

    def add(self, planes: Samples, sample_peak: float) -> None:
        self._peak = max(self._peak, sample_peak)
        samples = np.concatenate((self._pending, planes), axis=1)
        used = (samples.shape[1] - self._TAPS) // (self._STEP * self._ROWS) * self._STEP * self._ROWS
        if used and max(sample_peak, np.abs(self._pending).max()) * self._gain > self._peak:
            for plane in samples[:, : used + self._TAPS]:
                windows = sliding_window_view(plane, len(self._matrix))[:: self._STEP]
                values = np.ascontiguousarray(windows).reshape(-1, self._ROWS, len(self._matrix)) @ self._matrix
                self._peak = max(self._peak, float(values.max()), -float(values.min()))
        self._pending = samples[:, used:]

    def finish(self) -> float:
        self.add(np.zeros((len(self._pending), self._STEP * self._ROWS + self._TAPS), np.float32), 0)
        return self._peak
