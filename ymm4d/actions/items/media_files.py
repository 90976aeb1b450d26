"""What is known of media files, on disk and on the timeline."""

import asyncio

from ymm4d.actions.catalogue import read
from ymm4d.calls.inputs import AbsolutePath, Input, PagedInput
from ymm4d.editing.media_files import describe_file, missing_files
from ymm4d.projects.app import App
from ymm4d.timeline.items import Json


class MediaInput(Input):
    path: AbsolutePath


@read("get_info/media")
async def media(app: App, request: MediaInput) -> Json:
    """A file's duration and size.

    A missing file is no error: `exists` is false. `frames` is its length in the open project.
    """
    state = await (await app.workspace()).status()
    return await asyncio.to_thread(describe_file, request.path, state.video.fps if state else None)


@read("get_info/missing_assets")
async def missing_assets(app: App, request: PagedInput) -> Json:
    """Files that items name and that are gone.

    `complete` is false if some could not be checked; those are under `unchecked`. `in_scenes` has the items of nested
    scenes; control/select_timeline reaches them.
    """
    snapshot, tracker = await app.snapshot(), await app.tracker()
    others = [each.id for each in (await app.project()).timelines if each.id != snapshot.pin.timeline_id]
    scenes = [await tracker.snapshot(each) for each in others]
    return await asyncio.to_thread(missing_files, snapshot, scenes, request)
