"""Evaluates a plan against a timeline: first with estimated voices, to refuse early, then with real ones."""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from ymm4d.editing.loadable_values import require_loadable
from ymm4d.editing.speakers import read_cast, voices_until_failure
from ymm4d.editors.port import VoiceSpec
from ymm4d.errors import Interruption, Ymm4dError
from ymm4d.messages import Message
from ymm4d.plans.directing.expansion import Expansion
from ymm4d.plans.matching.binding import Binding
from ymm4d.plans.matching.materials import Materials, NewVoice, SpokenLine
from ymm4d.plans.matching.merging import MergePolicy
from ymm4d.plans.matching.records import Sound
from ymm4d.plans.matching.voices import choose_sound, former_voices
from ymm4d.plans.model import PlanItem
from ymm4d.plans.revising.checks import input_issues, settings_issues, state_issues
from ymm4d.plans.revising.revision import Revision, revise, sound_choices
from ymm4d.plans.workflow.direction import Direction, direct
from ymm4d.plans.workflow.reading_materials import estimated_voices, read_materials, with_blanks
from ymm4d.plans.workflow.reading_themes import FoundTheme, theme_of
from ymm4d.plans.workflow.requests import PlanRequest, WantedPlan
from ymm4d.plans.workflow.sparing import SparedLine, has_its_owners_reading, with_spared_lines
from ymm4d.projects.session import Session
from ymm4d.timeline.cast import Cast
from ymm4d.timeline.issues import Issue
from ymm4d.timeline.items import Item, Json
from ymm4d.timeline.snapshot import Snapshot
from ymm4d.timeline.views import Key, Voice
from ymm4d.timeline.views.voicevox import morae_of

# These may come from an estimate, and go with the real lengths.
_LAYOUT_CODES = ("OVERLAP", "SCENE_BOUNDARY_CONFLICT", "CONTENT_STATE_CONFLICT")
# A preview only warns of what it could not check, but an apply stops.
_UNCHECKED_CODES = ("SOURCE_CHECK_UNAVAILABLE", "CHARACTERS_UNAVAILABLE")


@dataclass(frozen=True)
class Evaluation:
    """What applying a plan to one snapshot would do, with all that this was worked out from."""

    wanted: WantedPlan
    snapshot: Snapshot
    binding: Binding
    materials: Materials
    policy: MergePolicy
    unvoiced: list[PlanItem]  # The lines that need a new voice, in order.
    issues: list[Issue]  # Of the input, whatever the layout.
    revision: Revision
    borrowed: Json  # For `StoredPlan.borrowed`.
    failure: tuple[PlanItem, Ymm4dError] | None = None  # The line whose voice could not be made.

    def all_issues(self) -> list[Issue]:
        return self.issues + state_issues(self.revision)

    def refuse_if_wrong(self, *, only_if_certain: bool = False) -> None:
        """Raises the first error. `only_if_certain` lets those pass that may come from an estimated length."""
        guessed_from = min((self.revision.timing.spans[item.id][0] for item in self.unvoiced), default=None)
        for issue in self.all_issues():
            is_guess = (
                guessed_from is not None
                and issue.code in _LAYOUT_CODES
                and issue.details.get("frame", 0) > guessed_from
            )
            if (issue.is_error or issue.code in _UNCHECKED_CODES) and not (only_if_certain and is_guess):
                if issue.code == "CONTENT_STATE_CONFLICT":
                    issue = replace(issue.with_details(cause=issue.code), code="EDIT_STATE_CONFLICT")
                raise Ymm4dError(issue.wording, code=issue.code, **issue.details, details=[], committed_scenes=[])


async def evaluate(
    session: Session,
    snapshot: Snapshot,
    wanted: WantedPlan,
    request: PlanRequest,
    *,
    voices_drafts: frozenset[str] = frozenset(),
    adopted: Mapping[str, Item] | None = None,
    former: Mapping[str, Item] | None = None,
    theme: FoundTheme | None = None,
    risked: Collection[str] = (),
) -> Evaluation:
    """Works the plan out without synthesising anything.

    `adopted` names the items that the plan's ids stand for. `former` has items as they were before the revision that
    this one reverts, by item id. `theme` stands in for the plan's own. `risked` is as for `with_spared_lines`.
    """
    stored, afresh = wanted.stored, request.revise and request.plan is not None and not wanted.resumed
    theme = theme or await theme_of(session, wanted.plan.theme, stored, snapshot.video, afresh=afresh)
    cast, issues = await _cast(session)
    characters_known = not issues
    # A plan that adopts a timeline describes it, and gains nothing.
    direction = Direction(Expansion(wanted.plan, {}, []), {})
    if not adopted:
        direction = await direct(session.app, snapshot, wanted.plan, stored, cast, theme, afresh=afresh)
    plan = direction.expansion.plan
    wanted = replace(wanted, plan=plan)
    issues += [*theme.issues, *direction.expansion.issues]
    materials = replace(await read_materials(session, snapshot, direction.expansion, stored, cast), former=former or {})
    binding = await asyncio.to_thread(Binding.of, wanted.key, stored, snapshot)
    policy = MergePolicy(wanted.revises, request.on_conflict, voices_drafts)

    def find_needs() -> list[PlanItem]:
        nonlocal materials
        if adopted:
            binding.adopt(plan, adopted, materials)
        elif stored is None:
            binding.claim_own_tags(plan, materials)
            binding.claim_same_content(plan, materials)
        if stored and (request.revise or request.patch) and request.on_conflict != "reset":
            binding.respect_deletions(plan, wanted.json)
        binding.earlier = direction.earlier or binding.earlier
        if stored and request.on_conflict != "reset":
            is_final = session.workspace.makes_final_voices
            materials = with_spared_lines(materials, plan, binding, risked, makes_final_voices=is_final)
        issues.extend(input_issues(plan, binding, materials, characters_known=characters_known))
        choices = sound_choices(plan, binding, materials, policy)
        return [item for item in plan.items() if item.is_line and choices[item.id].sound is None]

    unvoiced = await asyncio.to_thread(find_needs)
    at_hand = former_voices(materials, unvoiced, binding) if former else {}
    unvoiced = [item for item in unvoiced if item.id not in at_hand]
    if any(binding.items.get(item.slot) for item in unvoiced) and voices_drafts:
        policy = replace(policy, revises=True)  # Opening a draft in YMM4 is no reason to refuse voicing it.
    issues += settings_issues(plan, snapshot.video, strict=request.check_project_settings)
    if stored and stored.plan_hash != wanted.hash and not wanted.revises:
        wording = Message("IDEMPOTENCY_KEY_CONFLICT.other_plan", key=wanted.key)
        issues.insert(0, Issue.error(wording, stored_plan_hash=stored.plan_hash))
    new = [item for item in plan.items() if not item.is_line and (item.character or item.slot not in binding.items)]
    materials = await with_blanks(session, materials, [*unvoiced, *new])

    def work_out() -> Evaluation:
        voices = {**at_hand, **estimated_voices(materials, unvoiced, plan.chars_per_sec, snapshot.video.fps)}
        guessed = replace(materials, voices=voices)
        revision = revise(plan, binding, guessed, policy)
        return Evaluation(wanted, snapshot, binding, guessed, policy, unvoiced, issues, revision, direction.borrowed)

    evaluation = await asyncio.to_thread(work_out)
    with_effects = {item.id: item for item in plan.items() if item.effects}
    for step in evaluation.revision.steps if with_effects else ():
        if step.change and step.scene_id and (item := with_effects.get(step.id)):
            typed = [value for effect in item.chosen_effects() for value in effect.params.values()]
            await require_loadable(session, snapshot, step.item, typed)
    return evaluation


async def _cast(session: Session) -> tuple[Cast, list[Issue]]:
    try:
        return await read_cast(session.workspace, session.app), []
    except Interruption:
        raise
    except Ymm4dError as failure:
        return Cast({}, {}, {}), [Issue.warning(Message("CHARACTERS_UNAVAILABLE", cause=failure.wording))]


async def with_real_voices(session: Session, evaluation: Evaluation) -> Evaluation:
    """The evaluation with real voices, as far as they can be made."""
    if not evaluation.unvoiced:
        return evaluation
    specs = await asyncio.to_thread(lambda: [_spec(evaluation, item) for item in evaluation.unvoiced])
    made, cause = await voices_until_failure(session, specs)
    failure = (evaluation.unvoiced[len(made)], cause) if cause else None
    voices = {
        item.id: NewVoice(each.item, each.length_source) for item, each in zip(evaluation.unvoiced, made, strict=False)
    }
    return replace(await asyncio.to_thread(with_voices, evaluation, voices), failure=failure)


def with_voices(evaluation: Evaluation, voices: Mapping[str, NewVoice]) -> Evaluation:
    """The evaluation with these voices, by the ids of their lines, in place of estimates. Blocks."""
    if not evaluation.unvoiced:
        return evaluation
    materials = replace(evaluation.materials, voices={**evaluation.materials.voices, **voices}, estimated=False)
    revision = revise(evaluation.wanted.plan, evaluation.binding, materials, evaluation.policy)
    return replace(evaluation, materials=materials, revision=revision)


def _spec(evaluation: Evaluation, item: PlanItem) -> VoiceSpec:
    line = evaluation.materials.lines[item.id]
    record, current = evaluation.binding.records.get(item.slot), evaluation.binding.items.get(item.slot)
    spec = VoiceSpec(line.character, line.shown, None if line.spoken == line.shown else line.spoken, speed=line.speed)
    if parameters := choose_sound(line, record, current, evaluation.policy).parameters:
        spec = replace(spec, speed=parameters.speed, parameter=parameters.json)
    if record and current and _changes_only_its_speed(line, record.sounds[-1], current, evaluation.policy):
        is_same_style = (parameters or line.usual_parameters).style_id == Voice(current).parameters.style_id
        morae = morae_of(current) if is_same_style else None
        if morae or has_its_owners_reading(item, evaluation.binding):
            return replace(spec, reading=Voice(current).reading or None, morae=morae)
    if record and current and record.origin and record.sounds[0].key == line.sound_key:
        # An adopted line may have a reading that a person mended.
        return replace(spec, reading=(record.sounds[0].marks or {}).get(Key.READING) or None)
    return spec


def _changes_only_its_speed(line: SpokenLine, last: Sound, current: Item, policy: MergePolicy) -> bool:
    is_as_written = last.is_said_by(current) and policy.on_conflict != "reset"
    is_read_the_same = isinstance(line, SparedLine) or replace(line, speed=last.speed).sound_key == last.key
    return is_as_written and line.speed != last.speed and is_read_the_same
