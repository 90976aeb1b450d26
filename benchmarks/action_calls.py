"""A call of every action that can be made again and again in a project that is already full.

They are the contract table's rows, but for those that would leave the project or render all of it.
"""

import inspect
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.workloads import FIRST_FRAME, FIRST_LAYER
from tests.contract import rows_export, rows_items, rows_ymm4
from tests.contract.table import Row, World
from tests.contract.test_table import ROWS
from tests.support.calls import as_tool_call
from tests.support.markers import add, plan
from ymm4d.actions.catalogue import modules_by_action
from ymm4d.timeline.items import Json

THREE_SECONDS = {"start_frame": FIRST_FRAME, "end_frame": FIRST_FRAME + 90}
CONFIG = """
[characters]
"ゆっくり霊夢" = {expressions = {"笑顔" = {Eye = 'C:\\目\\01.png'}}}
"""
OWN_LAYERS = list(range(FIRST_LAYER))


@dataclass
class Stage(World):
    path: Path

    @property
    def project(self) -> Path:
        return self.path


def once_saved(arguments):
    async def prepared(w):
        await w.call("control/save")
        return arguments(w)

    return prepared


async def a_cut_reply(w):
    item_id = await w.add(text="長" * 10_000)
    cut = w.daemon.client.call(*as_tool_call("get_info/items", item_id=item_id))["truncated"]
    return {"reply_id": cut["reply_id"], "field": cut["fields"][0]["field"]}


async def a_marker(w):
    revision = (await w.call("marker_inspect"))["revision"]
    return {"plan": plan(revision, add(f"m{revision}", 1))}


async def a_character(w):
    """In YMM4 it can only name faces, so a project from the file editor first brings a character with a 立ち絵."""
    if not w.stand_in:
        return {"name": "あおい", "tachie": {"path": w.tachie}}
    name, path = f"あおい{w.folder.parent.name}", w.folder / "cast.ymmp"
    await w.call("control/new", path=path, editor="file")
    await w.call("set_character", name=name, tachie={"path": w.tachie})
    await w.call("add_item/tachie", character=name, length=30)
    await w.call("control/save")
    await w.call("control/close")
    for project in (path, w.project):
        await w.call("control/open", path=project, editor="ymm4", force=True)
    return {"name": name, "tachie": {"expressions": {"笑顔": {"目": "01.png"}}}}


_OWN_ARGUMENTS = {
    "set_character": a_character,
    "analysis": {"source": "preview", **THREE_SECONDS},
    "control/export": rows_export.with_a_line("a.mp4", **THREE_SECONDS),
    "control/publish": rows_export.with_a_line("a.mp4"),
    "visual_qa": THREE_SECONDS,
    "preview/seek_capture": {"frame": FIRST_FRAME},
    "edit_item/resolve_overlaps": rows_items.with_two_items(gap=20, layers=[0]),
    "edit_item/effect": rows_items.on(effect="GaussianBlur"),
    "marker_diff": a_marker,
    "marker_apply": a_marker,
    "control/prune_jobs": {"older_than_days": 1000},
    "edit_item/duration": {"frames": 1_000_000},
    "get_info/more": a_cut_reply,
    "set_expression": rows_items.on("face", expression="笑顔", dry_run=False),
    "control/recover": {},
    "control/save": rows_ymm4.after(),
    "control/selftest": once_saved(lambda w: {}),
    "control/open": lambda w: {"path": w.project, "force": True},
    "control/new": lambda w: {"path": w.folder / "new.ymmp", "force": True},
    "create_from_template": once_saved(lambda w: {"template_path": w.project, "path": w.folder / "new.ymmp"}),
    "advanced/get": {"path": "IsSaved"},
    "advanced/set": rows_ymm4.after(target="Project", path="Timeline.CurrentFrame", value=0),
}
# These leave the project, so they come last.
LEAVING = ("control/save_as", "create_from_template", "control/new", "control/close", "derive_project")
NOT_IN_YMM4 = ("control/close",)  # It always has a project open.


def rows_for(editor: str) -> list[Row]:
    """One for each action that this editor has."""
    succeeding = [row for row in reversed(ROWS) if not row.code]
    first = {row.action: row for row in succeeding if row.editor in ("file", editor)}
    if editor == "ymm4":
        first = {name: row for name, row in first.items() if name not in NOT_IN_YMM4}
    if lacking := modules_by_action().keys() - {row.action for row in succeeding}:
        raise SystemExit(f"tests/contract/ has no row that succeeds for {', '.join(sorted(lacking))}.")
    rows = [replace(row, arguments=_OWN_ARGUMENTS.get(name, row.arguments)) for name, row in sorted(first.items())]
    # validate comes first, so that it is timed on frames that neither qa_gate nor marker_import has looked at.
    return sorted(rows, key=lambda row: (row.action in LEAVING, row.action == "adopt_plan", row.action != "validate"))


async def arguments_of(row: Row, stage: Stage) -> Json:
    arguments = row.arguments(stage) if callable(row.arguments) else row.arguments
    return await arguments if inspect.isawaitable(arguments) else arguments
