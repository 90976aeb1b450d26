"""What is running, and what is open."""

import time

from ymm4d import __version__
from ymm4d.actions.catalogue import read
from ymm4d.calls.inputs import NoInput, PagedInput
from ymm4d.calls.replies import page, timestamp
from ymm4d.editing.faces import given_faces
from ymm4d.editors.port import Character, Editor
from ymm4d.editors.ymm4.protocol import advanced_allowed
from ymm4d.jobs.job import Status
from ymm4d.projects.app import App, caller_environment
from ymm4d.projects.describing import describe_project, lost_edits
from ymm4d.projects.overwritten import overwritten_edits
from ymm4d.timeline.items import Json
from ymm4d.timeline.views import CharacterProfile, Kind, json_by_name
from ymm4d.timeline.views.tachie import Tachie

API_SCHEMA_VERSION = 1


@read("get_info/status")
async def status(app: App, request: NoInput) -> Json:
    """Whether the editor answers, the open projects, unfinished jobs and lost edits.

    `project` is the one that this call means, and null if that is not open. `dropped` names the backup of
    unsaved edits whose file a person replaced with Save As.
    """
    editor, path = await _editor_meant(app), app.target.path
    tracker = await (app.projects.find_open(path) if path else app.projects.tracker())
    state = await tracker.state() if tracker else None
    app.target.pin = state.pin if state else None
    unfinished = [job.status for job in app.jobs.unfinished.values()]
    return {
        "status": "running",
        "version": __version__,
        "port": (await editor.capabilities()).details.get("port"),
        "timestamp": timestamp(time.time()),
        "editor": editor.name,
        "project": state and {name: value for name, value in describe_project(state).items() if name != "editor"},
        "open_projects": [
            {"projectPath": each.pin.path, "editor": each.pin.editor, "hasUnsavedChanges": each.unsaved}
            for each in await app.projects.open_projects(editor)
        ],
        "jobs": {each.value: unfinished.count(each) for each in (Status.QUEUED, Status.RUNNING, Status.INTERRUPTED)},
        "lost_edits": tracker and state and await lost_edits(tracker, state),
        **await overwritten_edits(app.projects.records, state.pin.path if state else path),
    }


async def _editor_meant(app: App) -> Editor:
    return await (app.projects.editor_for(path) if (path := app.target.path) else app.projects.editor())


@read("get_info/capabilities")
async def capabilities(app: App, request: NoInput) -> Json:
    """What this editor can and cannot do."""
    editor = await _editor_meant(app)
    found = await editor.capabilities()
    allowed_here = advanced_allowed(app.config, caller_environment.get({}))
    return {
        "editor": editor.name,
        "api_schema_version": API_SCHEMA_VERSION,
        "plugin_version": found.version,
        "item_types": list(Kind.ADDABLE),
        "features": list(found.features),
        "limitations": list(found.limitations),
        **{key: value for key, value in found.details.items() if key != "members"},  # Too long for a reply.
        "advanced_enabled": found.details.get("plugin_allows_advanced", False) and allowed_here,
    }


@read("get_info/project")
async def project(app: App, request: NoInput) -> Json:
    """The project: path, saved state, fps, size, length and timelines."""
    state, snapshot = await app.project(), await app.snapshot()
    return {
        **describe_project(state),
        "item_count": len(snapshot.items),
        "total_frames": snapshot.end,
        "timelines": [{"timeline_id": each.id, "name": each.name} for each in state.timelines],
    }


@read("get_info/characters")
async def characters(app: App, request: PagedInput) -> Json:
    """The characters that can speak, with their aliases and the faces that were given names.

    get_info/expressions also lists those of a 立ち絵's own presets, and of labelled face items.
    """
    editor = await app.workspace()
    known = await editor.characters()
    given = await given_faces(app, editor, json_by_name(known))

    def show(character: Character) -> Json:
        profile = CharacterProfile.of(character)
        settings = app.config.characters.get(character.name)
        return {
            "name": character.name,
            "layer": character.layer,
            "voice_plugin": profile.engine,
            "voice_name": profile.voice_name,
            "style": profile.parameters.style_id,
            "source": character.source,
            "aliases": settings.aliases if settings else [],
            "has_tachie": Tachie(profile.json).exists,
            "expressions": list(given.get(character.name, ())),
        }

    return page("characters", known, request, show)
