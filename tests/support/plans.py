"""Short ways to write plans, and to see what they made."""

import numpy as np
from PIL import Image

REIMU, MARISA = "ゆっくり霊夢", "ゆっくり魔理沙"

CLOSING_PAUSE = 12  # The frames after the last line of a themed scene.


def line(name, text="こんにちは", character=REIMU, **fields):
    return {"id": name, "type": "dialogue", "character": character, "text": text, **fields}


def item(name, kind, source=None, **fields):
    return {"id": name, "type": kind, **({"source": str(source)} if source else {}), **fields}


def dialogue(count, first=1):
    numbers = range(first, first + count)
    return [line(f"l{n}", f"これは{n}ばんめ" + "の" * (n % 4), (REIMU, MARISA)[n % 2]) for n in numbers]


def plan(*scenes, **fields):
    """A scene is a list of items, or a whole scene."""
    scenes = [each if isinstance(each, dict) else {"id": f"s{n}", "items": each} for n, each in enumerate(scenes, 1)]
    return {"scenes": scenes, **fields}


async def timeline(call):
    """Every item's JSON by its item id."""
    return {item.id: item.data for item in (await call.service.app.snapshot()).items}


async def placed(call, key="k"):
    """The items of a stored plan that are on the timeline, by the plan's ids."""
    snapshot, found, offset = await call.service.app.snapshot(), {}, 0
    while offset is not None:
        page = await call("get_info/plan", idempotency_key=key, offset=offset)
        found |= {name: snapshot.by_id[row[0]] for name, row in page["placed"].items()}
        offset = page["next_offset"]
    return found


def span(item):
    return item.frame, item.end


def value(item, name):
    return item.data[name]["Values"][0]["Value"]


async def patch(call, key="k", **changes):
    return await call("apply_edit", idempotency_key=key, patch=changes)


async def shown(call, frame):
    """The picture at a frame, as an RGB array."""
    [image] = (await call("preview/seek_capture", frame=frame))["images"]
    return np.asarray(Image.open(image["path"]).convert("RGB")).astype(int)
