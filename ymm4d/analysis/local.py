"""The part of an analysis that needs no key and sends nothing anywhere."""

from collections.abc import Callable
from functools import partial

from ymm4d.analysis import stored
from ymm4d.analysis.picture import WORKERS, Part, measure_part, picture_parts
from ymm4d.analysis.sound import measure_track
from ymm4d.analysis.subject import Subject
from ymm4d.analysis.work import for_each
from ymm4d.jobs.context import JobContext
from ymm4d.media.probe import probe
from ymm4d.storage.cache import Cache

PICTURE_STEP, SOUND_STEP = "picture ", "sound"


async def measure_locally(
    cache: Cache, job: JobContext, subject: Subject, on_progress: Callable[[float], None]
) -> None:
    """Journals a step for the sound, and one for each part of the picture."""
    tick, path = job.tick, subject.path
    parts = [Part(*each) for each in await job.step("parts", partial(job.in_thread, _parts, subject))]
    workers = min(WORKERS, len(parts))
    pieces: dict[str, tuple[object, Callable[[], object]]] = {}
    if subject.sound:
        pieces[SOUND_STEP] = list(subject.span), partial(measure_track, path, *subject.span, tick)
    for index, part in enumerate(parts):
        pieces[f"{PICTURE_STEP}{index}"] = list(part), partial(measure_part, path, part, tick, workers)

    async def measure(name: str) -> None:
        span, find = pieces[name]
        await job.step(name, lambda: job.in_thread(stored.of_file, cache, subject, [name, span], find))
        on_progress(sum(each in job.steps for each in pieces) / len(pieces))

    on_progress(0)
    await for_each(pieces, measure, WORKERS)


def _parts(subject: Subject) -> list[list[float]]:
    video = probe(subject.path).video
    end = min(subject.span.end, float(video.duration)) if video else 0
    return list(map(list, picture_parts(subject.path, subject.span.start, end))) if end > subject.span.start else []
