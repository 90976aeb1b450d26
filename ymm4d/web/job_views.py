"""Jobs as the page shows them."""

import asyncio
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from ymm4d.calls.replies import timestamp
from ymm4d.editing.commands import OBSERVED_STEP
from ymm4d.errors import Ymm4dError
from ymm4d.files import file_stamp
from ymm4d.jobs.job import Job
from ymm4d.messages import templates
from ymm4d.projects.app import App
from ymm4d.projects.describing import describe_job
from ymm4d.qa.file_placement import placement_of
from ymm4d.qa.marking import lone_file, present_pin
from ymm4d.timeline.changes import Change
from ymm4d.timeline.items import Item, Json
from ymm4d.web.access import Access
from ymm4d.web.change_views import change_row
from ymm4d.web.job_files import MEDIA_TYPES, files_of

_MOST_ROWS = 300
_BATCH = 200
_SUBJECT_ARGUMENTS = ("path", "output_path", "video_path", "script_path", "text", "prop")
_JOURNALS_READ = ("export", "undo", "redo")


def is_listed(job: Job) -> bool:
    """Whether the page lists it. Every drag of a marker is a job, and the timeline already shows what it did."""
    return job.kind != "marker_apply"


def job_row(app: App, job: Job) -> Json:
    arguments = job.request.get("arguments", {})
    name = next((each for each in _SUBJECT_ARGUMENTS if arguments.get(each)), "")
    subject = str(arguments.get(name, ""))
    subject = PureWindowsPath(subject.strip('"')).name if name.endswith("path") else subject
    passed = (job.result or {}).get("passed")
    return {**describe_job(app, job), "subject": subject[:200], "subject_is_field": name == "prop", "passed": passed}


def jobs_view(app: App, jobs: Iterable[Job]) -> Json:
    """Rows for these jobs, and the kind of job that each queued one is behind, which changes while it does not."""
    behind = {job.id: ahead.kind for job in app.jobs.unfinished.values() if (ahead := app.jobs.queue.job_ahead(job))}
    return {"jobs": [job_row(app, job) for job in jobs if is_listed(job)], "behind": behind}


async def newest_jobs(app: App, count: int) -> Json:
    """All unfinished jobs, and that many of the others."""
    ids: list[str] = []
    total, offset = 1, 0
    while len(ids) <= count and offset < total:
        total, batch = await app.jobs.store.newest(None, _BATCH, offset)
        ids += [job.id for job in batch if is_listed(job)]
        offset += _BATCH
    jobs = {job_id: await app.jobs.get(job_id) for job_id in ids[:count]} | app.jobs.unfinished
    return {**jobs_view(app, jobs.values()), "more": len(ids) > count}


async def job_details(app: App, access: Access, job_id: str) -> Json:
    """What a job has done and made. `app` is aimed at the project that the page shows."""
    job = await app.jobs.get(job_id)
    steps = [each for each in await app.jobs.store.step_times(job.id) if _is_for_a_person(each[0])]
    journal = await app.jobs.store.step_results(job.id) if job.kind in _JOURNALS_READ else {}
    changes = [change for edit in await app.ledger.of_job(job.id) if edit.landed for change in edit.changes]
    observed = journal.get(OBSERVED_STEP, {"count": 0, "pairs": ()})
    result = job.result or {}
    qa = result.get("qa", result)
    has_findings = bool(qa.get("issues") or result.get("events"))
    relation = await _relation_to_shown(app, job, has_findings)

    def file_row(number: int, path: Path, label: str) -> Json:
        address = f"/ui/files/{job.id}/{number}"
        is_replaced = path.is_file() and not path.is_relative_to(app.cache.folder) and _is_replaced(job, journal, path)
        return {
            "url": f"{address}?signature={access.signature(address)}" if path.is_file() and not is_replaced else None,
            "replaced": is_replaced,
            "kind": MEDIA_TYPES[path.suffix.lower()].partition("/")[0],
            "name": path.name,
            "path": None if path.is_relative_to(app.cache.folder) else str(path),
            "label": label,
        }

    def details() -> Json:
        seen = [Change(old and Item(old), new and Item(new)) for old, new in observed["pairs"]]
        rows = [change_row(each) for each in (changes or seen)[:_MOST_ROWS]]
        return {
            "job_id": job.id,
            "completed": job.status == "completed",  # The page's row may not know yet.
            **relation,
            "steps": _leading([{"name": name, "at": timestamp(at)} for name, at in reversed(steps)]),
            "changes": {"count": len(changes) or observed["count"], "rows": rows},
            "issues": _leading(qa["issues"]) if "issues" in qa else None,
            "files": [file_row(number, *each) for number, each in enumerate(files_of(job))],
            "facts": {key: value for key, value in {**qa, **result}.items() if isinstance(value, int | float)},
            "events": _leading(result["events"]) | {"count": result["count"]} if result.get("events") else None,
            "notes": [*result.get("notes", ()), *filter(None, [result.get("hint")])],
            "backups": [row["backup_path"] for row in result.get("dropped", ())] if job.kind == "recover" else [],
            "not_rendered": [row["what"] for row in result.get("not_rendered", ())],
        }

    return await asyncio.to_thread(details)


async def _relation_to_shown(app: App, job: Job, has_findings: bool) -> Json:
    """Whether the job's frames are those of the timeline on the page, and whether its findings have a place there."""
    try:
        snapshot, pin = await app.snapshot(), await present_pin(app, job)
        is_here = pin is not None and pin.project_key == snapshot.pin.project_key
        if has_findings and (is_here or pin is None) and (path := await lone_file(app, job)):
            return {"isHere": False, "canMark": bool(await placement_of(app.documents, snapshot, path))}
    except Ymm4dError:
        return {"isHere": False, "canMark": False}
    return {"isHere": is_here, "canMark": is_here and has_findings}


def _is_for_a_person(step: str) -> bool:
    """Steps without a name are bookkeeping."""
    return step.partition(" ")[0] in templates.names("en", "step")


def _is_replaced(job: Job, journal: Json, path: Path) -> bool:
    """Whether the file at that path is no longer the one that the job made. It blocks."""
    if verified := journal.get(f"verified {path.name}"):
        return bool(verified["stamp"] != file_stamp(path))
    return path.stat().st_mtime > job.updated_at


def _leading(rows: list[Json]) -> Json:
    return {"count": len(rows), "rows": rows[:_MOST_ROWS]}
