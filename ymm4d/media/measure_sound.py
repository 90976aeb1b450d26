"""Levels, silence, clipping and loudness of a sound, taken block by block in bounded memory."""

import math
from collections.abc import Iterable

import av
import numpy as np
from pydantic import BaseModel

from ymm4d.media.decode import Samples
from ymm4d.media.loudness import Loudness, TruePeak
from ymm4d.media.sound_spans import CLIP_LEVEL, ClipBurst, Clipping, FlatTops, Runs, SampleSpan

QUIET_LEVEL = 104 / 32768  # -50 dBFS.
FAINT_LEVEL = 0.03
SHORTEST_SILENCE_SECONDS = 0.1
CLIP_BURST_GAP_SECONDS = 0.25
_BLOCK_SAMPLES = 32768


class Channel(BaseModel, frozen=True):
    peak: float
    rms: float
    mean: float
    clipped_samples: int
    quiet: list[SampleSpan]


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


class QuietMeter:
    """Takes the level of the loudest channel at each sample, and finds the silent and the faint stretches."""

    def __init__(self, sample_rate: int) -> None:
        shortest = round(SHORTEST_SILENCE_SECONDS * sample_rate)
        self._silent, self._faint = Runs(shortest), Runs(shortest)

    def add(self, loudest: Samples) -> None:
        self._silent.add(loudest <= QUIET_LEVEL)
        self._faint.add(loudest <= FAINT_LEVEL)

    def finish(self) -> tuple[list[SampleSpan], list[SampleSpan]]:
        return self._silent.finish(), self._faint.finish()


class SoundMeter:
    """Takes (samples, channels) blocks of any size, in order."""

    def __init__(self, sample_rate: int, layout: str = "stereo") -> None:
        count = av.AudioLayout(layout).nb_channels
        shortest = round(SHORTEST_SILENCE_SECONDS * sample_rate)
        self._rate = sample_rate
        self._samples = self._invalid = 0
        self._peaks, self._sums, self._squares = np.zeros(count), np.zeros(count), np.zeros(count)
        self._product = 0.0
        self._quiet = [Runs(shortest) for _ in range(count)]
        self._all_quiet = QuietMeter(sample_rate)
        self._clipping = Clipping(count, round(CLIP_BURST_GAP_SECONDS * sample_rate))
        self._flat_tops = FlatTops(count, sample_rate)
        self._loudness = Loudness(sample_rate, layout)
        self._true_peak = TruePeak(count)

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
        self._all_quiet.add(loudest)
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
        silent, faint = self._all_quiet.finish()
        return SoundMeasurements(
            sample_rate=self._rate,
            samples=self._samples,
            channels=[
                Channel(peak=peak, rms=math.sqrt(power), mean=mean, clipped_samples=clipped, quiet=quiet.finish())
                for peak, power, mean, clipped, quiet in zip(
                    self._peaks, powers, means, self._clipping.counts, self._quiet, strict=True
                )
            ],
            silent=silent,
            faint=faint,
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
