from types import SimpleNamespace

from ymm4d.jobs.job import Job, Status
from ymm4d.web.job_views import jobs_view


class CountedJobs(dict):
    looked_at = 0

    def values(self):
        for job in super().values():
            self.looked_at += 1
            yield job


def behind(*jobs):
    unfinished = CountedJobs({job.id: job for job in jobs})
    view = jobs_view(SimpleNamespace(jobs=SimpleNamespace(unfinished=unfinished)), [])
    return [view["behind"].get(job.id) for job in jobs], unfinished.looked_at


def job(kind="edit", scope="a", **fields):
    return Job(kind, {}, lane="file", scope=scope, **fields)


def test_a_job_is_behind_an_earlier_interrupted_one_of_its_project_or_the_running_one():
    jobs = [job(), job("held", status=Status.INTERRUPTED), job(), job(urgent=True), job(scope="b")]
    assert behind(*jobs)[0] == [None, None, "held", None, None]
    assert behind(*jobs, job("busy", "b", status=Status.RUNNING))[0] == ["busy", None, "held", "busy", "busy", None]


def test_a_full_backlog_between_two_jobs_is_not_searched_once_for_each():
    kinds, looked_at = behind(*(job() for _ in range(1000)))
    assert not any(kinds) and looked_at <= 2000
