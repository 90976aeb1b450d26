from ymm4d.jobs.job import Job, Status
from ymm4d.jobs.queue import Queue


class CountedJobs(dict):
    looked_at = 0

    def __getitem__(self, job_id):
        self.looked_at += 1
        return super().__getitem__(job_id)


def behind(*jobs):
    unfinished = CountedJobs({job.id: job for job in jobs})
    queue = Queue(unfinished, max_parallel=2)
    for each in jobs:
        queue.add(each, started=each.status is not Status.QUEUED)
        if each.status is Status.INTERRUPTED:
            queue.release(each)
    return [(ahead := queue.job_ahead(each)) and ahead.kind for each in jobs], unfinished.looked_at


def job(kind="edit", scope="a", lane="file", **fields):
    return Job(kind, {}, lane=lane, scope=scope, **fields)


def test_a_job_is_behind_an_earlier_interrupted_one_of_its_project_or_the_running_one():
    jobs = [job(), job("held", status=Status.INTERRUPTED), job(), job(urgent=True), job(scope="b")]
    assert behind(*jobs)[0] == [None, None, "held", None, None]
    assert behind(*jobs, job("busy", "b", status=Status.RUNNING))[0] == ["busy", None, "held", "busy", "busy", None]


def test_a_job_without_a_lane_waits_only_when_every_slot_is_taken():
    first, second = (job(kind, lane=None, status=Status.RUNNING) for kind in ("first", "second"))
    assert behind(job(lane=None, status=Status.INTERRUPTED), first, job(lane=None))[0] == [None, None, None]
    assert behind(first, second, job(lane=None))[0] == [None, None, "first"]


def test_a_full_backlog_between_two_jobs_is_not_searched_once_for_each():
    kinds, looked_at = behind(*(job() for _ in range(1000)))
    assert not any(kinds) and looked_at <= 2000


def test_nor_is_a_full_backlog_behind_a_running_job():
    kinds, looked_at = behind(*(job() for _ in range(1000)), job("busy", status=Status.RUNNING))
    assert kinds.count("busy") == 1000 and looked_at <= 2000
