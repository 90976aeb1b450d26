"""What the home forgets once it is past its limits, and what it never does."""

import asyncio
import os
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.support.processes import wait_for
from ymm4d.backups import saves_folder, thin_saves
from ymm4d.files import BACKUP_TIME_FORMAT

NOON = datetime.now().replace(hour=12, minute=0)


def copies_of(home, project, times, size=10):
    folder = saves_folder(home, Path(project))
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{Path(project).stem}-{at:{BACKUP_TIME_FORMAT}}-abcdef.ymmp" for at in times]
    for path, at in zip(paths, times, strict=True):
        path.write_bytes(bytes(size))
        os.utime(path, (at.timestamp(), at.timestamp()))
    return paths


def hourly(days_ago, count):
    return [NOON - timedelta(days=days_ago, hours=-hour) for hour in range(count)]


def left(paths):
    return [index for index, path in enumerate(paths) if path.exists()]


def test_old_copies_go_only_as_far_as_needed_and_each_days_first_goes_last(home):
    copies = copies_of(home, "/a/動画.ymmp", [*hourly(9, 3), *hourly(8, 3), *hourly(7, 3)])
    for limit, kept in ((90, range(9)), (80, [0, *range(2, 9)]), (50, [0, 3, 6, 7, 8]), (1, [0, 6, 7, 8])):
        thin_saves(home, limit)
        assert left(copies) == list(kept)


def test_no_limit_takes_recent_copies_a_namesakes_or_what_a_person_worked_on(home):
    recent = copies_of(home, "/a/動画.ymmp", [datetime.now() - timedelta(hours=hours) for hours in range(23, 0, -4)])
    namesake = copies_of(home, "/b/動画.ymmp", hourly(30, 4))
    _, worked_on, renamed, plain, *_ = copies_of(home, "/c/動画.ymmp", hourly(20, 7))
    os.utime(worked_on, (0, (NOON - timedelta(days=10)).timestamp()))
    renamed = renamed.rename(renamed.with_name("完成版.ymmp"))
    discarded = home.backups / f"discarded-{NOON:{BACKUP_TIME_FORMAT}}-abcdef.ymmp"
    discarded.touch()

    thin_saves(home, 1)

    assert all(path.exists() for path in [*recent, *namesake, worked_on, renamed, discarded])
    assert not plain.exists()


@pytest.fixture
def small_limits(home):
    home.config.write_text("jobs.max_history_megabytes = 1\nbackups.max_megabytes = 1", encoding="utf-8")


async def test_the_daemon_applies_both_limits_and_spares_unsaved_edits(small_limits, call, project, home, monkeypatch):
    unsaved = await call("add_item/text", text="未保存", length=10)
    copies = copies_of(home, project, hourly(9, 5), size=2**18)
    service = call.service
    monkeypatch.setattr("ymm4d.service._HISTORY_KEPT_SECONDS", 0)
    await service._trim_history()
    assert left(copies) == [0, 2, 3, 4]
    assert (await call("get_info/jobs"))["count"] == 2

    await service.app.documents.put("", "padding", "a", os.urandom(2**20 * 6).hex())
    await asyncio.to_thread(wait_for, lambda: home.database.stat().st_size > 2**20, 30)
    await service._trim_history()
    assert [job["job_id"] for job in (await call("get_info/jobs"))["jobs"]] == [unsaved["job_id"]]
