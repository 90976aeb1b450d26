"""Adding a script's lines to the timeline: read, make, place, and report."""

import asyncio
from collections.abc import Sequence

from ymm4d.editing.speakers import read_cast
from ymm4d.editing.targets import require_hash, unused_tag
from ymm4d.errors import Ymm4dError
from ymm4d.messages import Message
from ymm4d.projects.session import Proposal, Session
from ymm4d.scripts.cues import ReadScript, read_cues, unknown_names_error
from ymm4d.scripts.layout import Cue, lay_out_script
from ymm4d.scripts.making import Made, make_items
from ymm4d.scripts.request import ScriptInput
from ymm4d.timeline.cast import Cast
from ymm4d.timeline.changes import Change
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot


async def add_lines(session: Session, request: ScriptInput) -> Json:
    """Adds the lines as one undo step. If a voice fails, those before it are added, and then this raises."""
    video, cast = (await session.snapshot()).video, await read_cast(session.workspace, session.app)

    async def read() -> ReadScript:
        await asyncio.to_thread(require_hash, await session.snapshot(), request.expected_snapshot_hash)
        return await asyncio.to_thread(read_cues, request, cast, video.fps)

    # A resumed job goes on with the file as it was.
    script = await (read() if session.dry_run else session.job.step("script", read))
    cues = [Cue(*row) for row in script["cues"]]
    unknown = cast.unknown(cue.character for cue in cues if cue.character)
    if unknown and not (session.dry_run and request.check_characters):
        raise unknown_names_error(cast, unknown, cues, script["numbers"])
    fps = request.fps or (video.fps if request.use_project_fps or request.script_path else 30)
    made, failure = await make_items(session, cues, cast, video, pace=request.chars_per_sec, fps=fps)
    reply = await _place(session, request, cues, made, cast) if made else {"added": 0, "details": []}
    if failure:
        raise _stopped(failure, len(made), script["numbers"], reply)
    if request.check_characters:
        check = {"passed": not unknown, "unknown": unknown, "available": list(cast.characters)}
        reply |= {"passed": not unknown, "character_check": check}
    return {**reply, **script["notes"], "fps_used": fps if session.dry_run else video.fps}


async def _place(session: Session, request: ScriptInput, cues: Sequence[Cue], made: Sequence[Made], cast: Cast) -> Json:
    usual_layers = {name: cast.layer(name) for name in cast.characters} if request.script_path else {}

    def propose(snapshot: Snapshot) -> Proposal:
        require_hash(snapshot, request.expected_snapshot_hash)
        layout = lay_out_script(
            cues,
            [each.item for each in made],
            snapshot,
            start=request.start_frame,
            gap=request.gap,
            append=request.append_after_existing,
            usual_layers=usual_layers,
        )
        changes = [Change(None, item.tagged(unused_tag(session, snapshot, at))) for at, item in enumerate(layout.items)]
        result = {"start_frame_used": layout.start, "total_frames": layout.next_start}
        before = {"snapshot_hash": snapshot.hash} if session.dry_run else {}
        return Proposal(changes, result | before, verify_code="VOICE_PLACEMENT_UNVERIFIED")

    committed = await session.edit("script", lambda snapshot: asyncio.to_thread(propose, snapshot))
    items, now = [change.item for change in committed.changes], await session.snapshot()
    if gone := [index for index, item in enumerate(items) if item.id not in now.by_id]:
        message = Message("SCRIPT_VERIFY_FAILED", count=len(gone))
        raise Ymm4dError(message, failed_line=gone[0], rolled_back=False, verified=False)
    details = await asyncio.to_thread(_details, items, cues, made, session.dry_run)
    outcome = {"added": 0, "estimated": True} if session.dry_run else {"added": len(items), "verified": True}
    return {**outcome, **committed.result, "details": details}


def _details(items: Sequence[Item], cues: Sequence[Cue], made: Sequence[Made], dry_run: bool) -> list[Json]:
    return [
        {
            "line_index": index,
            **({} if dry_run else {"item_id": item.id, "revision": item.revision}),
            **{"character": item.character, "text": item.text},
            **({"mood": cues[index].mood} if cues[index].mood else {}),
            **{"frame": item.frame, "layer": item.layer, "length": item.length, "length_source": source},
        }
        for index, (item, (_, source)) in enumerate(zip(items, made, strict=True))
    ]


def _stopped(cause: Ymm4dError, index: int, numbers: Sequence[int], placed: Json) -> Ymm4dError:
    """The error of a script of which only the lines before `index` were added."""
    where = Message("scripts.line_of_file", number=numbers[index]) if numbers else f"lines[{index}]"
    return Ymm4dError(
        Message("SCRIPT_PARTIAL_FAILURE", where=where, cause=cause.wording, count=index),
        code=cause.code if cause.code == "VOICE_LENGTH_UNKNOWN" else None,
        **placed,
        cause=cause.code,
        failed_line=index,
        rolled_back=False,
    )
