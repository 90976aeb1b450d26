// The keyboard, and the sheet that lists it.

import { byId, fill, h, iconButton } from "../dom.js";
import { addMarker, deleteMarker, previewed, retimeMarker, select } from "../markers/edits.js";
import { openManager } from "../markers/manager.js";
import { announce } from "../notices.js";
import { findMarker, fps, frameAt, isOpen, seek, state } from "../state.js";
import { frameClock, t } from "../text.js";
import { isDragging } from "./pointer.js";
import { moved, resized } from "./snapping.js";
import { fit, rail, reveal, zoom } from "./view.js";

export const ZOOM_STEP = 2;

const SHEET = {
  add: ["M"],
  manager: ["Shift", "M"],
  step: ["←", "→"],
  ends: ["Home", "End"],
  neighbour: ["[", "]"],
  nudge: [",", "."],
  resize: ["<", ">"],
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
  const { markers } = state.markers;
  // By position in the list while on a marker, so that markers at one time are all reached.
  const at = markers.findIndex((each) => each.id === state.selectedMarker && frameAt(each.time) === state.playhead);
  const ahead = (marker) => (frameAt(marker.time) - state.playhead) * direction >= 0;
  const marker = at >= 0 ? markers[at + direction] : markers[direction > 0 ? "find" : "findLast"](ahead);
  if (!marker) return;
  go(frameAt(marker.time));
  select(marker.id);
}

function withSelected(use) {
  const marker = findMarker(state.selectedMarker);
  if (marker) use(previewed(marker));
}

function nudge(change, frames) {
  withSelected((marker) => {
    if (change === resized && marker.type !== "range") return;
    const { times } = change(marker, frames / fps());
    if (times.time !== marker.time || times.endTime !== marker.endTime) retimeMarker(marker, times);
  });
}

const ANYWHERE = {
  m: (event) => event.repeat || (event.shiftKey ? openManager() : addMarker().then(() => rail.focus())),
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
  arrowleft: (event) => go(state.playhead - (event.shiftKey ? fps() : 1)),
  arrowright: (event) => go(state.playhead + (event.shiftKey ? fps() : 1)),
  home: () => go(0),
  end: () => go(state.timeline.end - 1),
  ",": () => nudge(moved, -1),
  ".": () => nudge(moved, 1),
  "<": () => nudge(resized, -1),
  ">": () => nudge(resized, 1),
  enter: () => withSelected(() => openManager("title")),
  delete: () => withSelected(deleteMarker),
  backspace: () => withSelected(deleteMarker),
};

addEventListener("keydown", (event) => {
  const busy = document.querySelector("dialog[open]") || isDragging() || event.target.matches?.("video, audio");
  if (busy || !isOpen() || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const run = ANYWHERE[key] ?? ([rail, document.body].includes(event.target) && ON_THE_RAIL[key]);
  if (!run) return;
  event.preventDefault();
  run(event);
});
