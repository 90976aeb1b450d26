"""Frees the filter graphs that PyAV leaves behind.

Every resampler and audio encoder has one. It is a reference cycle of a few Python objects, so the collector is in no
hurry, but it holds native buffers and a thread for each core. Those threads are how we tell that graphs have piled up.
"""

import gc

_SPARE_THREADS = 16


class Leftovers:
    def __init__(self) -> None:
        self._usual_threads = 0

    def sweep(self) -> None:
        """Blocks. A full collection pauses replies on a large project, so a young one is tried first."""
        import psutil  # Here, so that the daemon's start does not wait for it.

        process = psutil.Process()
        for generation in (1, 2):
            threads = process.num_threads()
            if threads <= self._usual_threads + _SPARE_THREADS:
                self._usual_threads = min(self._usual_threads, threads)
                return
            gc.collect(generation)
        self._usual_threads = process.num_threads()
