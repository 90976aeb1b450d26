"""Ducking, gestures and expressions."""

from tests.contract.rows_items import on
from tests.contract.table import Row
from tests.support.projects import item, write_items

CANNOT_ARISE = [
    *("BGM_BACKUP_REQUIRED", "BGM_DUCKING_SNAPSHOT_CONFLICT", "BGM_DUCKING_PARTIAL", "BGM_DUCKING_OUTCOME_UNKNOWN"),
    *("TACHIE_BACKUP_REQUIRED", "TACHIE_JUMP_PARTIAL", "TACHIE_JUMP_OUTCOME_UNKNOWN", "EXPRESSION_OUTCOME_UNKNOWN"),
]
CONFIG = """
[characters."ゆっくり霊夢".expressions]
"笑顔" = 'C:\\tachie\\smile.png'
"""


def music_under_a_voice(**arguments):
    async def prepared(w):
        await w.add("voice", frame=10, layer=1)
        return {"bgm_item_id": await w.add("audio", length=300), **arguments}

    return prepared


def animated_by_hand(kind, prop, name="item_id"):
    async def prepared(w):
        item_id = await w.add(kind)
        await w.call("edit_item/keyframe", item_id=item_id, prop=prop, at=20, value=9)
        return {name: item_id}

    return prepared


async def music_with_a_plain_volume(w):
    await w.call("control/open", path=write_items(w.folder / "old.ymmp", [item("AudioItem", 0, 30, Volume=50.0)]))
    return {"bgm_item_id": (await w.call("get_info/items"))["items"][0]["item_id"]}


async def a_face_and_its_picture(w):
    return {"item_id": await w.add("face"), "expression": "a", "expression_map": {"a": w.picture}, "dry_run": False}


def unheeded(prepare):
    async def prepared(w):
        arguments = await prepare(w)
        w.stand_in.ignore_writes("Items", "Value", "Values", "KeyFrames")
        return arguments

    return prepared


def keys(*expected):
    return lambda reply: [(key["at"], key["value"]) for key in reply["keyframes"]][: len(expected)] == list(expected)


ROWS = [
    Row("duck_bgm", music_under_a_voice(), {"dry_run": True, "voice_count": 1, "base_volume": 50, "applied": 0}),
    Row("duck_bgm", music_under_a_voice(dry_run=False), keys((5, 50), (10, 15))),
    Row("duck_bgm", {"bgm_item_id": "none"}, code="BGM_ITEM_NOT_FOUND"),
    Row("duck_bgm", music_under_a_voice(voice_item_ids=["none"]), code="VOICE_ITEM_NOT_FOUND"),
    Row("duck_bgm", music_with_a_plain_volume, code="BGM_VOLUME_UNSUPPORTED"),
    Row("duck_bgm", animated_by_hand("audio", "Volume", "bgm_item_id"), code="BGM_HAS_EXISTING_KEYFRAMES"),
    Row("jump_tachie", on("tachie", at=3, dry_run=False), keys((3, 0), (9, -40), (15, 0))),
    Row("jump_tachie", on("tachie", at=18), code="JUMP_OUTSIDE_ITEM"),
    Row("jump_tachie", on("text"), code="TACHIE_ITEM_NOT_FOUND"),
    Row("jump_tachie", animated_by_hand("tachie", "Y"), code="TACHIE_HAS_EXISTING_Y_KEYFRAMES"),
    Row("shake_tachie", on("tachie", duration_frames=10), keys((0, 0), (2, 30), (5, -30), (7, 30), (10, 0))),
    Row("shake_tachie", animated_by_hand("tachie", "X"), code="TACHIE_HAS_EXISTING_X_KEYFRAMES"),
    Row("get_info/expressions", expect=lambda reply: reply["expressions"]["ゆっくり霊夢"] == ["笑顔"]),
    Row("set_expression", on("face", expression="笑顔"), {"face_path": "C:\\tachie\\smile.png", "dry_run": True}),
    Row("set_expression", a_face_and_its_picture, {"verified": True}),
    Row("set_expression", on("face", expression="怒り"), code="EXPRESSION_UNKNOWN"),
    Row("set_expression", on("text", expression="笑顔"), code="FACE_ITEM_NOT_FOUND"),
    Row("duck_bgm", unheeded(music_under_a_voice(dry_run=False)), code="BGM_DUCKING_VERIFY_FAILED", editor="ymm4"),
    Row("jump_tachie", unheeded(on("tachie", dry_run=False)), code="TACHIE_JUMP_VERIFY_FAILED", editor="ymm4"),
    # The stand-in's 立ち絵 is made of parts, and cannot take a whole picture.
    Row("set_expression", a_face_and_its_picture, code="EXPRESSION_UPDATE_FAILED", editor="ymm4"),
]
