"""The part of an analysis that needs no key and sends nothing anywhere."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ymm4d.analysis import stored
from ymm4d.analysis.picture import WORKERS, PictureSlice, measure_slice, picture_slices
from ymm4d.analysis.sound import measure_track
from ymm4d.analysis.spec import SPEC_STEP, AnalysisSpec
from ymm4d.analysis.worker_pool import for_each
from ymm4d.jobs.context import JobContext
from ymm4d.media.probe import probe
from ymm4d.storage.cache import Cache

PICTURE_STEP, SOUND_STEP = "picture ", "sound"
_SLICES_STEP = "parts"
_DETECTORS_VERSION = 4  # Raise it when one changes. Answers of Gemini, which were paid for, stay in the cache.


async def measure_locally(
    cache: Cache, job: JobContext, spec: AnalysisSpec, on_progress: Callable[[float], None]
) -> None:
    """Journals a step for the sound, and one for each slice of the picture."""
    tick, path = job.tick, spec.path
    slices = [PictureSlice(*each) for each in await job.step(_SLICES_STEP, partial(job.in_thread, _slices, spec))]
    workers = min(WORKERS, len(slices))
    pieces: dict[str, tuple[object, Callable[[], object]]] = {}
    if spec.sound:
        pieces[SOUND_STEP] = [*spec.span, spec.tracks], partial(measure_track, path, *spec.span, tick, spec.tracks)
    for index, each in enumerate(slices):
        pieces[f"{PICTURE_STEP}{index}"] = list(each), partial(measure_slice, path, each, tick, workers)

    async def measure(name: str) -> None:
        span, find = pieces[name]
        await job.step(name, lambda: job.in_thread(stored.of_file, cache, spec, [_DETECTORS_VERSION, name, span], find))
        on_progress(sum(each in job.steps for each in pieces) / len(pieces))

    on_progress(0)
    await for_each(pieces, measure, WORKERS)


def is_measured(steps: Mapping[str, Any]) -> bool:
    """Whether the journal has the sound and every slice."""
    has_sound = SOUND_STEP in steps or not AnalysisSpec.model_validate(steps[SPEC_STEP]).sound
    slices_done = sum(name.startswith(PICTURE_STEP) for name in steps)
    return has_sound and _SLICES_STEP in steps and slices_done == len(steps[_SLICES_STEP])


def _slices(spec: AnalysisSpec) -> list[list[float]]:
    video = probe(spec.path).video
    end = min(spec.span.end, float(video.duration)) if video else 0
    return list(map(list, picture_slices(spec.path, spec.span.start, end))) if end > spec.span.start else []
