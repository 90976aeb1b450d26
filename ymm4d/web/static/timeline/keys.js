// The keyboard, and the sheet that lists it.

import { byId, fill, h, iconButton } from "../dom.js";
import { beginNote, focusNote } from "../markers/composer.js";
import { deleteMarker, select, updateMarker } from "../markers/edits.js";
import { undoByKey } from "../markers/history.js";
import { openManager } from "../markers/manager.js";
import { announce } from "../notices.js";
import { togglePlayback } from "../playback/player.js";
import { goToLine, neighbouringLine } from "../script/lines.js";
import { fps, frameAt, isOpen, lastFrame, seek, state } from "../state.js";
import { frameClock, t } from "../text.js";
import { isDragging } from "./pointer.js";
import { moved, resized, trimmed } from "./snapping.js";
import { fit, rail, reveal, zoom } from "./view.js";

export const ZOOM_STEP = 2;

const SHEET = {
  play: ["Space"],
  add: ["M"],
  line: ["↑", "↓"],
  undo: ["Ctrl", "Z"],
  manager: ["Shift", "M"],
  step: ["←", "→"],
  ends: ["Home", "End"],
  neighbour: ["[", "]"],
  nudge: [",", "."],
  resize: ["<", ">"],
  trim: ["I", "O"],
  edit: ["Enter"],
  delete: ["Delete"],
  zoom: ["+", "−", "0"],
  free: ["Alt"],
  cancel: ["Esc"],
};

export function showShortcuts() {
  const dialog = byId("shortcuts");
  const closer = iconButton("close", t("close"), () => dialog.close());
  const row = ([name, keys]) => [h("dt", {}, keys.map((key) => h("kbd", {}, key))), h("dd", {}, t(`keys.${name}`))];
  dialog.setAttribute("aria-label", t("keys"));
  fill(
    dialog,
    h("div.panel-bar", {}, h("h2", {}, t("keys")), h("span.spacer"), closer),
    h("dl", {}, Object.entries(SHEET).map(row)),
  ).showModal();
}

function go(frame) {
  seek(frame);
  reveal();
  announce(frameClock(state.playhead));
}

function goToNeighbour(direction) {
  const { markers, selected } = state.book;
  const frameOf = (marker) => Math.min(frameAt(marker.time), lastFrame());
  // By position in the list while on a marker, so that markers at one time are all reached.
  const at = markers.findIndex((each) => each.id === selected && frameOf(each) === state.playhead);
  const isBehind = (marker) => (frameOf(marker) - state.playhead) * direction < 0;
  // A selected one that was just nudged is not the next.
  const isNudged = (marker) => marker.id === selected && Math.abs(frameOf(marker) - state.playhead) < fps();
  const ahead = (marker) => !isBehind(marker) && !isNudged(marker);
  const marker = at >= 0 ? markers[at + direction] : markers[direction > 0 ? "find" : "findLast"](ahead);
  if (!marker) return;
  seek(frameOf(marker));
  reveal(marker.time);
  select(state.book, marker.id);
}

function goToNeighbouringLine(direction) {
  const line = neighbouringLine(direction);
  if (!line) return;
  goToLine(line);
  reveal();
  announce(`${line.character}: ${line.words}`);
}

function withSelected(use) {
  const marker = state.book.find(state.book.selected);
  if (marker) use(marker);
}

function retime(marker, change, seconds) {
  if (change === moved || marker.type === "range") updateMarker(state.book, marker, change(marker, seconds).times);
}

const nudge = (change, frames) => withSelected((marker) => retime(marker, change, frames / fps()));

const ANYWHERE = {
  m: (event) => event.repeat || (event.shiftKey ? openManager() : beginNote()),
  "[": () => (goToNeighbour(-1), rail.focus()),
  "]": () => (goToNeighbour(1), rail.focus()),
  "+": () => zoom(ZOOM_STEP),
  "=": () => zoom(ZOOM_STEP),
  "-": () => zoom(1 / ZOOM_STEP),
  0: fit,
  "?": showShortcuts,
};

// These mean something else to a button or a list.
const ON_THE_RAIL = {
  " ": (event) => event.repeat || togglePlayback(),
  arrowup: () => goToNeighbouringLine(-1),
  arrowdown: () => goToNeighbouringLine(1),
  arrowleft: (event) => go(state.playhead - (event.shiftKey ? fps() : 1)),
  arrowright: (event) => go(state.playhead + (event.shiftKey ? fps() : 1)),
  home: () => go(0),
  end: () => go(lastFrame()),
  ",": () => nudge(moved, -1),
  ".": () => nudge(moved, 1),
  "<": () => nudge(resized, -1),
  ">": () => nudge(resized, 1),
  i: () => withSelected((marker) => retime(marker, trimmed, state.playhead / fps() - marker.time)),
  o: () => withSelected((marker) => retime(marker, resized, state.playhead / fps() - marker.endTime)),
  enter: () => withSelected(() => openManager("title")),
  // Not Backspace, which someone who is still typing after their note has closed would press.
  delete: () => withSelected((marker) => deleteMarker(state.book, marker)),
};

/** With an IME switched on, a letter comes as "Process", and only its place on the keyboard tells which it is. */
const keyOf = (event) => (event.key === "Process" ? event.code.replace(/^Key/, "") : event.key).toLowerCase();

addEventListener("keydown", (event) => {
  const isTaken = event.target.matches("video, audio, textarea, input, select");
  if (isTaken || event.defaultPrevented || document.querySelector("dialog[open]") || isDragging() || !isOpen()) return;
  if (undoByKey(event, state.book) || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = keyOf(event);
  const run = ANYWHERE[key] ?? ([rail, document.body].includes(event.target) && ON_THE_RAIL[key]);
  if (!run) return;
  event.preventDefault();
  run(event);
});

// A button that is clicked leaves the keys to an open note, or else to the rail. One reached with Tab keeps them.
addEventListener("mousedown", (event) => {
  if (!event.target.closest("button, .screen") || event.target.closest("dialog, form")) return;
  event.preventDefault();
  if (!focusNote()) rail.focus({ preventScroll: true });
});
