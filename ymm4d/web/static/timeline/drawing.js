// Paints the part of the timeline that is in sight, on one canvas.

import { byId } from "../dom.js";
import { previewed } from "../markers/edits.js";
import { firstWhere, fps, isOpen, state, watch } from "../state.js";
import { clock, markerTimes, t, translated } from "../text.js";
import {
  FLAG_TOP,
  GUTTER,
  headHeight,
  LANE_ROW,
  laneTop,
  LAYER_ROW,
  RULER,
  secondsAt,
  shortened,
  view,
  xOf,
} from "./view.js";

const CROWDED_PIXELS = 4;
const TICK_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600];
// How far a flag's corners and its middle reach: a pennant, a swallowtail and squares.
const FLAG_SHAPES = { marker: [0, 11], chapter: [11, 6], range: [7, 7], note: [10, 10] };
const ITEM_COLORS = {
  VoiceItem: "voice",
  TextItem: "caption",
  VideoItem: "video",
  ImageItem: "image",
  AudioItem: "audio",
  TachieItem: "figure",
  TachieFaceItem: "figure",
};

const canvas = byId("rail-canvas");
const pen = canvas.getContext("2d", { alpha: false });
const colors = new Map();
let requested = false;
let playheadDrawnAt = null;
let ink = null;
// All that stands still during a drag or playback is painted once, and copied from here.
const backdrop = document.createElement("canvas");
let backdropFor = null;

function color(name) {
  if (!colors.has(name)) colors.set(name, getComputedStyle(canvas).getPropertyValue(`--${name}`));
  return colors.get(name);
}

/** Setting a style parses it, and most shapes have the colour of the one before. */
function dip(name) {
  if (name !== ink) pen.fillStyle = color(name);
  ink = name;
}

function box(name, x, y, width, height, radius = 0) {
  dip(name);
  if (!radius || width < 12) return pen.fillRect(x, y, width, height);
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

/** The part of a stretch that is near the screen, as [x, width]: at high zoom the whole is millions of pixels. */
function span(start, end) {
  const x = Math.round(Math.max(xOf(start), GUTTER - 8));
  return [x, Math.round(Math.min(xOf(end), view.width + 8)) - x];
}

function label(name, text, x, y, room = Infinity) {
  if (room < 22) return;
  dip(name);
  pen.fillText(shortened(text, room).text, x, y, Math.min(room, view.width));
}

function layersInSight() {
  const first = Math.floor(view.top / LAYER_ROW);
  const shown = view.layers.slice(first, first + Math.ceil(view.height / LAYER_ROW));
  return shown.map((layer, index) => [layer, headHeight() + (first + index) * LAYER_ROW - Math.round(view.top)]);
}

const isSliver = (item) => (item.end - item.start) * view.scale < CROWDED_PIXELS;

/** Slivers that all but touch are painted as one stretch. */
const blursInto = (end, item, next) =>
  next?.type === item.type && isSliver(item) && isSliver(next) && (next.start - end) * view.scale < 1;

function drawItems() {
  const [from, to] = [secondsAt(GUTTER), secondsAt(view.width)];
  for (const [{ items }, y] of layersInSight()) {
    box("grid", 0, y + LAYER_ROW, view.width, 1);
    for (let index = firstWhere(items, (item) => item.reach > from); items[index]?.start < to; index++) {
      const item = items[index];
      let { end } = item;
      while (blursInto(end, items[index], items[index + 1])) end = Math.max(end, items[++index].end);
      const [x, width] = span(item.start, end);
      box(ITEM_COLORS[item.type] ?? "other", x, y + 2, Math.max(width - 1, 1), LAYER_ROW - 3, 4);
      const left = Math.max(x, GUTTER) + 6;
      const room = isSliver(item) ? 0 : x + width - left - 4;
      label("text", item.label || itemKind(item), left, y + LAYER_ROW / 2 + 1, room);
    }
  }
}

export const itemKind = (item) => translated(`item.${item.type}`) ?? item.type.replace(/Item$/, "");

function ticks() {
  const step = TICK_SECONDS.find((seconds) => seconds * view.scale >= 72) ?? TICK_SECONDS.at(-1);
  const first = Math.max(Math.floor(secondsAt(GUTTER) / step), 0);
  const count = Math.ceil(secondsAt(view.width) / step) - first;
  return Array.from({ length: count }, (_, index) => (first + index) * step).map((seconds) => ({
    x: Math.round(xOf(seconds)),
    text: clock(seconds, step < 1 ? 1 : 0),
  }));
}

function drawHead(marks) {
  box("surface", 0, 0, view.width, headHeight());
  box("sunken", 0, 0, view.width, RULER);
  box("line", 0, RULER - 1, view.width, 1);
  box("line", 0, headHeight() - 1, view.width, 1);
  for (const { x, text } of marks) {
    box("line-strong", x, 4, 1, 13);
    if (x + 5 + pen.measureText(text).width < view.width) label("muted", text, x + 5, 11);
  }
}

function drawFlag(marker, selected, crowded) {
  const x = Math.round(xOf(marker.time));
  if (marker.type === "range" && xOf(marker.endTime) - x >= CROWDED_PIXELS) {
    const [left, width] = span(marker.time, marker.endTime);
    box(marker.color, left, RULER - 5, width, 4);
    box(marker.color, left + width - 1, FLAG_TOP + 4, 2, RULER - FLAG_TOP - 5);
  }
  box(marker.color, x - 1, FLAG_TOP, 2, RULER - FLAG_TOP - 1);
  if (crowded) return;
  const [corner, tip] = FLAG_SHAPES[marker.type];
  if (tip === corner) {
    pen.fillRect(x, FLAG_TOP, corner, 9);
  } else {
    pen.beginPath();
    for (const [dx, dy] of [[0, 0], [corner, 0], [tip, 5], [corner, 10], [0, 10]]) pen.lineTo(x + dx, FLAG_TOP + dy);
    pen.fill();
  }
  if (selected) outline("text", x - 3.5, FLAG_TOP - 2.5, 17, RULER - FLAG_TOP + 1);
}

function outline(name, ...bounds) {
  pen.strokeStyle = color(name);
  pen.beginPath();
  pen.roundRect(...bounds, 4);
  pen.stroke();
}

function drawLaneEntry(entry, marker, selected) {
  const [x, y, height] = [Math.round(xOf(marker.time)), laneTop(entry.row), LANE_ROW - 3];
  const isRange = marker.type === "range";
  const [left, width] = isRange ? span(marker.time, marker.endTime) : [x, entry.width];
  if (width <= CROWDED_PIXELS && !selected) return box(marker.color, x - 1, y, 3, height);
  box(`${marker.color}-soft`, left, y, width, height, 3);
  box(marker.color, x - 1, y, 3, height);
  if (isRange) box(marker.color, left + width - 2, y, 3, height);
  const textLeft = Math.max(left, isRange ? GUTTER : left) + 8;
  label("text", entry.label, textLeft, y + height / 2 + 0.5, Math.max(x + entry.width - textLeft - 4, 0));
  if (selected) outline("text", left - 1.5, y - 0.5, width + 3, height + 1);
}

function drawMarker(entry, next) {
  const marker = previewed(entry.marker);
  const selected = marker.id === state.book.selected;
  const x = xOf(marker.time);
  if (x > view.width + 8 || Math.max(x + entry.width, xOf(marker.endTime ?? 0)) < GUTTER - 16) return;
  drawFlag(marker, selected, next && xOf(next.marker.time) - x < CROWDED_PIXELS && next.marker.time > marker.time);
  if (state.laneOpen) drawLaneEntry(entry, marker, selected);
  if (selected) drawReach(marker);
}

/** Down through the layers, to show what the selected marker is about. */
function drawReach(marker) {
  const [x, width] = span(marker.time, marker.endTime ?? marker.time);
  box(marker.color, x, headHeight(), 1, view.height);
  pen.globalAlpha = 0.14;
  box(marker.color, x, headHeight(), Math.max(width, 0), view.height);
  pen.globalAlpha = 1;
}

const playheadX = () => Math.round(xOf(state.playhead / fps()));

function drawCursors() {
  const x = (playheadDrawnAt = playheadX());
  box("brand", x - 1, 0, 2, view.height);
  pen.beginPath();
  for (const [dx, y] of [[-6, 0], [6, 0], [6, 5], [0, 11], [-6, 5]]) pen.lineTo(x + dx, y);
  pen.fill();
  if (state.guide !== null) {
    const guide = Math.round(xOf(state.guide));
    for (let y = 0; y < view.height; y += 8) box("text", guide - 1, y, 2, 5);
  }
  for (const times of state.previews.values()) {
    const text = markerTimes(times);
    const width = pen.measureText(text).width + 14;
    const left = Math.min(Math.max(xOf(times.time) + 4, GUTTER), view.width - width);
    box("text", left, 1, width, 17, 4);
    label("surface", text, left + 7, 10);
  }
}

function drawGutter() {
  box("surface", 0, 0, GUTTER, view.height);
  for (const [{ number, name, items }, y] of layersInSight()) {
    const middle = y + LAYER_ROW / 2 + 1;
    box("grid", 0, y + LAYER_ROW, GUTTER, 1);
    label("muted", String(number).padStart(2, "0"), 14, middle, 24);
    label("text", name ?? items[0].character ?? itemKind(items[0]), 40, middle, GUTTER - 46);
  }
  box("surface", 0, 0, GUTTER, headHeight());
  box("sunken", 0, 0, GUTTER, RULER);
  for (const y of [RULER, headHeight()]) box("line", 0, y - 1, GUTTER, 1);
  box("line", GUTTER - 1, 0, 1, view.height);
  label("muted", t("timeline.items", { count: state.timeline.items.length }), 14, RULER / 2);
  if (state.laneOpen) label("muted", t("manager.title"), 14, laneTop(0) + LANE_ROW / 2 - 1);
}

function resize() {
  const [width, height] = [view.width, view.height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  Object.assign(canvas.style, { width: `${view.width}px`, height: `${view.height}px` });
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.font = `12px ${color("font")}`;
  pen.textBaseline = "middle";
}

function drawBackdrop(moves) {
  const marks = ticks();
  const end = Math.max(xOf(state.timeline.end / fps()), 0);
  box("sunken", end, 0, Math.max(view.width - end, 0), view.height);
  for (const { x } of marks) box("grid", x, 0, 1, view.height);
  drawItems();
  drawHead(marks);
  view.lane.forEach((entry, index) => moves(entry) || drawMarker(entry, view.lane[index + 1]));
}

function draw() {
  requested = false;
  resize();
  ink = null;
  box("surface", 0, 0, view.width, view.height);
  if (!isOpen()) return label("muted", t(state.project ? "project.none" : "link.connecting"), 14, 28);
  const moves = ({ marker }) => marker.id === state.book.selected || state.previews.has(marker.id);
  const activity = [...state.previews.keys()].join() || (state.playing && "playing");
  if (activity && activity === backdropFor) {
    pen.drawImage(backdrop, 0, 0, canvas.width / devicePixelRatio, canvas.height / devicePixelRatio);
  } else {
    drawBackdrop(moves);
    if (activity) Object.assign(backdrop, { width: canvas.width, height: canvas.height });
    if (activity) backdrop.getContext("2d").drawImage(canvas, 0, 0);
    backdropFor = activity;
  }
  for (const entry of view.lane.filter(moves)) drawMarker(entry);
  drawCursors();
  drawGutter();
  if (!view.layers.length) label("muted", t("timeline.empty"), GUTTER + 32, headHeight() + 28);
}

function requestDrawing() {
  if (!requested) requestAnimationFrame(draw);
  requested = true;
}

watch(["theme"], () => colors.clear());
watch(["view", "selection", "theme"], () => (backdropFor = null));
watch(["view", "previews", "selection", "theme"], requestDrawing);
watch(["playhead"], () => playheadX() === playheadDrawnAt || requestDrawing());
