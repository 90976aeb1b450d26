"""A real daemon, killed at each commit point of an export."""

import shutil

import pytest

from tests.support import judges
from tests.support.editors import add
from tests.support.exports import ended, part_files
from tests.support.processes import Daemon
from ymm4d.home import Home


@pytest.fixture
def project(small_project):
    return small_project


async def test_a_job_killed_at_every_point_in_turn_ends_like_a_clean_export(call, editor, filmed, project, tmp_path):
    await add(editor, "TextItem", "おわり", Layer=1, Frame=1190, Length=10)  # Ten segments.
    await call("control/save")
    await call.result("control/export", path=tmp_path / "clean.mp4")
    path = tmp_path / "killed.mp4"
    path.write_bytes(b"old")
    home = Home(tmp_path / "other home")
    home.create()

    def segments():
        """The inode of each one's record, which is another once it is rendered again."""
        records = (each.with_suffix(".json") for each in (home.cache / "export").glob("*.mp4"))
        return {each.name: each.stat().st_ino for each in records if each.exists()}

    with Daemon(home) as daemon:
        daemon.start(fault="export.segment_written:10")
        await daemon("control/open", path=project)
        job = await daemon("control/export", path=path, overwrite=True)
        daemon.wait_for_death()
        kept = segments()
        assert len(kept) >= 8 and next((home.cache / "export").glob("*.m4a")).with_suffix(".json").exists()
        for point in ("part_stored", "written", "verified"):
            daemon.start(fault=f"export.{point}").wait_for_death()
            assert path.read_bytes() == b"old"
        assert part_files(tmp_path)
        daemon.start(fault="export.renamed").wait_for_death()
        renamed = path.stat().st_ino
        assert kept.items() < segments().items()
        # What is left needs neither the cache nor the project.
        shutil.rmtree(home.cache / "export")
        job = await ended(daemon.start(), job)

    assert (job["status"], job["result"]["frames"], path.stat().st_ino) == ("completed", 1200, renamed)
    assert part_files(tmp_path) == []
    assert judges.decoded_hashes(path) == judges.decoded_hashes(tmp_path / "clean.mp4")
