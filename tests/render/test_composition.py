"""Shapes, effects, and the ways in which items act on one another."""

import random
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from PIL import Image

from tests.render.test_draft import BLACK, BLUE, RED, extent, near
from tests.support.media import write_picture, write_video
from tests.support.sample_pictures import drawn_whole
from tests.support.scenes import backdrop, box, drawn, made, of_kind, renderer_of, shape, snapshot_of, stacked
from ymm4d.editors.port import ItemSpec
from ymm4d.export.fingerprints import Fingerprints
from ymm4d.render.blending import BLENDS
from ymm4d.render.filters import FILTERS
from ymm4d.render.kept import Kept
from ymm4d.render.sprite import Sprite
from ymm4d.timeline.views import transitions
from ymm4d.timeline.views.brushes import Bitmap, BlendMode, LinearGradient, RadialGradient, Solid
from ymm4d.timeline.views.shapes import SHAPES, Arrow, Circle, Rectangle, Triangle
from ymm4d.timeline.views.video_effects import EFFECTS, filters, motions

WHITE, GREY = (255, 255, 255), (128, 128, 128)
RED_TO_BLUE = ((0, (*RED, 255)), (1, (*BLUE, 255)))
LINEARLY = {"easing_type": "Linear", "effect_time_seconds": 1 / 3}


def transition(how, **fields):
    return transitions.transition_item(box(RED), how).changed(fields)


def group(*effects, **fields):
    return of_kind("GroupItem", box(RED, *effects, **fields))


@pytest.mark.parametrize(
    ("figure", "bounds", "share"),
    [
        (Rectangle(width=100, height=60), (110, 60, 210, 120), 1),
        (Rectangle(size_mode="SizeAspect", size=100, aspect_rate=-40), (110, 60, 210, 120), 1),
        (Rectangle(width=100, height=60, stroke_thickness=10), (110, 60, 210, 120), 1 - 80 * 40 / 6000),
        (Rectangle(width=60, height=60, round=30), (130, 60, 190, 120), np.pi / 4),
        (Circle(width=100, height=60), (110, 60, 210, 120), np.pi / 4),
        (Triangle(width=100, height=100), (117, 40, 203, 115), 0.5),
        (Arrow(width=60, height=60), (134, 60, 186, 165), 0.346),
    ],
)
def test_shapes(figure, bounds, share):
    [picture] = drawn(shape(figure))
    assert extent(picture) == pytest.approx(bounds, abs=2)
    area = (bounds[2] - bounds[0]) * (bounds[3] - bounds[1])
    assert picture[..., 1].sum() / 255 / area == pytest.approx(share, abs=0.03)


def test_brushes(tmp_path):
    tile = str(write_picture(tmp_path / "a.png", size=(8, 8), color=BLUE))
    brushes = LinearGradient(stops=RED_TO_BLUE), RadialGradient(stops=RED_TO_BLUE), Bitmap(file_path=tile)
    linear, radial, tiled = (drawn(shape(Rectangle(width=320, height=180, brush=each)))[0] for each in brushes)
    assert (linear[90, 0], linear[90, 160], linear[90, 319]) == (near(RED), near(np.add(RED, BLUE) / 2), near(BLUE))
    assert (radial[90, 160], radial[90, 20], tiled[3, 3]) == (near(RED), near(BLUE), near(BLUE))


@pytest.mark.parametrize(
    ("effect", "frame", "bounds"),
    [
        (filters.Outline(stroke_thickness=5), 0, (135, 75, 185, 105)),
        (filters.Outline(stroke_thickness=60), 0, (80, 20, 240, 160)),
        (filters.Shadow(x=10, y=6, blur=0, brush=Solid()), 0, (140, 80, 190, 106)),
        (filters.FillBackground(left=10, bottom=4), 0, (130, 80, 180, 104)),
        (filters.FrameLine(thickness=4, top=2), 0, (136, 74, 184, 104)),
        (filters.Crop(left=20, is_centering=False), 0, (160, 80, 180, 100)),
        (filters.Crop(left=20), 0, (150, 80, 170, 100)),
        (filters.Crop(left=50), 0, None),
        (filters.ChromaKey(color=(*WHITE, 255)), 0, None),
        (filters.ChromaKey2(), 0, (140, 80, 180, 100)),
        (filters.Invert(), 0, None),
        (motions.InOutMoveFromOutsideFrame(value="Top", **LINEARLY), 9, (140, 62, 180, 82)),
        (motions.InOutZoom(**LINEARLY), 5, (150, 85, 170, 95)),
        (motions.InOutZoom(is_in_effect=False, is_out_effect=True, **LINEARLY), 25, (150, 85, 170, 95)),
        (motions.InOutRotate(**LINEARLY), 0, (150, 70, 170, 110)),
        (motions.InOutGetUp(**LINEARLY), 5, (140, 86, 180, 100)),
        (motions.InOutGetUp(base="Left", **LINEARLY), 5, (140, 80, 168, 100)),
        (motions.InOutFade(), 0, None),
        (motions.RepeatMove(y=-40, is_centering=False), 15, (140, 40, 180, 60)),
        (motions.RepeatMove(y=-40, span=2), 15, (140, 60, 180, 80)),
        (motions.Jump(jump_height=50, stretch=0, period=1), 15, (140, 30, 180, 50)),
        (motions.Jump(period=0.5, interval=1 / 3, distortion=50), 20, (120, 90, 200, 100)),
    ],
)
def test_where_an_effect_leaves_a_box(effect, frame, bounds):
    [picture] = drawn(box(WHITE, effect), frames=[frame])
    assert extent(picture) == (bounds and pytest.approx(bounds, abs=1))


@pytest.mark.parametrize(
    ("effect", "colour"),
    [
        (filters.Monocolorization(), (88, 88, 88)),
        (filters.Invert(), (55, 195, 215)),
        (filters.ColorCorrection(brightness=50), (100, 30, 20)),
        (filters.ColorCorrection(hue_rotation=120), (40, 200, 60)),
        (filters.Gradient(stops=RED_TO_BLUE, size=10, y=-30), BLUE),
        (filters.GaussianBlur(blur=2), RED),
        (motions.Opacity(opacity=50), (100, 30, 20)),
    ],
)
def test_the_colour_that_an_effect_gives(effect, colour):
    assert drawn(box(RED, effect))[0][90, 160] == near(colour)


def test_effects_run_in_order_and_grow_with_the_zoom():
    outlines = [filters.Outline(stroke_thickness=4, stroke_brush=Solid(color=(*each, 255))) for each in (BLUE, WHITE)]
    [picture] = drawn(box(RED, *outlines, Zoom=200))
    assert [picture[90, x] for x in (190, 204, 212, 220)] == [near(RED), near(BLUE), near(WHITE), near(BLACK)]


def test_a_zooming_backdrop_looks_like_a_steady_one():
    figure = Rectangle(width=320, height=180, brush=RadialGradient(stops=RED_TO_BLUE))
    zooming, steady = (drawn(shape(figure, Zoom=zoom), frames=[15], size=(213, 121))[0] for zoom in ((100, 200), 150))
    assert np.abs(zooming - steady).mean() < 1.5


def test_round_corners_and_a_wipe(tmp_path):
    [rounded] = drawn(box(WHITE, filters.RoundCorner(radius=12), size=(100, 60)))
    assert (rounded[60, 110], rounded[61, 160]) == (near(BLACK), near(WHITE))
    Image.linear_gradient("L").save(tmp_path / "rule.png")
    wipe = filters.InOutTransition(file=str(tmp_path / "rule.png"), keep_aspect=False)
    assert extent(drawn(backdrop(WHITE, wipe), frames=[15])[0]) == pytest.approx((0, 0, 320, 90), abs=3)


def test_each_letter_enters_on_its_own_clock():
    text = made(
        ItemSpec("TextItem", "国国"), motions.InOutFade(**LINEARLY), IsDevidedPerCharacter=True, DisplayInterval=500.0
    )
    [picture] = drawn(text, frames=[20])
    assert (picture[:, :160].max(), picture[:, 160:].max()) == pytest.approx((255, 128), abs=4)


@pytest.mark.parametrize(
    ("mode", "colour"),
    [
        ("Add", (255, 188, 168)),
        ("Multiply", (100, 30, 20)),
        ("Screen", (228, 158, 148)),
        ("Difference", (72, 68, 88)),
        ("Darker", (128, 60, 40)),
        ("Luminosity", (100, 100, 100)),
    ],
)
def test_blend_modes_alone_and_in_a_merged_picture(mode, colour):
    items = backdrop(GREY), box(RED, Blend=mode, X=1)
    for [picture] in (drawn(*items), drawn(*items, of_kind("FrameBufferItem", box(RED)))):
        assert (picture[90, 160], picture[20, 20]) == (near(colour), near(GREY))


def test_clipping_keeps_what_lies_on_the_last_unclipped_item():
    clipped = {"IsClippingWithObjectAbove": True}
    [picture] = drawn(box(BLUE), box(RED, X=30, **clipped), box(WHITE, X=-30, **clipped))
    assert [picture[90, x] for x in (130, 144, 160, 176, 190)] == list(map(near, (BLACK, WHITE, BLUE, RED, BLACK)))


def test_a_plain_group_gives_its_effects_to_each_member_and_a_composite_one_to_all():
    members = box(RED, X=-10), box(BLUE, X=10)
    settings = {"GroupRange": 2, "Y": 40, "Opacity": 50}
    [plain] = drawn(group(filters.Outline(stroke_thickness=4), **settings), *members)
    [merged] = drawn(group(filters.Outline(stroke_thickness=4), IsComposite=True, **settings), *members)
    assert (plain[130, 147], plain[130, 160]) == (near(WHITE), near(BLUE))
    assert (merged[130, 147], merged[130, 160]) == (near(np.divide(RED, 2)), near(np.divide(BLUE, 2)))


def test_a_frame_buffer_and_an_effect_item_show_what_is_below_them():
    copy = of_kind("FrameBufferItem", box(RED, Zoom=200, X=100, IsAlphaEnabled=True))
    assert extent(drawn(box(WHITE), copy)[0]) == pytest.approx((140, 70, 300, 110), abs=1)
    assert extent(drawn(box(WHITE), copy.changed({"ClearBackground": True}))[0]) == pytest.approx(
        (220, 70, 300, 110), abs=1
    )
    [picture] = drawn(backdrop(RED), of_kind("EffectItem", box(WHITE, filters.Invert())))
    assert (picture[90, 160], picture[20, 20]) == (near((55, 195, 215)), near(RED))


@pytest.mark.parametrize(
    ("how", "left", "right"),
    [
        (transitions.Fade(), np.add(RED, BLUE) / 2, np.add(RED, BLUE) / 2),
        (transitions.Switch(), BLUE, BLUE),
        (transitions.Push(), BLUE, RED),
        (transitions.Slide(target="Before", angle=180), RED, BLUE),
    ],
)
def test_a_transition_halfway(how, left, right):
    items = backdrop(RED), backdrop(BLUE, Frame=30), transition(how, Frame=30, Length=10), box(WHITE, Length=60)
    [picture] = drawn(*items, frames=[35])
    assert (picture[90, 20], picture[90, 160], picture[90, 300]) == (near(left), near(WHITE), near(right))


def test_the_tables_cover_what_can_be_written():
    assert {each for each in EFFECTS.values() if not issubclass(each, motions.Mover)} == set(FILTERS)
    assert set(get_args(BlendMode)) == BLENDS


def test_what_is_not_drawn_is_named():
    items = stacked(
        box(RED, Blend="Dissolve"),
        box(RED, filters.FrameLine(type="Top")),
        box(RED).changed({"ShapeParameter": {"$type": "Y.TimerShapeParameter, Y"}}),
        transition(transitions.Fade(), TransitionType="Y.SliceTransitionPlugin, Y"),
        box(RED, filters.InOutTransition(file="C:\\ない.png")),
        of_kind("SceneItem", box(RED)),
    )
    with renderer_of(items) as renderer:
        assert [row["what"] for row in renderer.not_rendered(0, 1)] == [
            "the blend mode Dissolve",
            "Type Top of FrameLineEffect",
            "the shape Timer",
            "the transition Slice (it is a cut)",
            "missing or unreadable media",
            "SceneItem",
        ]


@pytest.mark.parametrize("value", [-300, 0, 0.01, 250])
def test_odd_parameters_draw_something_or_nothing(value):
    def with_all(part):
        numbers = [each.name for each in part.parameters if type(each.default) in (int, float)]
        return replace(part, **dict.fromkeys(numbers, value))

    items = [box(WHITE, with_all(effect()), Frame=2 * index, Length=2) for index, effect in enumerate(EFFECTS.values())]
    items += [shape(with_all(each())) for each in SHAPES.values()]
    items += [shape(Circle(brush=with_all(each()))) for each in (LinearGradient, RadialGradient, Bitmap)]
    assert len(drawn(*items, frames=range(1, 2 * len(EFFECTS), 2))) == len(EFFECTS)


@pytest.mark.parametrize("seed", range(6))
def test_a_frame_is_the_same_wherever_rendering_began(tmp_path, seed):
    chance, size = random.Random(seed), [(320, 180), (213, 121)][seed % 2]
    video = ItemSpec("VideoItem", path=str(write_video(tmp_path / "a.mp4")))

    def anything():
        fields = {"Frame": chance.randrange(20), "Length": chance.randrange(4, 20), "FadeIn": chance.choice([0, 0.2])}
        fields |= {"X": chance.choice([chance.uniform(-150, 150), (-90, 91)]), "Y": chance.uniform(-80, 80)}
        fields |= {"Blend": chance.choice([*["Normal"] * 30, *sorted(BLENDS)]), "Zoom": chance.choice([60, 100])}
        fields["IsClippingWithObjectAbove"] = chance.random() < 0.1
        effects = [each() for each in chance.sample(list(EFFECTS.values()), chance.randrange(3))]
        plain = shape(Circle(brush=RadialGradient(stops=RED_TO_BLUE)), *effects, **fields)
        others = [of_kind(kind, plain) for kind in ("GroupItem", "FrameBufferItem", "EffectItem")]
        others.append(transition(transitions.Fade(), Frame=fields["Frame"], Length=4))
        return chance.choice([plain] * 4 + [made(video, *effects, **fields), chance.choice(others)])

    items = stacked(backdrop(GREY), *(anything() for _ in range(12)))

    def planes(frames):
        with renderer_of(items) as renderer:
            return [frame.to_ndarray(format="rgb24") for frame in list(renderer.frames(frames, size))]

    for number, frame in enumerate(planes(range(30))):
        assert np.array_equal(frame, planes([number])[0]), number


def test_a_sight_tells_where_an_item_is_and_what_it_covers():
    items = stacked(backdrop(BLUE), box(RED, X=150, Opacity=50), backdrop(WHITE), box(RED, X=900), box(RED, Frame=9))
    with renderer_of(items) as renderer:
        sight = renderer.sight(0)
        covered, away = sight.alpha(items[1]), sight.alpha(items[3])
        assert (sight.bounds(items[1]), covered.max(), np.count_nonzero(covered)) == ((290, 80, 330, 100), 128, 600)
        assert (sight.bounds(items[3])[0], away.any(), sight.bounds(items[4])) == (1040, False, None)
        assert tuple(sight.picture()[90, 300]) == WHITE
        assert tuple(sight.picture(only={items[0].id})[90, 300]) == BLUE


def test_a_changed_file_changes_the_hashes_of_only_the_frames_that_show_it(tmp_path):
    path = write_picture(tmp_path / "a.png")
    image = made(ItemSpec("ImageItem", path=str(path)), Frame=10, Length=10)
    items = stacked(image, transition(transitions.Fade(), Frame=20, Length=5), box(RED, Length=40))

    def hashes():
        with renderer_of(items) as renderer:
            prints = Fingerprints(snapshot_of(items), {}, [], draws_effects=False, files_shown=renderer.files_shown)
            return [prints.picture(range(start, start + 10)) for start in range(0, 40, 10)]

    before = hashes()
    write_picture(path, size=(9, 9))
    assert [old != new for old, new in zip(before, hashes(), strict=True)] == [False, True, True, False]


def test_kept_work_is_bounded():
    kept, made_keys = Kept(max_bytes=10_000), []

    def ask(key, lasts):
        kept.get(key, lambda: made_keys.append(key) or Sprite.centred(np.zeros((30, 30, 4), np.uint8)), lasts=lasts)
        kept.next_frame()
        kept.next_frame()

    for key in "ababcaxx":
        ask(key, lasts=key != "x")
    assert "".join(made_keys) == "abcaxx"


async def test_a_preview_names_a_font_that_is_not_installed(call, tmp_path):
    await call("control/new", path=tmp_path / "a.ymmp", width=320, height=180)
    await call("add_item/text", text="字", font="ないフォント")
    assert list((await call("preview/capture"))["font_substitutes"]) == ["ないフォント"]


def test_nine_in_ten_items_of_real_projects_are_drawn_whole(samples):
    whole, total, lacking = drawn_whole(samples.parent)
    assert total >= 150 and whole / total >= 0.9, lacking
