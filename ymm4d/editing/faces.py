"""Giving faces and voices a named expression."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from ymm4d.editors.file.moved_art import faces_for
from ymm4d.editors.file.remembered import Remembered, read_remembered
from ymm4d.editors.port import Workspace
from ymm4d.projects.app import App
from ymm4d.projects.carried import from_other_homes
from ymm4d.render.tachie.presets import presets_of
from ymm4d.timeline.items import Json
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import json_by_name
from ymm4d.timeline.views.expressions import Expressions, Face
from ymm4d.timeline.views.tachie import Tachie


async def named_expressions(app: App, editor: Workspace, snapshot: Snapshot) -> Expressions:
    """The faces that set_character, the config, the timeline's face items and a 立ち絵's own files give names to.

    Its methods block, since they may read those files.
    """
    characters = json_by_name(await editor.characters())

    @cache
    def presets(name: str) -> dict[str, Json]:
        tachie = Tachie(characters.get(name, {}))
        return {label: pose.as_face() for label, pose in presets_of(tachie.kind, tachie.source).items()}

    return Expressions(await given_faces(app, editor, characters), snapshot, characters, presets)


async def given_faces(app: App, editor: Workspace, characters: Mapping[str, Json]) -> dict[str, dict[str, Face]]:
    """Those of the config and of set_character, by character and name. This home's win over those of others."""
    others = await from_other_homes(app.home, editor)

    def gather() -> dict[str, dict[str, Face]]:
        given: dict[str, dict[str, Face]] = defaultdict(dict)
        records, art = read_remembered(app.home), {name: Tachie(each).source for name, each in characters.items()}
        for name, carried in (each for other in others for each in other.characters.items()):
            faces, dropped = (
                faces_for(carried.faces, carried.art, art.get(name)),
                records.get(name, Remembered()).dropped,
            )
            given[name].update({label: face for label, face in faces.items() if label not in dropped})
        for name, settings in app.config.characters.items():
            given[name].update(settings.expressions)
        for name, record in records.items():
            given[name].update(record.faces_of(art.get(name)))
        return dict(given)

    return await asyncio.to_thread(gather)
