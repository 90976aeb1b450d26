// Where things are on the rail: zoom, scrolling, and the rows of layers and markers.

import { byId } from "../dom.js";
import { clamp, fps, isOpen, state, update, watch } from "../state.js";
import { markerName } from "../text.js";

export const GUTTER = 148;
export const MARGIN = 12; // So that a flag at 0 s is whole.
export const RULER = 38;
export const FLAG_TOP = 21;
export const LANE_ROW = 22;
export const LAYER_ROW = 23;
const MOST_LANE_ROWS = 4;
const MOST_PIXELS = 8_000_000; // Browsers lay out no more than about twice this.
const MOST_FRAME_PIXELS = 40;
const LONGEST_LABEL = 200;

export const rail = byId("rail");

export const view = {
  width: 0,
  height: 0,
  left: 0,
  top: 0,
  scale: 1, // Pixels per second.
  fitted: true, // Then the scale follows the project's length.
  seconds: 10,
  layers: [],
  edges: [], // Of all items, in seconds, ascending.
  lane: [], // {marker, row, width} for each marker.
  laneRows: 0,
};

export const xOf = (seconds) => GUTTER + MARGIN + seconds * view.scale - view.left;
export const secondsAt = (x) => (x - GUTTER - MARGIN + view.left) / view.scale;
export const headHeight = () => RULER + (state.laneOpen ? Math.max(view.laneRows, 1) * LANE_ROW + 6 : 0);
export const laneTop = (row) => RULER + 4 + row * LANE_ROW;

const fittingScale = () => Math.max(view.width - GUTTER - 2 * MARGIN - 24, 50) / view.seconds;
const largestScale = () => Math.max(Math.min(MOST_FRAME_PIXELS * fps(), MOST_PIXELS / view.seconds), fittingScale());

/** Keeps the time under `x` in place: by default the playhead, or the middle if that is out of sight. */
export function zoom(factor, x = anchor()) {
  const seconds = secondsAt(x);
  view.scale = clamp(view.scale * factor, fittingScale(), largestScale());
  view.fitted = view.scale === fittingScale();
  layOut();
  scrollTo(view.left + xOf(seconds) - x);
}

export function fit() {
  view.fitted = true;
  layOut();
}

/** A theme's backgrounds fill the first layers, and would otherwise be all that is in sight. */
export function revealVoices() {
  const hasVoices = (layer) => layer.items.some((item) => item.type === "VoiceItem");
  const bottom = (view.layers.findLastIndex(hasVoices) + 2) * LAYER_ROW; // A row to spare, for the lane to grow.
  const hiddenRows = Math.ceil((headHeight() + bottom - view.height) / LAYER_ROW);
  rail.scrollTop = clamp(hiddenRows, 0, Math.max(view.layers.findIndex(hasVoices), 0)) * LAYER_ROW;
  readScroll();
}

export function reveal(seconds = state.playhead / fps()) {
  if (!isInSight(xOf(seconds))) scrollTo(view.left + xOf(seconds) - (GUTTER + view.width) / 2);
}

export function scrollTo(left) {
  rail.scrollLeft = left;
  readScroll();
}

const letterWidth = (letter) => (letter > "\u1100" ? 12 : 6.6);

/** By estimate, because measuring thousands of labels for each picture would take too long. */
export function shortened(text, room) {
  let [width, kept] = [0, ""];
  for (const letter of text) {
    if (width + letterWidth(letter) > room) return { text: kept && `${[...kept].slice(0, -1).join("")}…`, width };
    width += letterWidth(letter);
    kept += letter;
  }
  return { text, width };
}

const isInSight = (x) => x >= GUTTER && x <= view.width - MARGIN;

function anchor() {
  const x = xOf(state.playhead / fps());
  return isInSight(x) ? x : (GUTTER + view.width) / 2;
}

function readScroll() {
  [view.left, view.top] = [rail.scrollLeft, rail.scrollTop];
  update({ view });
}

function readItems() {
  const layers = new Map();
  const edges = new Set();
  for (const [number, frame, length, type, label, character] of isOpen() ? state.timeline.items : []) {
    if (!layers.has(number)) layers.set(number, { number, name: state.timeline.layerNames[number], items: [] });
    const { items } = layers.get(number);
    const [start, end] = [frame / fps(), (frame + length) / fps()];
    // `reach` only ever rises, even where items overlap, so that it can be searched.
    items.push({ start, end, reach: Math.max(end, items.at(-1)?.reach ?? 0), type, label, character });
    edges.add(start).add(end);
  }
  view.layers = [...layers.values()].sort((a, b) => a.number - b.number);
  view.edges = Float64Array.from(edges).sort();
}

/** Each marker takes the first row with room. Where there is none, the one before it gives up its label. */
function arrangeLane(markers) {
  const last = [];
  const endOf = (entry) => entry.marker.time * view.scale + entry.width;
  view.lane = markers.map((marker) => {
    const x = marker.time * view.scale;
    const label = markerName(marker).slice(0, 60);
    const span = marker.type === "range" ? Math.max((marker.endTime - marker.time) * view.scale, 4) : 0;
    const entry = { marker, label, width: Math.max(span, shortened(label, LONGEST_LABEL).width + 20) };
    entry.row = last.findIndex((before) => endOf(before) + 2 <= x);
    if (entry.row < 0 && last.length < MOST_LANE_ROWS) entry.row = last.length;
    if (entry.row < 0) {
      const before = last.reduce((a, b) => (endOf(a) <= endOf(b) ? a : b));
      before.width = Math.max(x - before.marker.time * view.scale - 2, 3);
      entry.row = before.row;
    }
    return (last[entry.row] = entry);
  });
  view.laneRows = last.length;
}

function layOut() {
  const markers = isOpen() ? state.book.markers : [];
  const ends = markers.map((marker) => marker.endTime ?? marker.time);
  view.seconds = Math.max(10, isOpen() ? state.timeline.end / fps() : 0, ...ends);
  [view.width, view.height] = [rail.clientWidth, rail.clientHeight];
  view.scale = view.fitted ? fittingScale() : clamp(view.scale, fittingScale(), largestScale());
  arrangeLane(markers);
  const { style } = byId("rail-extent");
  style.width = view.fitted ? "" : `${Math.ceil(view.width + view.seconds * (view.scale - fittingScale()))}px`;
  style.height = `${Math.max(view.height, headHeight() + view.layers.length * LAYER_ROW + 2)}px`;
  readScroll();
}

let wasInSight = false;

/** Turns the page under a playhead that runs off it, unless the person has scrolled away to look at something. */
function followPlayback() {
  const x = xOf(state.playhead / fps());
  if (state.playing && wasInSight && !isInSight(x)) scrollTo(view.left + x - GUTTER - MARGIN);
  wasInSight = isInSight(xOf(state.playhead / fps()));
}

watch(["playhead"], followPlayback);
watch(["view"], () => (wasInSight = isInSight(xOf(state.playhead / fps()))));
watch(["project", "timeline"], readItems);
watch(["project", "timeline", "book", "laneOpen", "language"], layOut);
new ResizeObserver(layOut).observe(rail);
rail.addEventListener("scroll", readScroll);
