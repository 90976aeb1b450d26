"""Integrated loudness and true peak by ITU-R BS.1770, taken from (channels, samples) blocks in order."""

from fractions import Fraction

import av
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ymm4d.media.decode import Samples

_LOUDNESS_GATE = -70.0


class Loudness:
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


class TruePeak:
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
