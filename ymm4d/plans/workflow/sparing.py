"""Keeps a change of the dictionary from costing a plan's lines something that their revision never asked for."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from ymm4d.plans.matching.binding import Binding, unbroken
from ymm4d.plans.matching.materials import Materials, SpokenLine
from ymm4d.plans.matching.records import ItemRecord
from ymm4d.plans.model import Plan, PlanItem
from ymm4d.plans.model.rows import rows_by_id
from ymm4d.timeline.items import Json
from ymm4d.timeline.views import Key, Voice


@dataclass(frozen=True)
class SparedLine(SpokenLine):
    """A line that the dictionary would read otherwise now, and whose reading counts as unchanged."""

    key: str = ""
    reason: str = ""  # As `not_voiced` gives it.

    @property
    def sound_key(self) -> str:
        return self.key


def with_spared_lines(
    materials: Materials, plan: Plan, binding: Binding, risked: Collection[str], *, makes_final_voices: bool
) -> Materials:
    """The materials, with a `SparedLine` for each such line that has something to lose.

    The lines whose item ids are `risked` may lose their real sound, and a reading from before the plan had them.
    """
    outdated = [
        item
        for item in plan.items()
        if item.is_line
        and item.slot in binding.items
        and binding.records[item.slot].sounds[-1].key not in ("", materials.lines[item.id].sound_key)
    ]
    if not outdated:
        return materials
    rows, cut, spared = rows_by_id(binding.earlier), binding.split | binding.cut_in_two(), {}
    for item in outdated:
        line, record, current = materials.lines[item.id], binding.records[item.slot], binding.items[item.slot]
        risks = {
            "changed_by_hand": not record.sounds[-1].is_said_by(current),
            "locked": current.is_locked,
            "cut_apart": item.slot in cut,
        }
        if current.id not in risked:
            risks["own_reading"] = has_its_owners_reading(item, binding)
            risks["would_become_draft"] = not (makes_final_voices or Voice(current).is_draft)
        reason = next((name for name, is_real in risks.items() if is_real), None)
        if not reason or not _is_worded_as_before(item, line, record, rows.get(item.id, {})):
            continue
        last = record.sounds[-1]
        if line.speed == last.speed:
            spared[item.id] = SparedLine(**vars(line), key=last.key, reason=reason)
        elif reason == "own_reading":  # It is voiced again from that reading, so its key is still not the dictionary's.
            key = replace(line, spoken=Voice(current).reading).sound_key
            spared[item.id] = SparedLine(**vars(line), key=key, reason=reason)
    return replace(materials, lines={**materials.lines, **spared})


def has_its_owners_reading(item: PlanItem, binding: Binding) -> bool:
    """Whether a line still has the reading with which it was taken into the plan, which a person may have mended."""
    record, current = binding.records[item.slot], binding.items[item.slot]
    first = (record.sounds[0].marks or {}).get(Key.READING)
    return bool(binding.adopted or record.origin) and item.reading is None and first == Voice(current).reading


def _is_worded_as_before(item: PlanItem, line: SpokenLine, record: ItemRecord, row: Json) -> bool:
    last = record.sounds[-1]
    speaker = (last.marks or {}).get(Key.CHARACTER, line.character)
    was = speaker, unbroken(last.shown), row.get("reading")
    return was == (line.character, unbroken(line.shown), item.reading)
