"""Lays some scenes of a plan out in a new project, such as a 9:16 Short.

It works out a revision of the plan for the other screen, and writes the result to a new file. So lines keep their
voices, items keep what a person did to them, and the source is only read.
"""

import asyncio
import shutil
import tempfile
import uuid
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from ymm4d.calls.inputs import IdempotencyKey, Input, ProjectPath, parse
from ymm4d.editors.file.variants import variant_of
from ymm4d.editors.port import WritesCopies
from ymm4d.episodes.excerpts import excerpt
from ymm4d.episodes.footprints import footprints
from ymm4d.episodes.reframing import Reframer, Seen
from ymm4d.errors import Ymm4dError
from ymm4d.files import check_destination, written_aside
from ymm4d.messages import Message
from ymm4d.plans.directing.places import regions_of
from ymm4d.plans.model import Plan
from ymm4d.plans.model.items import is_generated
from ymm4d.plans.model.patch import Patch
from ymm4d.plans.model.plan import MAX_SCENES
from ymm4d.plans.model.styles import PlanId
from ymm4d.plans.workflow.evaluation import Evaluation, evaluate, with_real_voices
from ymm4d.plans.workflow.reading_themes import theme_of
from ymm4d.plans.workflow.recording import documents_of
from ymm4d.plans.workflow.requests import PlanRequest, WantedPlan, hashed_json, resolve
from ymm4d.projects.carried import pass_on, write_carried
from ymm4d.projects.saved_plans import write_plans
from ymm4d.projects.session import Session
from ymm4d.timeline.issues import Issue
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import Pin, Snapshot, VideoInfo
from ymm4d.timeline.views import Kind

_REPLY_STEP = "reply"
_LISTED = 20
_SLACK = 0.02  # Of the screen's short side, for what is measured in a small picture.


class DeriveInput(Input):
    idempotency_key: IdempotencyKey = Field(description="The plan. It has the same name in the new project.")
    path: ProjectPath = Field(description="The new project, which must not exist yet.")
    scenes: list[PlanId] | None = Field(
        default=None, min_length=1, max_length=MAX_SCENES, description="Scene ids, in order. By default all."
    )
    width: int = Field(default=1080, ge=16, le=7680, description="Pixels.")
    height: int = Field(default=1920, ge=16, le=4320, description="Pixels.")


async def derive(session: Session, request: DeriveInput) -> Json:
    job, path = session.job, request.path
    if _REPLY_STEP in job.steps and await asyncio.to_thread(path.exists):  # Written just before a crash.
        return dict(job.steps[_REPLY_STEP])
    await asyncio.to_thread(check_destination, path, overwrite=False)
    if not isinstance(session.workspace, WritesCopies) and (await session.state()).unsaved is not False:
        raise Ymm4dError(Message("CURRENT_PROJECT_NOT_SAVED", path=session.pin.path or Message("projects.the_open")))
    snapshot = await session.snapshot()
    revision = PlanRequest(idempotency_key=request.idempotency_key, patch=Patch(), on_conflict="overwrite")
    wanted = await resolve(session, snapshot, revision)
    chosen = _chosen(wanted, request.scenes)
    source = await evaluate(session, snapshot, wanted, revision)
    video = replace(snapshot.video, width=request.width, height=request.height)
    plan = await _derived_plan(session, wanted.plan, source, chosen, video)

    as_json, hashed = await asyncio.to_thread(hashed_json, plan)
    own = replace(snapshot, video=video, items=list(source.binding.items.values()))
    derived = await evaluate(session, own, replace(wanted, plan=plan, json=as_json, hash=hashed), revision)
    derived.refuse_if_wrong(only_if_certain=True)
    derived = await with_real_voices(session, derived)
    if derived.failure:
        raise derived.failure[1]
    derived.refuse_if_wrong()
    result = replace(own, items=[step.item for step in derived.revision.steps if step.scene_id])
    issues = [*derived.all_issues(), *_left_out(source, chosen), *await asyncio.to_thread(_cut_off, derived, result)]
    reply = {
        "path": str(path),
        "total_frames": result.end,
        "voices_made": len(derived.unvoiced),
        "warnings": [issue.as_json() for issue in issues],
    }
    await _write(session, path, derived, result, reply)
    return reply


def _chosen(wanted: WantedPlan, named: Sequence[str] | None) -> list[str]:
    if wanted.stored and wanted.stored.adopted:
        raise Ymm4dError(Message("INVALID_ARGUMENT.derive_from_adopted", key=wanted.key))
    known = [scene.id for scene in wanted.plan.scenes]
    if unknown := [name for name in named or () if name not in known]:
        raise Ymm4dError(Message("ITEM_NOT_FOUND.plan_scene", id=unknown[0]), available=known)
    return list(dict.fromkeys(named or known))


async def _derived_plan(session: Session, plan: Plan, source: Evaluation, chosen: list[str], video: VideoInfo) -> Plan:
    theme = (await theme_of(session, plan.theme, source.wanted.stored, video)).theme
    design, snapshot = theme.design_for(video), source.snapshot
    placed = {
        item.id: (item, found) for item in source.wanted.plan.items() if (found := source.binding.items.get(item.slot))
    }

    def look_elsewhere(name: str) -> Json | None:
        has_one = name in placed and session.pin.path
        return {"project": session.pin.path, "item_id": placed[name][1].id} if has_one else None

    def work_out() -> Plan:
        cut = excerpt(plan, chosen, source.revision.timing, look_elsewhere)
        kept = [placed[item["id"]] for scene in cut["scenes"] for item in scene["items"] if item["id"] in placed]
        drawn = (found for planned, found in kept if not planned.is_line)
        bounds = footprints(snapshot, dict(source.materials.cast.characters), drawn)
        seen = {planned.id: Seen(planned, found, bounds.get(found.id)) for planned, found in kept}
        figure = regions_of(video, design.places)["figure"]
        places_subtitles = "dialogue" in design.styles or bool(design.speakers)
        if (video.width, video.height) != (snapshot.video.width, snapshot.video.height):
            cut = Reframer(snapshot.video, video, seen, figure, places_subtitles).reframed(cut)
        return parse(Plan, cut)

    return await asyncio.to_thread(work_out)


def _left_out(source: Evaluation, chosen: Collection[str]) -> list[Issue]:
    spans = [source.revision.timing.scenes[name] for name in chosen]
    outside = source.binding.outsiders()
    left = [item.id for item in outside if any(item.frame < end and item.end > start for start, end in spans)]
    return [Issue.warning(Message("NOT_DERIVED", count=len(left)), item_ids=left[:_LISTED])] if left else []


def _cut_off(derived: Evaluation, result: Snapshot) -> list[Issue]:
    """Names the plan's own pictures and texts that reach beyond the screen, backdrops apart."""
    video, steps = result.video, {step.id: step.item for step in derived.revision.steps if step.scene_id}
    own = (item for item in derived.wanted.plan.items() if item.id in steps and not is_generated(item.id))
    # Lines are fitted to their place, and the screen's edge may cut a 立ち絵.
    items = {
        each.id: steps[each.id]
        for each in own
        if each.item_type not in (Kind.VOICE, Kind.TACHIE) and each.fit != "cover"
    }
    bounds = footprints(result, dict(derived.materials.cast.characters), items.values())
    slack = _SLACK * min(video.width, video.height)
    limits = [video.width / 2 + slack, video.height / 2 + slack] * 2
    cut = [
        name
        for name, item in items.items()
        if any(abs(edge) > limit for edge, limit in zip(bounds.get(item.id, ()), limits, strict=False))
    ]
    return [Issue.warning(Message("CUT_OFF", count=len(cut)), ids=cut[:_LISTED])] if cut else []


async def _write(session: Session, path: Path, derived: Evaluation, result: Snapshot, reply: Json) -> None:
    """Writes the plan beside the new project, and then the project."""
    app, job, workspace = session.app, session.job, session.workspace
    # With an id of its own, it is not taken for a copy that should have the source's plans and markers.
    new_id = session.pin.timeline_id and str(uuid.uuid5(uuid.NAMESPACE_OID, job.id))
    with tempfile.TemporaryDirectory(prefix="ymm4d-derive-", ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "source.ymmp")
        if isinstance(workspace, WritesCopies):
            await workspace.write_copy(copy)
        else:
            await asyncio.to_thread(shutil.copyfile, session.pin.path or "", copy)
        content = await asyncio.to_thread(variant_of, copy, path, result, new_id, app.cache)
    pin, first = (
        Pin(session.pin.editor, str(path), new_id),
        replace(derived, wanted=replace(derived.wanted, history=None)),
    )
    steps = [step for step in derived.revision.steps if step.change]
    for (kind, key), value in (await asyncio.to_thread(documents_of, session, first, steps, at_once=True)).items():
        await app.documents.put(pin.project_key, kind, key, value)
    await write_plans(app.documents, path, [pin])
    await asyncio.to_thread(pass_on, Path(session.pin.path or ""), path)
    await write_carried(app.home, app.config, app.documents, workspace, [session.pin], path)
    await job.record(_REPLY_STEP, reply)

    def write() -> None:
        with written_aside(path, name=job.id) as aside:
            aside.write_bytes(content)
            check_destination(path, overwrite=False)

    await asyncio.to_thread(write)
