// The script beside the picture: who says what, how it is read, and the notes on it. It follows the playhead.

import { byId, emptyState, fill, h, iconButton, refill } from "../dom.js";
import { beginNote } from "../markers/composer.js";
import { select } from "../markers/edits.js";
import { openManager } from "../markers/manager.js";
import { fps, state, watch } from "../state.js";
import { clock, markerName, t } from "../text.js";
import { reveal } from "../timeline/view.js";
import { currentLine, goToLine, lines } from "./lines.js";

const TONES = ["rose", "amber", "green", "violet", "cyan"];
const READING_MILLISECONDS = 3000; // After a person scrolls, the script stays where they put it for this long.

const panel = byId("script");
let rows = new Map(); // Line id -> {element, key}. Rows are kept, since an edit changes few of thousands.
let current = null;
let scrolledAt = -Infinity;

function noteButton(note) {
  const onclick = () => (select(state.book, note.id), openManager("notes"));
  return h("button.line-note", { onclick }, note.notes.trim() || markerName(note));
}

function parts(line, tone, notes) {
  const go = () => (goToLine(line), reveal());
  const speech = [h("span.words", {}, line.words), line.reading && h("span.reading.muted", {}, line.reading)];
  return [
    h(
      "button.line",
      { tabindex: -1, onclick: go },
      h("time.muted", {}, clock(line.frame / fps())),
      h(`span.speaker.${tone}`, { title: line.character }, line.character),
      h("span.speech", {}, speech),
    ),
    iconButton("note", t("script.note"), () => (line.id === currentLine()?.id || go(), beginNote(line))),
    notes.map(noteButton),
  ];
}

function show() {
  const speakers = [...new Set(lines().map((line) => line.character))];
  const notes = state.book.markers.filter((marker) => marker.type === "note");
  const notesByLine = Map.groupBy(notes, (note) => note.followsItem?.item_id);
  const row = (line) => {
    const inputs = [line, TONES[speakers.indexOf(line.character) % TONES.length], notesByLine.get(line.id) ?? []];
    const key = JSON.stringify([inputs, state.language, fps()]);
    const element = rows.get(line.id)?.element ?? h("div.script-row");
    if (rows.get(line.id)?.key !== key) refill(element, parts(...inputs));
    return [line.id, { element, key }];
  };
  rows = new Map(lines().map(row));
  const elements = [...rows.values()].map(({ element }) => element);
  const { children } = panel;
  const isInPlace = elements.length === children.length && elements.every((each, at) => children[at] === each);
  if (state.project?.failure) fill(panel, emptyState(t("project.none")));
  else if (!elements.length) fill(panel, emptyState(t("script.none"), t("script.none.hint")));
  else if (!isInPlace) refill(panel, elements);
  follow();
}

function follow() {
  const element = rows.get(currentLine()?.id)?.element ?? null;
  if (element === current) return;
  current?.removeAttribute("aria-current");
  current = element;
  current?.setAttribute("aria-current", "true");
  if (performance.now() - scrolledAt > READING_MILLISECONDS) scrollToCurrent();
}

function scrollToCurrent() {
  if (current) panel.scrollTop = current.offsetTop - (panel.clientHeight - current.offsetHeight) / 2;
}

for (const type of ["wheel", "pointerdown"]) {
  panel.addEventListener(type, () => (scrolledAt = performance.now()), { passive: true });
}
new ResizeObserver(() => current?.scrollIntoView({ block: "nearest" })).observe(panel);
watch(["project", "timeline", "book", "language"], show);
watch(["playhead"], follow);
