"""The one catalogue of actions.

An action is a decorated async function in a module of this package. Its `request` annotation is its input
model and its docstring its description, whose first line goes into the tool's schema. It returns the reply
without `success`; pictures go in `images`, as `{path, label}` rows that the shim attaches.

Names: "get_info/items" and "add_script" belong to ymm4_interact; "preview/x" and "advanced/x" to those tools;
"analysis" and "marker_inspect" are tools of their own. `python -m ymm4d.actions.schemas` regenerates the schemas.
"""

from __future__ import annotations

import asyncio
import importlib
import inspect
import typing
from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypedDict, TypeVar, Unpack

import orjson

from ymm4d.calls.inputs import EditInput, Input, parse
from ymm4d.errors import Ymm4dError
from ymm4d.jobs.context import JobContext
from ymm4d.jobs.job import Job
from ymm4d.messages import Message
from ymm4d.projects.app import App
from ymm4d.projects.session import Proposal, Session
from ymm4d.spelling import closest_safely, nearest, suggestion
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import Snapshot

GENERATED = Path(__file__).parent.parent / "generated"
_PARSE_ON_LOOP_BYTES = 20_000
INTERACT = "ymm4_interact"
TOOL_OF_GROUP = {
    "preview": "ymm4_preview",
    "advanced": "ymm4_advanced",
    "analysis": "ymm4_analyze_video",
    "marker_inspect": "timeline_marker_inspect",
}
# The last parts of the names of actions that take something away.
_DESTRUCTIVE = frozenset(
    {"cancel_job", "close", "delete", "prune_jobs", "recover", "remove_effect", "revert", "rollback", "trim", "undo"}
    | {"command", "invoke", "set"}
)

# Called with the app, the request and the calling client's own environment, before anything is stored or read.
Admit = Callable[[App, Any, Mapping[str, str]], Awaitable[None]]


class Options(TypedDict, total=False):
    admit: Admit  # Refuses a call early, by raising.
    # Arguments that follow from the calling client's environment. They are stored with the job, which outlives it.
    implied: Callable[[Any, Mapping[str, str]], Json]
    waits: bool  # False: the call returns its job at once.
    joins: bool  # An equal request joins its project's newest unfinished job.
    keyed: bool  # False: `idempotency_key` means something else to this action.
    urgent: bool  # Not held up by a waiting job. An urgent `@job` is not held up by running ones either.
    switches: bool  # Changes what is open or selected: runs in the editor's lane, and never waits for the editor.
    brief: bool  # Changes nothing and is soon done, so it may run beside an export that YMM4 renders.
    stands: Callable[[Session, Any], Awaitable[bool]]  # Whether a completed job still answers a repeat of its key.
    pinned: Callable[[Any], bool]  # Whether this request of a `@job` needs the editor; see `Session.of`.
    enters: bool  # False: a `@project_job` is called without first checking that its project is open and whole.
    clean_up: Callable[[App, Job, Any], Awaitable[None]]  # After failure or cancel, even of a job that was waiting.


@dataclass(frozen=True)
class Action:
    name: str
    mode: Literal["read", "job", "project_job", "edit"]
    handler: Callable[..., Awaitable[Any]]
    input: type[Input]
    options: Options = field(default_factory=lambda: Options())

    @property
    def description(self) -> str:
        return inspect.getdoc(self.handler) or ""

    @property
    def tool(self) -> str:
        return TOOL_OF_GROUP.get(self.name.partition("/")[0], INTERACT)

    @property
    def job_kind(self) -> str:
        return self.name.removeprefix("control/").removeprefix("preview/").removeprefix("get_info/")


ACTIONS: dict[str, Action] = {}

ReadHandler = TypeVar("ReadHandler", bound=Callable[[App, Any], Awaitable[Json]])
JobHandler = TypeVar("JobHandler", bound=Callable[[App, JobContext, Any], Awaitable[Json]])
ProjectHandler = TypeVar("ProjectHandler", bound=Callable[[Session, Any], Awaitable[Json]])
EditHandler = TypeVar("EditHandler", bound=Callable[[Session, Snapshot, Any], Awaitable[Proposal]])


def read(name: str, **options: Unpack[Options]) -> Callable[[ReadHandler], ReadHandler]:
    """`handler(app, request)`: answered at once, whatever runs."""
    return _registrar(name, "read", options)


def job(name: str, **options: Unpack[Options]) -> Callable[[JobHandler], JobHandler]:
    """`handler(app, job, request)`: a stored job that runs beside the editor's. `timeout_seconds` limits a run."""
    return _registrar(name, "job", options)


def project_job(name: str, **options: Unpack[Options]) -> Callable[[ProjectHandler], ProjectHandler]:
    """`handler(session, request)`: a stored job pinned to the call's project, run in its editor's lane.

    If the request has `dry_run` set, the handler runs at once on a `DryRun` session instead.
    """
    return _registrar(name, "project_job", options)


def edit(name: str, **options: Unpack[Options]) -> Callable[[EditHandler], EditHandler]:
    """`handler(session, snapshot, request)`: proposes one change set, which a project job commits."""
    return _registrar(name, "edit", options)


def _registrar(name: str, mode: Any, options: Options) -> Callable[[Any], Any]:
    def register(handler: Any) -> Any:
        assert name not in ACTIONS, f"{name} is defined twice"
        model = typing.get_type_hints(handler)["request"]
        if mode in ("read", "job") and issubclass(model, EditInput):
            raise TypeError(f"{name} would act in spite of EditInput's dry_run. Derive its request from Input.")
        ACTIONS[name] = Action(name, mode, handler, model, options)
        return handler

    return register


@cache
def modules_by_action() -> dict[str, str]:
    modules: dict[str, str] = orjson.loads((GENERATED / "modules.json").read_bytes())
    return modules


async def find(name: str) -> Action:
    """Loads the action's module on first use, so that an idle daemon holds no media library."""
    if name not in ACTIONS:
        known = modules_by_action()
        if name not in known:
            raise Ymm4dError(
                Message("INVALID_ARGUMENT.no_such_action", name=name[:80], suggestion=_suggested(name, known))
            )
        await asyncio.to_thread(importlib.import_module, known[name])
    return ACTIONS[name]


def _suggested(name: str, known: Collection[str]) -> Message | None:
    """What the same tool has that an unknown action may have meant. Who asks for information is offered no edit."""
    group, _, last = name.rpartition("/")
    if parts := [each.partition("/")[2] for each in known if each.startswith(f"{name}/")]:
        return Message("calls.choose_sub_action", names=parts)
    siblings = {each.rpartition("/")[2]: each for each in known if each.rpartition("/")[0] == group}
    elsewhere = [
        each
        for each in known
        if each.rpartition("/")[2] == last
        and not {each.partition("/")[0], group} & TOOL_OF_GROUP.keys()
        and (group != "get_info" or each == "validate")
    ]
    return suggestion(elsewhere or [siblings[each] for each in closest_safely(last, siblings, _DESTRUCTIVE)])


async def parse_request(action: Action, arguments: Mapping[str, Any]) -> Input:
    """The arguments as the action's input model. Large ones are parsed in a thread."""
    try:
        small = len(orjson.dumps(arguments)) < _PARSE_ON_LOOP_BYTES
    except orjson.JSONEncodeError:
        small = True  # `parse` says what is wrong.
    return parse(action.input, arguments) if small else await asyncio.to_thread(parse, action.input, arguments)


def address(tool: str, arguments: Mapping[str, Any]) -> tuple[str, Json]:
    """The name of the action that a tool call means, and its own arguments."""
    group = next((group for group, each in TOOL_OF_GROUP.items() if each == tool), None)
    if group is None and tool != INTERACT:
        raise Ymm4dError(
            Message(
                "INVALID_ARGUMENT.no_such_tool",
                name=tool[:80],
                suggestion=nearest(tool, [INTERACT, *TOOL_OF_GROUP.values()]),
            )
        )
    own = dict(arguments)
    parts = [group, own.pop("action", None), own.pop("sub_action", None)]
    name = "/".join(str(part) for part in parts if part)
    if group is None and name.partition("/")[0] in TOOL_OF_GROUP:
        right = tool_call(name[:80])
        given = orjson.dumps(right["arguments"]).decode()
        raise Ymm4dError(Message("INVALID_ARGUMENT.of_another_tool", name=name[:80], tool=right["tool"], given=given))
    if not name:
        raise Ymm4dError(Message("INVALID_ARGUMENT.no_action_given", tool=INTERACT))
    return name, own


def tool_call(name: str, **arguments: Any) -> Json:
    """The inverse of `address`: `{tool, arguments}`, for replies that suggest a next call."""
    group, _, rest = name.partition("/")
    if group in TOOL_OF_GROUP:
        return {"tool": TOOL_OF_GROUP[group], "arguments": {**({"action": rest} if rest else {}), **arguments}}
    return {"tool": INTERACT, "arguments": {"action": group, **({"sub_action": rest} if rest else {}), **arguments}}
