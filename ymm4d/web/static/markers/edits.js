// Marker edits. Each shows at once, goes to the daemon in its turn, and can be undone.

import { ask } from "../link.js";
import { announce, toast, toastFailure } from "../notices.js";
import { fps, state, update } from "../state.js";
import { markerName, markerTimes, t, tidySeconds } from "../text.js";

const MOST_STEPS = 200;

let queue = Promise.resolve();

/** The marker as it is drawn, which during a drag is not yet as it is stored. */
export const previewed = (marker) =>
  state.previews.has(marker.id) ? { ...marker, ...state.previews.get(marker.id) } : marker;

export function preview(id, times, guide = null) {
  update({ previews: new Map(times && [[id, times]]), guide });
}

export function select(book, id) {
  book.selected = id;
  update({ selection: id });
  const marker = book.find(id);
  if (marker) announce(`${t(`type.${marker.type}`)} ${markerTimes(marker)} ${marker.title}`);
}

export function addMarker(book, fields = {}) {
  const id = `m-${crypto.randomUUID().slice(0, 8)}`;
  const time = tidySeconds((book === state.book ? state.playhead : book.playhead) / fps());
  const after = { id, type: "marker", time, title: "", notes: "", color: "cyan", ...fields };
  edit(book, [{ id, before: null, after }]);
  select(book, id);
}

/** `before` is the marker as the person saw it. What someone else changed in the same fields is not overwritten. */
export function updateMarker(book, before, fields) {
  const differs = (name) => name in fields && fields[name] !== before[name];
  if (!Object.keys(fields).some(differs)) return;
  const untied = ["time", "type", "follow"].some(differs) && { followsItem: undefined, followsScene: undefined };
  edit(book, [{ id: before.id, before, after: { ...before, ...untied, ...fields } }]);
}

export function deleteMarker(book, marker) {
  const step = edit(book, [{ id: marker.id, before: marker, after: null }]);
  toast(t("marker.deleted", { name: markerName(marker) }), { label: t("undo"), run: () => undo(book, step) });
}

/** Makes markers that the daemon has added by itself one step to undo. */
export function noteAdded(book, markers) {
  if (markers.length) remember(book, markers.map((after) => ({ id: after.id, before: null, after })));
  book.publish();
}

export const undo = (book, step = book.undoSteps.at(-1)) => turn(book, step, book.undoSteps, book.redoSteps, "undone");
export const redo = (book) => turn(book, book.redoSteps.at(-1), book.redoSteps, book.undoSteps, "redone");

function turn(book, step, from, to, wording) {
  if (!remove(from, step)) return;
  const inverse = step.map(({ id, before, after }) => ({ id, before: after, after: before }));
  to.push(inverse);
  send(book, inverse);
  toast(t(`marker.${wording}`, { name: markerName(step[0].before ?? step[0].after) }));
}

export function edit(book, changes) {
  remember(book, changes);
  send(book, changes);
  return changes;
}

function remember(book, changes) {
  book.undoSteps = [...book.undoSteps.slice(-MOST_STEPS), changes];
  book.redoSteps = [];
}

const remove = (list, entry) => list.includes(entry) && list.splice(list.indexOf(entry), 1);

function send(book, changes) {
  async function deliver() {
    const reply = await ask("markers", { ...book.place, changes });
    remove(book.pending, changes);
    if (reply.success) noteSaved(book, changes, reply.changes.markers);
    else noteRefused(book, changes, reply);
    book.publish();
  }

  book.pending.push(changes);
  book.publish();
  queue = queue.then(deliver);
}

/** Only the daemon knows which item a marker landed on, and a redo must put it back there. */
function noteSaved(book, changes, { added = [], modified = [] } = {}) {
  const stored = book === state.book ? book.told.markers : [...added, ...modified.map(({ after }) => after)];
  for (const change of changes) {
    const now = change.after && stored.find(({ id }) => id === change.id);
    if (now) change.after = change.before ? { ...change.after, followsItem: now.followsItem } : now;
  }
  book.noteSaved(changes);
  // Not after an undo, where the offer would take back an older step that is out of sight.
  if (book === state.book || !book.undoSteps.includes(changes)) return;
  const names = { name: markerName(changes[0].after ?? changes[0].before), project: book.name };
  toast(t("marker.savedIn", names), { label: t("undo"), run: () => undo(book, changes) });
}

/** What a person has typed is never dropped: it stays on the screen until they say what to do with it. */
function noteRefused(book, changes, failure) {
  for (const steps of [book.undoSteps, book.redoSteps]) remove(steps, changes);
  const [{ before, after }] = changes;
  const typed = ["title", "notes"].filter((name) => after && after[name] !== (before?.[name] ?? ""));
  if (typed.length) update({ refused: [...state.refused, { book, changes, typed, failure }] });
  else toastFailure(failure);
}
