"""Works out the change set that makes a timeline match a plan. A first apply is a revision of nothing."""

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

from ymm4d.errors import Ymm4dError
from ymm4d.messages import Message
from ymm4d.plans.layout.adopted_plans import AdoptedPlanPlacer
from ymm4d.plans.layout.layer_choice import LayerChooser
from ymm4d.plans.layout.overlaps import make_room
from ymm4d.plans.layout.timing import Timing, lay_out
from ymm4d.plans.layout.transitions import crossing_settings, plan_crossings
from ymm4d.plans.layout.written_plans import WrittenPlanPlacer
from ymm4d.plans.matching.binding import Binding, content_conflict, unbroken
from ymm4d.plans.matching.materials import Materials
from ymm4d.plans.matching.merging import MergePolicy, merge_fields, merged_item
from ymm4d.plans.matching.records import ItemRecord, Place
from ymm4d.plans.matching.voices import SoundChoice, choose_sound, last_written, remembered, with_voice
from ymm4d.plans.model import Plan, PlanItem
from ymm4d.plans.model.items import id_in
from ymm4d.plans.revising.building import BuildContext, build, emphasis_of, fields_set, media_length
from ymm4d.plans.revising.pictures import PlanPictures, fills_screen, fitted_zoom
from ymm4d.plans.revising.steps import (
    Conflict,
    ConflictReason,
    Reason,
    Step,
    left_behind_issues,
    overlap_issues,
    range_issues,
)
from ymm4d.timeline.audibility import Mixer
from ymm4d.timeline.changes import Change
from ymm4d.timeline.issues import Issue
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.spans import Coverage
from ymm4d.timeline.views import Key, Kind
from ymm4d.typesetting.emphasis import with_emphasis


@dataclass
class Revision:
    """The steps that make the timeline match the plan, and what to remember of them."""

    timing: Timing
    steps: list[Step] = field(default_factory=list)
    records: dict[str, ItemRecord] = field(default_factory=dict)
    blanks: dict[str, Json] = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)
    issues: list[Issue] = field(default_factory=list)


def sound_choices(plan: Plan, binding: Binding, materials: Materials, policy: MergePolicy) -> dict[str, SoundChoice]:
    """What becomes of each line's voice, by its id."""
    return {
        item.id: SoundChoice(binding.records[item.slot].sounds[-1])
        if item.slot in binding.deleted
        else choose_sound(
            materials.lines[item.id], binding.records.get(item.slot), binding.items.get(item.slot), policy
        )
        for item in plan.items()
        if item.is_line
    }


def revise(plan: Plan, binding: Binding, materials: Materials, policy: MergePolicy) -> Revision:
    """Lays the plan out and works out each item's change. Items found in place join `binding`.

    `materials` has a voice for each line whose choice has no sound.
    """
    for slot, by_hand in _leaving(plan, binding).items() if policy.on_conflict == "keep" else ():
        if by_hand:
            binding.release(slot)
    reviser = _Reviser(plan, binding, materials, policy)
    missing = [
        (item, reviser.positions[item.id].actual.frame) for item in reviser.items if item.slot not in binding.items
    ]
    if binding.claim_in_place(missing, materials):
        reviser = _Reviser(plan, binding, materials, policy)
    return reviser.revision()


def _leaving(plan: Plan, binding: Binding) -> dict[str, list[str]]:
    """The items that the plan no longer has, each with the fields that a person changed."""
    planned = {item.slot for item in plan.items()}
    leaving, split = {}, binding.split | binding.cut_in_two()
    for slot, current in binding.items.items():
        if slot not in planned:
            record, base = binding.records[slot], binding.as_written(slot)
            by_hand = merge_fields(base, base, {}, current, MergePolicy()).by_hand
            reworded = bool(record.sounds) and not last_written(record.sounds).is_held_by(current)
            others = {Key.LINE: reworded, Key.IS_LOCKED: current.is_locked, Key.LENGTH: slot in split}
            leaving[slot] = by_hand + [name for name, changed in others.items() if changed]
    return leaving


class _Reviser:
    def __init__(self, plan: Plan, binding: Binding, materials: Materials, policy: MergePolicy) -> None:
        self._plan, self._binding, self._materials, self._policy = plan, binding, materials, policy
        self._video = binding.snapshot.video
        self.items = [item for item in plan.items() if item.slot not in binding.deleted]
        self._sounds = sound_choices(plan, binding, materials, policy)
        lengths = {item.id: length for item in plan.items() if (length := self._own_length(item))}
        revoiced = {
            name: choice.replaces_draft or choice.parameters is not None
            for name, choice in self._sounds.items()
            if Key.READING in choice.fields
        }
        if binding.adopted:
            placer = AdoptedPlanPlacer(plan, binding, materials, policy, lengths, revoiced)
            timing, self.positions = placer.timing, placer.positions
            crossings = plan_crossings(plan, timing, self._video.fps, keeps_layers=True)
        else:
            timing = lay_out(plan, lengths, self._video.fps, brief=_brief_scenes(plan, binding))
            crossings = plan_crossings(plan, timing, self._video.fps, keeps_layers=False)
            self.positions = WrittenPlanPlacer(binding, timing, materials, policy, revoiced).positions(self.items)
        LayerChooser(binding, materials, policy, self.positions).assign(self.items, PlanPictures(binding, materials))
        if binding.adopted:
            timing.problems += make_room(self.items, self.positions, binding)
        fills = partial(fills_screen, binding=binding, materials=materials)
        self._styled: defaultdict[str, dict[str, Item]] = defaultdict(dict)  # By blank.
        self._crossing = crossing_settings(crossings, self.positions, fills, self._video.fps)
        self._subtitled = {
            timing.line_of.get(item.id) or _only_line(item) for item in plan.items() if item.type == "subtitle"
        }
        self._result = Revision(timing, records=dict(binding.records), issues=[*binding.problems, *timing.problems])
        self._outsiders = binding.outsiders()
        self._cut = binding.cut_in_two()
        self._mixer = Mixer(binding.snapshot)
        self._speech = Coverage()

    def revision(self) -> Revision:
        result = self._result
        due = [(item, scene.id) for scene in self._plan.scenes for item in scene.items if item.id in self.positions]
        # The lines come first, since music is ducked under those that will be heard.
        lines = {item.id: self._step(item, scene_id) for item, scene_id in due if item.is_line}
        kept = (self._as_placed(item) for item, _ in due if item.type == "existing")
        voices = [*(step.item for step in lines.values()), *filter(None, kept), *self._outsiders]
        if any(item.duck for item, _ in due):
            heard = (voice for voice in voices if voice.type == Kind.VOICE and self._mixer.is_audible(voice))
            self._speech = Coverage((voice.frame, voice.end) for voice in heard)
        result.steps += [lines.get(item.id) or self._step(item, scene_id) for item, scene_id in due]
        for slot, by_hand in _leaving(self._plan, self._binding).items():
            name, current = id_in(slot), self._binding.items[slot]
            if by_hand and not self._policy.plan_wins:
                self._conflict(name, current, "changed_and_removed", by_hand)
            result.steps.append(Step(name, None, Change(current, None), current, "dropped"))
        used = {record.blank for record in result.records.values()}
        result.blanks = {name: blank for name, blank in self._binding.blanks.items() if name in used}
        result.issues += range_issues(result.steps) + overlap_issues(result.steps, self._outsiders)
        result.issues += left_behind_issues([step.change for step in result.steps if step.change], self._outsiders)
        return result

    def _as_placed(self, item: PlanItem) -> Item | None:
        current = self._binding.items.get(item.slot)
        return current and self.positions[item.id].actual.given_to(current)

    def _own_length(self, item: PlanItem) -> int | Fraction | None:
        record, current = self._binding.records.get(item.slot), self._binding.items.get(item.slot)
        if item.is_line:
            choice = self._sounds[item.id]
            if choice.sound is None:
                voice = self._materials.voices[item.id]
                plays = current if current and not self._takes_new_blank(item, choice) else voice.item
                choice = with_voice(choice, self._materials.lines[item.id], voice, plays, self._video.fps)
                self._sounds[item.id] = choice
            assert choice.sound
            return choice.sound.length
        if item.item_type not in Kind.RECORDINGS or item.source is None or item.freeze:
            return None
        seconds = self._materials.source(item).seconds
        if seconds and seconds > (item.source_start or 0):
            return media_length(item, seconds, self._video.fps)
        if item.source_end:
            return media_length(item, Fraction(item.source_end), self._video.fps)
        # The file is away, so the item keeps the length that it had.
        follows = item.during is not None or item.type == "bgm"
        return record.placement.planned.length if record and record.placement and not follows else None

    def _takes_new_blank(self, item: PlanItem, choice: SoundChoice | None) -> bool:
        """Another character brings their own defaults, and so does the real one that a draft stood in for."""
        record = self._binding.records.get(item.slot)
        if record is None:
            return True
        is_known = record.origin or record.untied or record.item_id in self._materials.former
        if item.slot not in self._binding.items and not is_known and item.type != "existing":
            return True
        if choice and choice.by_hand:
            return False
        voice = self._materials.voices.get(item.id)
        if choice and choice.replaces_draft and voice and voice.source == "synthesised" and not record.origin:
            return True
        return item.character is not None and (
            self._binding.blanks[record.blank].get(Key.CHARACTER) != self._materials.character(item)
        )

    def _blank_name(self, item: PlanItem, choice: SoundChoice | None) -> str:
        if not self._takes_new_blank(item, choice):
            return self._binding.records[item.slot].blank
        if item.is_line:
            return self._binding.keep_blank(self._materials.voices[item.id].item)
        return self._binding.keep_blank(self._materials.blanks[self._materials.blank_key(item)])

    def _start_of(self, item_id: str) -> int:
        if item_id not in self._result.timing.spans:
            raise Ymm4dError(Message("INVALID_ARGUMENT.unknown_move_target", other=item_id))
        return (self.positions[item_id].span if item_id in self.positions else self._result.timing.spans[item_id])[0]

    def _built(self, item: PlanItem, blank_name: str) -> Item:
        record = self._binding.records.get(item.slot)
        context = BuildContext(
            self._materials,
            self._video,
            self._speech,
            item.id in self._subtitled,
            self._start_of,
            record.fields.get(Key.TEXT) if record and record.origin else None,
            fitted_zoom(item, self._binding, self._materials),
            self._styled[blank_name],
            self.positions[item.id].overhang,
        )
        item = item.model_copy(update=self._crossing[item.id]) if item.id in self._crossing else item
        return build(item, Item(self._binding.blanks[blank_name]), self.positions[item.id].actual, context)

    def _step(self, item: PlanItem, scene_id: str) -> Step:
        binding, position, choice = self._binding, self.positions[item.id], self._sounds.get(item.id)
        record, current = binding.records.get(item.slot), binding.items.get(item.slot)
        blank_name = self._blank_name(item, choice)
        blank = binding.blanks[blank_name]
        built = self._built(item, blank_name)
        wanted = built.as_json()
        fields = fields_set(blank, wanted)
        tag, sound_fields = binding.tag_for(item), choice.fields if choice else {}
        if current and record:
            merge = merge_fields(binding.as_written(item.slot), wanted, record.fields | fields, current, self._policy)
            after = merged_item(current, built, fields, merge, sound_fields, position.upkeep)
            shown = self._materials.lines[item.id].shown if item.is_line else built.text
            if Key.DECORATIONS in merge.writes and after.text != shown:
                after = with_emphasis(after, emphasis_of(item))  # The words are a person's.
            if current.is_locked and after is not current and not self._policy.plan_wins:
                after, position.actual = current, Place.of(current)
                position.by_hand.append(Key.IS_LOCKED)
                position.conflicts.append(Key.IS_LOCKED)
            elif position.upkeep:
                blank_name = self._blank_kept_up(blank, current, position.upkeep)
            after = after if after.tag == tag else after.tagged(tag)
            by_hand = position.by_hand + merge.by_hand + (choice.by_hand if choice else [])
            conflicts = position.conflicts + merge.conflicts + (choice.by_hand if choice and choice.conflict else [])
            self._note_conflicts(item, record, current, after, by_hand, conflicts)
        elif record and (former := self._materials.former.get(tag)):  # It comes back with what a person did to it.
            merge = merge_fields(binding.as_written(item.slot), wanted, {}, former, MergePolicy())
            after = merged_item(former, built, fields, merge, sound_fields, position.upkeep).with_identity()
            by_hand = merge.by_hand
        else:
            decorations = {name: fields[name] for name in fields.keys() & {Key.DECORATIONS}}
            after, by_hand = built.changed(sound_fields | position.upkeep | decorations).tagged(tag), []
        sound = choice.sound if choice else None
        self._result.records[item.slot] = ItemRecord(
            tag,
            blank_name,
            fields,
            position.placement(),
            remembered(record.sounds if record else [], sound) if sound else [],
            position.floor,
            # A stand-in voice is never stored, and hashing is most of what a new line costs.
            "" if current is None and self._materials.estimated and item.is_line else after.revision,
            record.origin if record else None,
            record.born if record and current else 0,
            position.untied if binding.adopted else [],
            wrap_mark=self._wrap_mark(item, built),
            from_version_1=bool(record and record.from_version_1),
        )
        reason: Reason = "missing" if current is None else "content" if item.slot in binding.claimed else "binding"
        change = None if after is current else Change(current, after)
        return Step(item.id, scene_id, change, after, reason, by_hand, sound.source if sound else None)

    def _wrap_mark(self, item: PlanItem, built: Item) -> str:
        if item.is_line:
            return self._materials.lines[item.id].wrap_mark
        return self._materials.wrap_caption(item, built.as_json()).mark if built.type == Kind.TEXT and item.text else ""

    def _blank_kept_up(self, blank: Json, current: Item, upkeep: Json) -> str:
        """Notes upkeep as part of the item, so that it is not taken for a change by hand."""
        ours = {name: value for name, value in upkeep.items() if blank.get(name) == current.field(name)}
        return self._binding.keep_blank(Item(blank | ours))

    def _note_conflicts(
        self, item: PlanItem, record: ItemRecord, current: Item, after: Item, by_hand: list[str], conflicts: list[str]
    ) -> None:
        policy, claimed = self._policy, item.slot in self._binding.claimed
        if claimed and not policy.revises:
            if (Place.of(after), unbroken(after.text)) != (Place.of(current), unbroken(current.text)):
                self._result.issues.append(content_conflict(item, current))
            return
        if policy.on_conflict != "refuse":
            return
        torn = item.slot in self._cut and after is not current
        if torn or (item.slot in self._binding.split and current.revision != record.revision):
            self._conflict(item.id, current, "split", [])
        elif conflicts:
            self._conflict(item.id, current, "both_changed", conflicts)
        elif by_hand and not policy.revises and current.revision != record.revision:
            self._conflict(item.id, current, "changed", by_hand)

    def _conflict(self, name: str, current: Item, reason: ConflictReason, fields: list[str]) -> None:
        self._result.conflicts.append(Conflict(id=name, item_id=current.id, reason=reason, fields=fields))


def _brief_scenes(plan: Plan, binding: Binding) -> set[str]:
    """The empty scenes to which version 1 gave one frame. They grow only once the plan asks for a theme or cards."""

    def was_brief(item: PlanItem) -> bool:
        record = binding.records.get(item.slot)
        if not (record and record.from_version_1 and record.placement) or item.between:
            return False
        return record.placement.planned.length == max(1, 1 + (item.end_offset or 0))

    return (
        set() if plan.theme or plan.cards else {scene.id for scene in plan.scenes if any(map(was_brief, scene.items))}
    )


def _only_line(subtitle: PlanItem) -> str | None:
    between = subtitle.between
    return between[0] if between and between[0] == between[1] else None
