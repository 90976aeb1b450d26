"""What is a change of scene, and what only looks like one."""

import numpy as np
import pytest
from PIL import Image

from tests.support.media import write_video

FPS, SIZE = 20, (192, 108)


def scenery(seed):
    """A wide place with detail at several scales. All have the same colours, as one level of a game does."""
    random = np.random.default_rng(seed)
    layers = (random.integers(0, 256, (rows, rows * 6), np.uint8) for rows in (4, 12, 36))
    grey = sum(np.asarray(Image.fromarray(each).resize((648, 108), Image.Resampling.BICUBIC), float) for each in layers)
    return grey[..., None] / 3 * (0.9, 0.8, 0.6)


HERE, THERE = scenery(1), scenery(2)


def view(place, left):
    return place[:, left : left + SIZE[0]]


async def found(call, path, seconds, picture, *kinds):
    write_video(path, seconds, fps=FPS, size=SIZE, picture=lambda number: picture(number).astype(np.uint8))
    reply = await call("analysis", source="file", video_path=path)
    return [(each["kind"], each["time_sec"], each["end_sec"]) for each in reply["events"] if each["kind"] in kinds]


@pytest.mark.parametrize("bars", [0, 36], ids=["whole", "between bars"])
async def test_a_jump_in_a_fast_turn_is_a_cut_and_a_lasting_tint_is_none(call, tmp_path, bars):
    def picture(number):
        shown = view(HERE, 4 * number + 130 * (number >= 55)).copy()
        if 15 <= number < 40:
            shown = 0.5 * shown + (120, 0, 0)
        shown[:, :bars] = shown[:, SIZE[0] - bars :] = 0
        return shown

    assert await found(call, tmp_path / "a.mp4", 4, picture, "cut", "dissolve") == [("cut", 2.75, 2.75)]


@pytest.mark.parametrize("dimness", [1, 3])
async def test_a_light_that_goes_out_over_half_of_the_view_is_no_cut(call, tmp_path, dimness):
    def picture(number):
        shown = view(HERE, 4 * number + 130 * (number >= 55)) / dimness
        if 15 <= number < 40:
            shown[:, :110] = 0
        return shown

    assert await found(call, tmp_path / "a.mp4", 4, picture, "cut") == [("cut", 2.75, 2.75)]


@pytest.mark.parametrize("stalls", [False, True])
async def test_a_leap_in_a_slow_scroll_is_a_cut_unless_the_game_had_stalled(call, tmp_path, stalls):
    def picture(number):
        shown = view(HERE, 0).copy()
        time = number if stalls or number < 40 else number + 7
        shown[50:] = view(THERE, 33 if stalls and 33 <= number < 40 else time)[50:]
        return shown

    assert await found(call, tmp_path / "a.mp4", 4, picture, "cut") == ([] if stalls else [("cut", 2, 2)])


async def test_a_dissolve_is_one_event_also_where_two_slices_meet(call, tmp_path, monkeypatch):
    monkeypatch.setattr("ymm4d.analysis.local.picture_slices", lambda *_: [(0, 0, 2.5), (1.5, 2.5, 5)])

    def picture(number):
        share = np.clip(number / FPS - 2, 0, 1)
        return (1 - share) * view(0.5 * HERE, number // 2) + share * view(THERE, 0)[..., ::-1]

    [(kind, *span)] = await found(call, tmp_path / "a.mp4", 5, picture, "cut", "dissolve")
    assert (kind, span) == ("dissolve", pytest.approx([2, 3], abs=0.25))


@pytest.mark.parametrize(
    ("place", "level", "is_black"),
    [(np.s_[80:90, 60:130], 60, True), (np.s_[4:16, 160:188], 255, True), (np.s_[48:58, 60:130], 255, False)],
    ids=["dim watermark", "corner logo", "title"],
)
async def test_a_fade_is_black_under_a_watermark_but_not_under_a_title(call, tmp_path, place, level, is_black):
    def picture(number):
        shown = view(HERE if number < 40 else THERE, 0) * np.clip(abs(number - 40) / 10 - 1, 0, 1)
        shown[place] = level
        return shown

    events = await found(call, tmp_path / "a.mp4", 4, picture, "cut", "black")
    assert events == [("black", pytest.approx(1.5, abs=0.06), pytest.approx(2.55, abs=0.06))] * is_black


async def test_an_animated_webp_is_analysed(call, tmp_path):
    first, second = (Image.fromarray(view(place, 0).astype(np.uint8)) for place in (HERE, THERE))
    first.save(path := tmp_path / "a.webp", save_all=True, append_images=[second], duration=[2500, 3000])
    reply = await call("analysis", source="file", video_path=path)
    assert [each["time_sec"] for each in reply["events"] if each["kind"] == "cut"] == [2.5]
    assert (reply["counts"]["still"], reply["notes"], len(reply["images"])) == (2, [], 1)
