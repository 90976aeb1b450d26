// The marker manager: a list with search and filter, beside the form.

import { actionButton, byId, emptyState, fill, h, icon, iconButton, isComposing, refill } from "../dom.js";
import { frameAt, seek, state, watch } from "../state.js";
import { followedItem, markerName, markerTimes, t } from "../text.js";
import { rail, reveal } from "../timeline/view.js";
import { focusNote } from "./composer.js";
import { addMarker, select } from "./edits.js";
import { form, openForm, refreshForm, saveDraft, TYPES } from "./form.js";
import { undoButtons, undoByKey } from "./history.js";
import { refusedInManager } from "./refused.js";

const KATAKANA_OFFSET = 0x60;

const dialog = byId("manager");
const content = dialog.appendChild(h("div.dialog-content"));
const list = h("div.marker-list", { onkeydown: step });
const filters = h("div.segments");
const history = h("div.row");
let book; // It stays with the project that it was opened on.
let search;
let shownType = null;

export function openManager(focused) {
  if (dialog.open) return;
  [book, shownType] = [state.book, null];
  search = h("input", { type: "search", placeholder: t("manager.search"), "aria-label": t("manager.search") });
  search.addEventListener("input", showList);
  dialog.setAttribute("aria-label", t("manager.title"));
  fill(
    content,
    h(
      "div.panel-bar",
      {},
      h("h2", {}, t("manager.title")),
      h("span.muted.spacer", {}, book.name),
      history,
      actionButton("button", "add", addNote, icon("plus"), t("manager.addNote")),
      iconButton("close", t("close"), close),
    ),
    refusedInManager,
    h("div.manager-body", {}, h("div.marker-finder", {}, search, filters, list), form),
  );
  dialog.showModal();
  openForm(book);
  showList();
  const current = list.querySelector("[aria-current=true]");
  current?.scrollIntoView({ block: "center" });
  (form.elements.namedItem(focused) ?? current ?? search).focus();
}

function close() {
  if (!saveDraft()) return;
  dialog.close();
  // Now, since by the time of the dialog's close event the next key may have begun a note.
  if (!focusNote()) rail.focus();
}

function addNote() {
  if (!saveDraft()) return;
  shownType = null;
  search.value = "";
  addMarker(book, { type: "note", color: "amber" });
  form.elements.namedItem("notes").focus();
}

function choose(marker) {
  if (!saveDraft()) return;
  select(book, marker.id);
  if (book !== state.book) return;
  seek(frameAt(marker.time));
  reveal(marker.time);
}

function step(event) {
  const side = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  const neighbour = side && event.target[side];
  if (!neighbour) return;
  event.preventDefault();
  neighbour.focus();
  neighbour.click();
}

function row(marker, isTabStop) {
  const frames = [marker.time, marker.endTime].filter((time) => time !== undefined).map(frameAt);
  const place = [markerTimes(marker), t("frame", { frame: frames.join(" – ") }), followedItem(marker)];
  const current = String(marker.id === book.selected);
  return h(
    `button.marker-row.${marker.color}`,
    { "data-key": marker.id, "aria-current": current, tabindex: isTabStop ? 0 : -1, onclick: () => choose(marker) },
    h("strong", {}, markerName(marker).slice(0, 240)),
    h("span.muted", {}, place.filter(Boolean).join(" · ")),
    h("span.chip", {}, t(`type.${marker.type}`)),
  );
}

/** Text as it is searched: width, case and the two kinds of kana make no difference. */
const plain = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[ァ-ヶ]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) - KATAKANA_OFFSET));

function matching(markers, query) {
  const words = plain(query).split(/\s+/).filter(Boolean);
  const hasAll = (text) => words.every((word) => text.includes(word));
  return markers.filter((marker) => hasAll(plain(`${marker.title} ${marker.notes} ${followedItem(marker)}`)));
}

function showList() {
  const found = matching(book.markers, search.value);
  refill(history, undoButtons(book, saveDraft));
  const ofType = (type) => found.filter((marker) => !type || marker.type === type);
  const filter = (type) =>
    h(
      "button",
      {
        "aria-pressed": String(type === shownType),
        "data-key": type ?? "all",
        onclick: () => ((shownType = type), showList()),
      },
      t(`type.${type ?? "all"}`),
      h("small", {}, String(ofType(type).length)),
    );
  refill(filters, [null, ...TYPES].map(filter));
  const shown = ofType(shownType);
  const tabStop = shown.find((marker) => marker.id === book.selected) ?? shown[0];
  refill(list, tabStop ? shown.map((marker) => row(marker, marker === tabStop)) : emptyState(t("manager.none")));
}

// Not the dialog's own cancel event, which a browser honours only once in a row.
addEventListener("keydown", (event) => {
  if (dialog.open && undoByKey(event, book, saveDraft)) return;
  if (!dialog.open || event.key !== "Escape" || isComposing(event)) return;
  event.preventDefault();
  close();
});
dialog.addEventListener("cancel", (event) => event.preventDefault());
watch(["book", "selection"], () => dialog.open && (refreshForm(), showList()));
