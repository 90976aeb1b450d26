"""Works out the change set that makes a timeline match a plan. A first apply is a revision of nothing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from ymm4d.timeline.animation import animations_in, follows_keyframes
from ymm4d.timeline.changes import Change, overlaps
from ymm4d.timeline.issues import error, warning
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.keyframes import curve_of, resized, with_curve
from ymm4d.timeline.plans.binding import Binding, content_conflict
from ymm4d.timeline.plans.building import build, media_length
from ymm4d.timeline.plans.materials import Materials
from ymm4d.timeline.plans.merging import Merge, Policy, merge_fields
from ymm4d.timeline.plans.model import VOICE, Plan, PlanItem
from ymm4d.timeline.plans.placing import Placing
from ymm4d.timeline.plans.records import PLACE_FIELDS, Past, Placement, Record, place_of
from ymm4d.timeline.plans.sounds import SoundChoice, choose_sound, remembered, with_voice
from ymm4d.timeline.plans.timing import Timing, lay_out

_CURVE = ("Volume", "KeyFrames")


@dataclass(frozen=True)
class Step:
    """What becomes of one item."""

    id: str
    scene_id: str | None  # None for an item that the plan no longer has.
    change: Change | None
    item: Item  # As it will be, or was.
    reason: str  # "missing", "binding", "content" or "dropped".
    by_hand: list[str] = field(default_factory=list)
    length_source: str | None = None


@dataclass
class Revision:
    timing: Timing
    steps: list[Step] = field(default_factory=list)
    records: dict[str, Record] = field(default_factory=dict)
    blanks: dict[str, Json] = field(default_factory=dict)
    past: Past = field(default_factory=dict)
    conflicts: list[Json] = field(default_factory=list)
    issues: list[Json] = field(default_factory=list)

    @property
    def changes(self) -> list[Change]:
        return [step.change for step in self.steps if step.change]


def sound_choices(plan: Plan, binding: Binding, materials: Materials, policy: Policy) -> dict[str, SoundChoice]:
    """By the id of each line."""
    return {
        item.id: choose_sound(
            materials.lines[item.id], binding.records.get(item.slot), binding.items.get(item.slot), policy
        )
        for item in plan.items()
        if item.is_line
    }


def revise(plan: Plan, binding: Binding, materials: Materials, policy: Policy) -> Revision:
    """`materials` has a voice for each line whose choice has no sound. Items found in place join `binding`."""
    reviser = _Reviser(plan, binding, materials, policy)
    missing = [(item, reviser.positions[item.id].actual[0]) for item in plan.items() if item.slot not in binding.items]
    if binding.claim_in_place(missing, materials):
        reviser = _Reviser(plan, binding, materials, policy)
    return reviser.revision()


class _Reviser:
    def __init__(self, plan: Plan, binding: Binding, materials: Materials, policy: Policy) -> None:
        self._plan, self._binding, self._materials, self._policy = plan, binding, materials, policy
        self._video = binding.snapshot.video
        self._items = list(plan.items())
        self._sounds = sound_choices(plan, binding, materials, policy)
        lengths = {item.id: length for item in self._items if (length := self._own_length(item))}
        timing = lay_out(plan, lengths)
        revoiced = frozenset(name for name, choice in self._sounds.items() if choice.replaces_draft)
        self.positions = Placing(binding, timing, materials, policy, revoiced).positions(self._items)
        self._subtitled = {
            timing.line_of.get(item.id) or _only_line(item) for item in self._items if item.type == "subtitle"
        }
        self._result = Revision(timing, records=dict(binding.records), issues=[*binding.problems, *timing.problems])
        self._outsiders = binding.outsiders()
        self._speech = sorted(
            [self.positions[name].span for name in self._sounds]
            + [(item.frame, item.end) for item in self._outsiders if item.type == VOICE]
        )
        self._blank_names: dict[int, str] = {}

    def revision(self) -> Revision:
        result = self._result
        for scene in self._plan.scenes:
            result.steps += [self._step(item, scene.id) for item in scene.items]
        planned = {item.slot for item in self._items}
        for slot, current in self._binding.items.items():
            if slot not in planned:
                self._drop(slot, current)
        used = {record.blank for record in result.records.values()}
        result.blanks = {name: blank for name, blank in self._binding.blanks.items() if name in used}
        result.issues += _overlap_issues(result.steps, self._outsiders)
        return result

    def _own_length(self, item: PlanItem) -> int | Fraction | None:
        record, current = self._binding.records.get(item.slot), self._binding.items.get(item.slot)
        if item.is_line:
            choice = self._sounds[item.id]
            if choice.sound is None:
                voice = self._materials.voices[item.id]
                plays = current if current and not self._takes_new_blank(item, choice) else voice.item
                rate = plays.data.get("PlaybackRate", 100)
                choice = with_voice(choice, self._materials.lines[item.id], voice, rate, self._video.fps)
                self._sounds[item.id] = choice
            assert choice.sound
            return choice.sound.length
        if item.item_type not in ("VideoItem", "AudioItem") or item.source is None:
            return None
        seconds = self._materials.source(item).seconds
        if seconds and seconds > (item.source_start or 0):
            return media_length(item, seconds, self._video.fps)
        if item.source_end:
            return media_length(item, Fraction(item.source_end), self._video.fps)
        # The file is away, so the item keeps the length that it had.
        follows = item.during is not None or item.type == "bgm"
        return record.placement.planned[2] if record and record.placement and not follows else None

    def _takes_new_blank(self, item: PlanItem, choice: SoundChoice | None) -> bool:
        """Another character brings their own defaults, and so does the real one that a draft stood in for."""
        record = self._binding.records.get(item.slot)
        if record is None or (item.slot not in self._binding.items and not record.origin and item.type != "existing"):
            return True
        if choice and (choice.conflict or choice.by_hand):
            return False
        voice = self._materials.voices.get(item.id)
        if choice and choice.replaces_draft and voice and voice.source == "synthesised" and not record.origin:
            return True
        return item.character is not None and (
            self._binding.blanks[record.blank].get("CharacterName") != self._materials.character(item)
        )

    def _blank_name(self, item: PlanItem, choice: SoundChoice | None) -> str:
        if not self._takes_new_blank(item, choice):
            return self._binding.records[item.slot].blank
        if item.is_line:
            return self._binding.keep_blank(self._materials.voices[item.id].item)
        fresh = self._materials.blanks[self._materials.blank_key(item)]
        if id(fresh) not in self._blank_names:
            self._blank_names[id(fresh)] = self._binding.keep_blank(fresh)
        return self._blank_names[id(fresh)]

    def _step(self, item: PlanItem, scene_id: str) -> Step:
        binding, position, choice = self._binding, self.positions[item.id], self._sounds.get(item.id)
        record, current = binding.records.get(item.slot), binding.items.get(item.slot)
        blank_name = self._blank_name(item, choice)
        blank = binding.blanks[blank_name]
        wanted = build(
            item,
            blank,
            position.actual,
            self._materials,
            width=self._video.width,
            speech=self._speech,
            subtitled=item.id in self._subtitled,
            text_now=record.fields.get("Text") if record and record.origin else None,
        )
        fields = {
            name: value
            for name, value in wanted.items()
            if value is not (plain := blank.get(name)) and name not in PLACE_FIELDS and value != plain
        }
        tag = binding.tag_for(item)
        if current and record:
            merge = self._merge(record, wanted, fields, current)
            after = _updated(current, wanted, fields, merge, choice)
            if current.data.get("IsLocked") and after is not current and not self._policy.plan_wins:
                after, position.actual = current, place_of(current)
                position.by_hand.append("IsLocked")
                position.conflicts.append("IsLocked")
            after = after if after.tag == tag else after.tagged(tag)
            by_hand = position.by_hand + merge.by_hand + ["Serif"] * bool(choice and choice.by_hand)
            conflicts = position.conflicts + merge.conflicts + ["Serif"] * bool(choice and choice.conflict)
            self._judge(item, record, current, after, by_hand, conflicts)
        else:
            merge, by_hand = Merge(former=record.former if record else {}), []
            after = Item({**wanted, **(choice.fields if choice else {})}).tagged(tag)
        if record and record.placement and (current is None or place_of(current) != position.actual):
            self._note_past(item.slot, record.placement, current)
        sound = choice.sound if choice else None
        self._result.records[item.slot] = Record(
            tag,
            blank_name,
            fields,
            position.placement(),
            merge.former,
            remembered(record.sounds if record else [], sound) if sound else [],
            position.floor,
            after.revision,
            record.origin if record else None,
        )
        reason = "missing" if current is None else "content" if item.slot in binding.claimed else "binding"
        change = None if after is current else Change(current, after)
        return Step(item.id, scene_id, change, after, reason, by_hand, sound.source if sound else None)

    def _merge(self, record: Record, wanted: Json, fields: Json, current: Item) -> Merge:
        base = {**self._binding.blanks[record.blank], **record.fields}
        merge = merge_fields(base, wanted, record.fields | fields, record.former, current, self._policy)
        # Keyframes serve every curve of the item, so ours are written with the volume or not at all.
        if "KeyFrames" in merge.conflicts or "Volume" in merge.conflicts:
            merge.writes = {name: value for name, value in merge.writes.items() if name not in _CURVE}
        return merge

    def _judge(
        self, item: PlanItem, record: Record, current: Item, after: Item, by_hand: list[str], conflicts: list[str]
    ) -> None:
        policy, claimed = self._policy, item.slot in self._binding.claimed
        if claimed and not policy.revises:
            if place_of(after) != place_of(current):
                self._result.issues.append(content_conflict(item, current))
            return
        if policy.on_conflict != "refuse":
            return
        if item.slot in self._binding.split:
            self._conflict(item.id, current, "split", [])
        elif conflicts:
            self._conflict(item.id, current, "both_changed", conflicts)
        elif by_hand and not policy.revises and current.revision != record.revision:
            self._conflict(item.id, current, "changed", by_hand)

    def _drop(self, slot: str, current: Item) -> None:
        record, name = self._binding.records[slot], slot.partition("/")[2]
        assert record.placement
        base = {**self._binding.blanks[record.blank], **record.fields}
        by_hand = merge_fields(base, base, {}, record.former, current, Policy()).by_hand
        if record.sounds and not any(sound.is_held_by(current) for sound in record.sounds):
            by_hand.append("Serif")
        by_hand += ["IsLocked"] * bool(current.data.get("IsLocked"))
        if (by_hand or slot in self._binding.split) and not self._policy.plan_wins:
            if self._policy.on_conflict == "keep":
                del self._result.records[slot]  # It is the person's from now on.
                self._outsiders.append(current)
                message = f"{name} left the plan, and stays on the timeline as {current.id}."
                self._result.issues.append(warning("EXTRA_ITEM", message, item_ids=[current.id]))
                return
            self._conflict(name, current, "changed_and_removed", by_hand)
        self._result.steps.append(Step(name, None, Change(current, None), current, "dropped"))

    def _note_past(self, slot: str, placement: Placement, current: Item | None) -> None:
        self._result.past[slot] = replace(placement, actual=place_of(current)) if current else placement

    def _conflict(self, name: str, current: Item, reason: str, fields: list[str]) -> None:
        self._result.conflicts.append({"id": name, "item_id": current.id, "reason": reason, "fields": fields})


def _updated(current: Item, wanted: Json, asked: Json, merge: Merge, choice: SoundChoice | None) -> Item:
    writes = {**merge.writes, **(choice.fields if choice else {})}
    if "Text" in writes:
        writes["Decorations"] = []  # They count the characters of the former text.
    if (wanted["Frame"], wanted["Layer"]) != (current.frame, current.layer):
        writes |= {"Frame": wanted["Frame"], "Layer": wanted["Layer"]}
    resizes = wanted["Length"] != current.length
    after = resized(current, wanted["Length"]) if resizes else current
    if "KeyFrames" in writes or (resizes and "KeyFrames" in asked and not set(_CURVE) & set(merge.by_hand)):
        writes = {name: value for name, value in writes.items() if name not in _CURVE}
        if any(follows_keyframes(curve) for place, curve in animations_in(after.data) if place != ("Volume",)):
            after = with_curve(after, ("Volume",), curve_of(Item(wanted), ("Volume",)))
        else:
            writes |= {name: wanted[name] for name in _CURVE}
    after = after.changed(writes) if writes else after
    return current if after is current or after.data == current.data else after


def _only_line(subtitle: PlanItem) -> str | None:
    between = subtitle.between
    return between[0] if between and between[0] == between[1] else None


def _overlap_issues(steps: Collection[Step], outsiders: Collection[Item]) -> list[Json]:
    staying = [step for step in steps if step.scene_id is not None]
    names: Mapping[str, str] = {step.item.id: step.id for step in staying}
    placed = {
        step.item.id
        for step in staying
        if step.change and (step.change.before is None or place_of(step.change.before) != place_of(step.item))
    }
    issues = []
    for pair in overlaps([*outsiders, *(step.item for step in staying)]) if placed else ():
        if pair[0].id in placed or pair[1].id in placed:
            first, second = (
                f"{names.get(each.id) or f'{each.type} {each.id}'} (frames {each.frame} to {each.end})" for each in pair
            )
            ours = all(each.id in names for each in pair)
            advice = (
                "Change the layer or `during` of one." if ours else "Change start_frame or a layer, or move that item."
            )
            issues.append(
                error(
                    "OVERLAP",
                    f"{first} and {second} would overlap on layer {pair[0].layer}. {advice}",
                    ids=[names[each.id] for each in pair if each.id in names],
                    item_ids=[each.id for each in pair],
                    layer=pair[0].layer,
                    frame=pair[1].frame,
                )
            )
    return issues
