"""Which job may start next, and what the others wait for."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from ymm4d.jobs.job import Job, Status


@dataclass
class _Lane:
    places: dict[str, int] = field(default_factory=dict)  # Of all its jobs, in order.
    started: set[str] = field(default_factory=set)
    released: set[str] = field(default_factory=set)  # Only these can be interrupted, which spares searching all.


class Queue:
    """Holds the ids of unfinished jobs, per lane and in order."""

    def __init__(self, jobs: Mapping[str, Job], max_parallel: int) -> None:
        self._jobs = jobs
        self._max_parallel = max_parallel
        self._lanes: defaultdict[str | None, _Lane] = defaultdict(_Lane)
        self._places = count()

    def add(self, job: Job, *, started: bool = False) -> None:
        lane = self._lanes[job.lane]
        lane.places.setdefault(job.id, next(self._places))
        if started:
            lane.started.add(job.id)

    def release(self, job: Job) -> None:
        """The job stops running, and keeps its place or gets the last."""
        self.add(job)
        lane = self._lanes[job.lane]
        lane.started.discard(job.id)
        lane.released.add(job.id)

    def remove(self, job: Job) -> None:
        lane = self._lanes[job.lane]
        lane.places.pop(job.id, None)
        lane.started.discard(job.id)
        lane.released.discard(job.id)

    def claim(self, lane: str | None) -> Iterator[Job]:
        while not self._is_full(lane) and (job := self._next(lane)):
            self._lanes[lane].started.add(job.id)
            yield job

    def job_ahead(self, job: Job) -> Job | None:
        """What keeps a queued job from starting: an interrupted job of its project, or else a running one."""
        if not self._is_waiting(job):
            return None
        if holder := self.holder(job):
            return holder
        lane = self._lanes[job.lane]
        return self._jobs[min(lane.started, key=lane.places.__getitem__)] if self._is_full(job.lane) else None

    def holder(self, job: Job) -> Job | None:
        """The first interrupted job of its project that this one may not overtake."""
        if job.urgent or not (job.lane and job.scope):
            return None
        lane = self._lanes[job.lane]
        for job_id in sorted(lane.released - lane.started, key=lane.places.__getitem__):
            other = self._jobs[job_id]
            if other.status is Status.INTERRUPTED and other.scope == job.scope:
                return other if lane.places[job_id] < lane.places[job.id] else None
        return None

    def _is_full(self, lane: str | None) -> bool:
        return len(self._lanes[lane].started) >= (1 if lane else self._max_parallel)

    def _is_waiting(self, job: Job) -> bool:
        lane = self._lanes[job.lane]
        return job.status is Status.QUEUED and job.id in lane.places and job.id not in lane.started

    def _next(self, lane: str | None) -> Job | None:
        jobs = (self._jobs[job_id] for job_id in self._lanes[lane].places)
        return next((job for job in jobs if self._is_waiting(job) and not self.holder(job)), None)
