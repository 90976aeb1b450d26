"""Text that is covered, or too faint against what is behind it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ymm4d.messages import Message
from ymm4d.qa.validation.checked_timeline import CheckedTimeline
from ymm4d.qa.validation.fixes import about, set_values_of_all
from ymm4d.qa.validation.seen.contrast import opacity_of, stands_out_by_itself
from ymm4d.qa.validation.seen.gauge import Gauge
from ymm4d.qa.validation.seen.moments import Moment
from ymm4d.qa.validation.seen.viewer import Viewer
from ymm4d.timeline.issues import Issue
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.markup import without_tags
from ymm4d.timeline.views import Key, Kind, Look, Text

_LOST_LETTERS = 0.7  # This much of one letter is enough to lose a word.


class Finding(NamedTuple):
    """A fault that was seen at one moment, and the settings that mend it."""

    code: str
    moment: Moment
    share: float
    cover: Item | None
    mend: Json | None

    def issue(self, alike: Sequence[Item]) -> Issue:
        """`alike` are all the texts that are set in the same way in the same surroundings, its own included."""
        more = Message("qa.fix_includes_alike", count=len(alike) - 1) if len(alike) > 1 and self.mend else None
        frame, percent = self.moment.frame, round(self.share * 100)
        if self.cover:
            message = Message("TEXT_COVERED", frame=frame, percent=percent, type=self.cover.type, more=more)
        else:
            message = Message("TEXT_FAINT", frame=frame, percent=percent, more=more)
        fix = self.mend and set_values_of_all(alike, self.mend)
        return Issue.warning(message, **about([self.moment.item, *filter(None, [self.cover])], *self.moment.span, fix))


def needs_a_look(moment: Moment) -> bool:
    return bool(_possible_covers(moment)) or not stands_out_by_itself(moment.look)


def text_findings(timeline: CheckedTimeline, viewer: Viewer, moment: Moment) -> Iterator[Finding]:
    gauge = Gauge(viewer, moment)
    if covered := _covered(timeline, viewer, gauge, moment):
        yield covered
    if faint := _faint(viewer, gauge, moment):
        yield faint


def _possible_covers(moment: Moment) -> list[Look]:
    """Not a copy of the same words, which is how people give text a second outline."""
    return [
        look
        for look in moment.in_front
        if look.item.type != Kind.GROUP
        and look.blend == "Normal"
        and not (look.is_clipped or look.is_ordered_by_depth)
        and look.item.text != moment.item.text
    ]


def _covered(timeline: CheckedTimeline, viewer: Viewer, gauge: Gauge, moment: Moment) -> Finding | None:
    letters = len("".join(without_tags(moment.item.text or "").split()))
    for cover in _possible_covers(moment):
        share, hides_all = gauge.covering(cover.item)
        if share * letters < _LOST_LETTERS or not viewer.draws_truly([moment.item, cover.item]):
            continue
        if cover.item.type == Kind.TEXT:
            mend = _moved_clear(gauge, moment, cover)
        elif moment.item.type == Kind.TEXT and hides_all:
            continue  # A cutaway hides a standing title on purpose, as it hides all else.
        else:
            mend = _brought_in_front(timeline, moment, cover)
        return Finding("TEXT_COVERED", moment, share, cover.item, mend)
    return None


def _brought_in_front(timeline: CheckedTimeline, moment: Moment, cover: Look) -> Json:
    if not cover.is_always_on_top or cover.item.layer < moment.item.layer:
        return {Key.IS_ALWAYS_ON_TOP: True}
    # A layer past all others has room, but only for texts that do not overlap in time.
    return {Key.IS_ALWAYS_ON_TOP: True, Key.LAYER: max(timeline.layers) + 1}


def _moved_clear(gauge: Gauge, moment: Moment, cover: Look) -> Json | None:
    if any(item.type == Kind.GROUP for item in moment.behind):
        return None
    return {Key.Y: round(moment.look.y.first + gauge.step_clear_of(cover.item))}


def _faint(viewer: Viewer, gauge: Gauge, moment: Moment) -> Finding | None:
    look = moment.look
    # A copy of the words, behind or in front, is part of their lettering.
    has_copy = any(each.text == look.item.text for each in moment.others)
    if has_copy or stands_out_by_itself(look) or look.blend != "Normal":
        return None
    if (faint := gauge.faintness()) is None:
        return None
    # A 立ち絵 that is missing leaves most of the backdrop as it is.
    backdrop = [] if faint.has_box else [item for item in moment.behind if item.type != Kind.TACHIE]
    if not viewer.draws_truly([look.item, *backdrop]):
        return None
    mend = Text.outlined(dark=faint.is_light) | (Text.solid(look) if opacity_of(look) < 1 else {})
    return Finding("TEXT_FAINT", moment, faint.share, None, mend)
