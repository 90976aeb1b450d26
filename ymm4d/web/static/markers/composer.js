// The box for a quick note. It takes the keyboard in the same moment as the key that opens it.

import { byId, fill, h, isComposing } from "../dom.js";
import { toastFailure } from "../notices.js";
import { pause, play } from "../playback/player.js";
import { currentLine } from "../script/lines.js";
import { fps, state, watch } from "../state.js";
import { clock, t, tidySeconds } from "../text.js";
import { rail } from "../timeline/view.js";
import { addMarker } from "./edits.js";

const form = byId("composer");
const subject = h("label", { for: "note-text" });
const text = h("textarea", { id: "note-text", rows: 2, maxlength: 20000 });
const buttons = h("div.row");
let note = null; // Its book, time and line, fixed once something is typed.

export const hasNoteDraft = () => note !== null && text.value.trim() !== "";

/** False if no note is open. */
export function focusNote() {
  if (note) text.focus({ preventScroll: true });
  return note !== null;
}

export function beginNote(line = currentLine()) {
  const { book } = state;
  if (!book.canEdit) return toastFailure(book.told.failure);
  const wasPlaying = state.playing;
  pause();
  save();
  note = { book, wasPlaying, ...placeOn(line) };
  show();
  text.focus();
}

function placeOn(line) {
  const frame = line ? Math.min(Math.max(state.playhead, line.frame), line.end - 1) : state.playhead;
  return { line, time: tidySeconds(frame / fps()) };
}

/** Someone who goes to another line before typing means that one. */
function followSeeking() {
  if (note?.book !== state.book || text.value) return;
  Object.assign(note, placeOn(currentLine()));
  show();
}

function save() {
  if (hasNoteDraft()) {
    const { book, line, time } = note;
    const { id, character, frame, namingWords } = line ?? {};
    const followsItem = { item_id: id, type: "VoiceItem", character, frame, text: namingWords };
    addMarker(book, { type: "note", color: "amber", time, notes: text.value.trim(), ...(line && { followsItem }) });
  }
  text.value = "";
}

function close() {
  const goesOn = note.wasPlaying && note.book === state.book;
  save();
  note = null;
  show();
  rail.focus({ preventScroll: true });
  if (goesOn) play();
}

function show() {
  form.hidden = !note;
  if (!note) return;
  const { book, line, time } = note;
  fill(
    subject,
    h("span.chip.warning", {}, t("type.note")),
    book !== state.book && h("span.chip", {}, book.name),
    h("span.muted", {}, clock(time, 2)),
    line && h("span.about", {}, `${line.character}: ${line.words}`),
  );
  text.placeholder = t("form.notes.hint");
}

function showButtons() {
  fill(
    buttons,
    h("span.muted.spacer", {}, t("note.hint")),
    h("button", { type: "button", onclick: () => ((text.value = ""), close()) }, t("note.discard")),
    h("button.primary", {}, t("note.save")),
  );
}

form.addEventListener("submit", (event) => (event.preventDefault(), close()));
text.addEventListener("keydown", (event) => {
  const saves = event.key === "Enter" && !event.shiftKey;
  if (isComposing(event) || !(saves || event.key === "Escape")) return;
  event.preventDefault();
  // Enter in an empty box is the habit of opening a marker to type in it, so the box stays.
  if (!saves || hasNoteDraft()) close();
});

fill(form, subject, text, buttons);
watch(["book", "language"], show);
watch(["sought"], followSeeking);
watch(["language"], showButtons);
