"""Which job may start next."""

from collections.abc import Iterator, Mapping

from ymm4d.jobs.job import Job, Status


class Queue:
    """Holds the ids of unfinished jobs, per lane and in order."""

    def __init__(self, jobs: Mapping[str, Job], max_parallel: int) -> None:
        self._jobs = jobs
        self._max_parallel = max_parallel
        self._members: dict[str | None, dict[str, None]] = {}
        self._started: dict[str | None, set[str]] = {}

    def add(self, job: Job, *, started: bool = False) -> None:
        self._members.setdefault(job.lane, {})[job.id] = None
        started_here = self._started.setdefault(job.lane, set())
        if started:
            started_here.add(job.id)

    def release(self, job: Job) -> None:
        """The job stops running, and keeps its place or gets the last."""
        self.add(job)
        self._started[job.lane].discard(job.id)

    def remove(self, job: Job) -> None:
        self._started[job.lane].discard(job.id)
        self._members[job.lane].pop(job.id, None)

    def claim(self, lane: str | None) -> Iterator[Job]:
        started = self._started[lane]
        while len(started) < (1 if lane else self._max_parallel) and (job := self._next(lane)):
            started.add(job.id)
            yield job

    def _next(self, lane: str | None) -> Job | None:
        held_up: set[str] = set()
        for job_id in self._members[lane]:
            job = self._jobs[job_id]
            if job_id in self._started[lane]:
                continue
            if job.status is Status.QUEUED and (job.urgent or job.scope not in held_up):
                return job
            if lane and job.scope:
                held_up.add(job.scope)
        return None
