import random

import pytest

from tests.support.editors import inverse
from ymm4d.errors import Ymm4dError
from ymm4d.timeline.changes import Change, applied, check, compose, update
from ymm4d.timeline.items import Item, make_tag
from ymm4d.timeline.replay import replay
from ymm4d.timeline.snapshot import Pin, Snapshot, VideoInfo


def text(frame, layer=0, words="a", tag=None):
    item = Item(
        {"$type": "Items.TextItem, YMM", "Frame": frame, "Layer": layer, "Length": 10, "Text": words, "Remark": ""}
    )
    return item.tagged(make_tag(tag)) if tag else item


def loaded(items, epoch="1"):
    """The items as an editor gives them after a load: under new handles."""
    items = [Item(item.data, f"{epoch}-{index}") for index, item in enumerate(items)]
    return Snapshot(Pin("file", None, ""), epoch, 0, VideoInfo(30, 320, 180), items, 1)


def content(snapshot):
    return sorted(item.revision for item in snapshot.items)


def random_edit(chance, timeline, number):
    items = list(timeline.items)
    kind = chance.choice(["add", "add", "shift", "reword", "remove"]) if items else "add"
    if kind == "add":
        return [Change(None, text(10 * chance.randrange(12), layer, tag=(number, layer))) for layer in range(2)]
    if kind == "shift":
        start, delta = 10 * chance.randrange(8), chance.choice([-10, 10, 20])
        return [update(item, {"Frame": item.frame + delta}) for item in items if item.frame >= start]
    item = chance.choice(items)
    return [update(item, {"Text": chance.choice("xyz") + str(number)}) if kind == "reword" else Change(item, None)]


def random_history(seed):
    chance = random.Random(seed)
    states = [loaded([text(10 * slot, words=chance.choice("ab")) for slot in range(8) if chance.random() < 0.7])]
    edits = []
    for number in range(12):
        changes = random_edit(chance, states[-1], number)
        try:
            check(states[-1], changes)
        except Ymm4dError:
            continue
        edits.append(changes)
        states.append(applied(states[-1], changes))
    return states, edits


def test_replay_onto_any_earlier_state_gives_the_last_state():
    for seed in range(400):
        states, edits = random_history(seed)
        for index, state in enumerate(states):
            restored = loaded(state.items, "2")

            played = replay(restored, edits)

            check(restored, played.changes)
            assert content(applied(restored, played.changes)) == content(states[-1]), (seed, index)
            assert played.conflicts == [], (seed, index)
            assert any(played.lost) == (content(state) != content(states[-1])), (seed, index)


def test_replay_onto_a_backup_with_holes_puts_back_each_missing_line_once():
    for seed in range(200):
        states, edits = random_history(seed)
        chance = random.Random(seed)
        restored = loaded([item for item in states[-1].items if not item.tag or chance.random() < 0.7], "2")

        played = replay(restored, edits)

        ours = [item.revision for item in applied(restored, played.changes).items if item.tag]
        assert sorted(ours) == sorted(item.revision for item in states[-1].items if item.tag), seed


def test_a_composed_history_and_its_inverse_restore_the_timeline():
    for seed in range(100):
        states, edits = random_history(seed)
        net = compose(edits)

        assert content(applied(states[0], net)) == content(states[-1])
        assert content(applied(states[-1], inverse(net))) == content(states[0])


def test_what_a_person_changed_or_put_in_the_way_is_reported_not_overwritten():
    first = loaded([text(0, words="theirs")])
    edits = [
        [update(first.items[0], {"Text": "ours"})],
        [Change(None, text(20, tag="a")), Change(None, text(40, tag="b"))],
    ]
    restored = loaded([text(0, words="changed by hand"), text(25, words="in the way")], "2")

    played = replay(restored, edits)

    assert [change.after.frame for change in played.changes] == [40]
    assert [(row["frame"], row["reason"]) for row in played.conflicts] == [(0, "changed"), (20, "overlap")]


def test_a_split_tag_stays_with_the_holder_that_we_wrote():
    ours = text(0, tag="a")
    pasted = loaded([ours.changed({"Frame": 50}), ours])

    resolved = pasted.with_unique_ids({ours.tag: [ours.revision]})
    assert resolved.item(ours.tag).frame == 0
    assert [item.persistent for item in resolved.items] == [False, True]

    with pytest.raises(Ymm4dError) as refusal:
        pasted.with_unique_ids({}).item(ours.tag)
    assert refusal.value.code == "ITEM_ID_AMBIGUOUS"


@pytest.mark.parametrize("remark", ["", "メモ", "一行目\r\n二行目\n", "\nymm4d: not a tag"])
def test_a_tag_leaves_the_users_remark_as_it_was(remark):
    item = text(0).changed({"Remark": remark}).tagged(make_tag("a"))

    assert (item.remark, item.id) == (remark, make_tag("a"))
    assert item.changed({"Remark": "new"}).tag == item.tag
