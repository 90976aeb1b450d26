"""Makes a themed episode of a script, as a plan. Adding the script again revises that plan."""

import asyncio
import os
import re
from pathlib import Path
from urllib.parse import unquote

from ymm4d.calls.inputs import parse
from ymm4d.editing.faces import named_expressions
from ymm4d.editing.speakers import read_cast
from ymm4d.episodes.script_plan import ScriptPlan, script_plan
from ymm4d.errors import Ymm4dError
from ymm4d.messages import Message
from ymm4d.plans.model.plan import plan_hash
from ymm4d.plans.workflow.applying import apply_plan, preview_plan
from ymm4d.plans.workflow.reading_themes import theme_of
from ymm4d.plans.workflow.requests import PlanRequest
from ymm4d.plans.workflow.store import read_history
from ymm4d.projects.session import Session
from ymm4d.scripts.cues import ReadScript, read_cues, unknown_names_error
from ymm4d.scripts.layout import Cue
from ymm4d.scripts.request import ScriptInput
from ymm4d.scripts.script import Aside
from ymm4d.timeline.issues import Issue
from ymm4d.timeline.items import Json

PLAN_KEY = "script"

_MADE = "plan-script"  # The hashes of the plans that scripts gave. It is saved beside the project, with the plans.
_HASHES_KEPT = 100
_GAP_SECONDS = 0.2
_FILE_NAME = re.compile(r".+\.[a-z][a-z0-9]{1,3}", re.IGNORECASE)  # Unlike a description, such as 青空.
_NAMED = 10


async def add_episode(session: Session, request: ScriptInput) -> Json:
    snapshot, documents = await session.snapshot(), session.app.documents
    history = await read_history(documents, snapshot, PLAN_KEY)
    stored = await asyncio.to_thread(lambda: history.state.stored) if history else None
    made: list[str] = (await documents.get(session.pin.project_key, _MADE, PLAN_KEY) or {}).get("hashes", [])
    if stored and stored.plan_hash not in made:
        raise Ymm4dError(Message("IDEMPOTENCY_KEY_CONFLICT.script_was_revised", key=PLAN_KEY))
    # The theme comes first, since the script may name the characters that it brings.
    theme = (await theme_of(session, request.theme, stored, snapshot.video, afresh=True)).theme
    cast = await read_cast(session.workspace, session.app)

    async def read() -> ReadScript:
        return await asyncio.to_thread(read_cues, request, cast, snapshot.video.fps)

    script = await (read() if session.dry_run else session.job.step("script", read))
    cues = [Cue(*row) for row in script["cues"]]
    if any(cue.frames or not cue.character for cue in cues):
        raise Ymm4dError(Message("INVALID_ARGUMENT.theme_for_timed_script"))
    if unknown := cast.unknown(cue.character for cue in cues if cue.character):
        raise unknown_names_error(cast, unknown, cues, script["numbers"])
    expressions = await named_expressions(session.app, session.workspace, snapshot)
    faceless: dict[str, None] = {}
    missing: dict[str, None] = {}

    def face_for(cue: Cue) -> str | None:
        face = expressions.for_mood(cue.character, cue.mood) if cue.character and cue.mood else None
        faceless.update({f"{cue.character}（{cue.mood}）": None} if cue.mood and not face else {})
        return face

    def find_file(name: str) -> Path | None:
        path = _beside(request.script_path, name)
        missing.update({name: None} if path is None and _FILE_NAME.fullmatch(name) else {})
        return path

    def planned() -> tuple[ScriptPlan, PlanRequest]:
        found = script_plan(
            cues,
            script["numbers"],
            [Aside(*row) for row in script.get("asides", ())],
            face_for=face_for,
            find_file=find_file,
            styles=list(theme.design_for(snapshot.video).styles),
            gap=request.gap if "gap" in request.model_fields_set else round(_GAP_SECONDS * snapshot.video.fps),
        )
        plan = found.json | {"theme": request.theme, "start_frame": request.start_frame}
        arguments = {"plan": plan if theme.design_for(snapshot.video).end else plan | {"cards": None}}
        arguments |= request.model_dump(include={"expected_snapshot_hash"})
        return found, parse(PlanRequest, {**arguments, "idempotency_key": PLAN_KEY, "revise": stored is not None})

    found, wanted = await asyncio.to_thread(planned)
    if session.dry_run:
        reply = await preview_plan(session, wanted, refuses=True)
    else:
        hashes = [*made, await asyncio.to_thread(lambda: plan_hash(wanted.whole_plan.as_json()))][-_HASHES_KEPT:]
        await documents.put(session.pin.project_key, _MADE, PLAN_KEY, {"version": 1, "hashes": hashes})
        reply = await apply_plan(session, wanted)
    if missing:
        wording = Message("SCRIPT_FILE_MISSING", count=len(missing), names=list(missing)[:_NAMED])
        reply = reply | {"warnings": [*reply["warnings"], Issue.warning(wording).as_json()]}
    return reply | _unused(script["notes"], found) | ({"moods_without_face": list(faceless)} if faceless else {})


def _beside(script: Path | None, name: str) -> Path | None:
    """The file that a note names, in full or from the script's folder. Blocks."""
    paths = (script.parent / each for each in (name, unquote(name)) if script)
    return next((Path(os.path.normpath(path)) for path in paths if Path(path).is_file()), None)


def _unused(notes: Json, found: ScriptPlan) -> Json:
    """What the script has that is neither spoken nor shown."""
    left = notes | {
        "passed_over": [each for each in notes.get("passed_over", ()) if each["line"] not in found.used],
        "skipped_lines": [number for number in notes.get("skipped_lines", ()) if number not in found.used],
    }
    return {name: note for name, note in left.items() if note}
