// What a job made: video, pictures, findings and changes.

import { actionButton, h, icon } from "../dom.js";
import { noteAdded } from "../markers/edits.js";
import { attempt, toast } from "../notices.js";
import { seek, state } from "../state.js";
import { clock, frameClock, listed, t, timeOfDay, translated } from "../text.js";
import { reveal } from "../timeline/view.js";
import { changeParts } from "./changes.js";

const FACTS = {
  duration_seconds: (seconds) => clock(seconds, 2),
  width: (width, facts) => `${width}×${facts.height}`,
  bytes: (bytes) => `${(bytes / 1e6).toFixed(1)} MB`,
  passed: (passed) => t(passed ? "fact.yes" : "fact.no"),
  score: (score) => `${score} / 100`,
  subtitle_count: String,
  imported: String,
};

let players = new Map(); // Address -> element. They are kept, because a new one would start from the beginning.

/** `isHere`: the job's frames are those of the timeline on the screen. */
export function resultSections(job, details) {
  const { files, issues, events, changes, facts, isHere, canMark } = details;
  const media = files.filter((file) => file.kind !== "image");
  players = new Map(media.filter(({ url }) => url).map((file) => [file.url, players.get(file.url) ?? player(file)]));
  const pictures = files.filter((file) => file.kind === "image");
  const marks = details.completed && Boolean(issues?.count || events);
  return [
    details.notes.map((note) => h("p.callout", {}, note)),
    details.backups.map((path) => h("p.callout", {}, t("lost.backup"), h("span.path", {}, path))),
    media.map((file) => players.get(file.url) ?? gone(file)),
    files.map(location),
    factList(facts),
    pictures.length > 0 && h("div.pictures", {}, pictures.map(picture)),
    details.not_rendered.length > 0 && h("p.muted", {}, t("notRendered", { what: listed(details.not_rendered) })),
    marks && (canMark ? markButton(job) : h("p.muted", {}, t("results.elsewhere"))),
    issues && (issues.count ? section("issues", issues, (row) => issue(row, isHere)) : h("p", {}, t("results.clean"))),
    events && section("events", events, (row) => event(row, isHere)),
    changes.count > 0 && section("changes", changes, (row) => change(row, isHere)),
  ];
}

/** A step is named by a word and its subject, of which only numbers and file names tell a person anything. */
function stepName(name) {
  const [word, ...subject] = name.replace(/ [0-9a-f]{12,}$/, "").split(" ");
  return [t(`step.${word}`), ...subject.filter((part) => /^[\d-]+$|\./.test(part))].join(" ");
}

export function stepsSection(steps) {
  const step = ({ name, at }) =>
    h("li.step", {}, icon("completed"), h("span", {}, stepName(name)), h("time.muted", {}, timeOfDay(at)));
  return steps.count > 0 && section("steps", steps, step);
}

function section(name, { count, rows }, show) {
  return h(
    "section",
    {},
    h("h3", {}, t(`results.${name}`), h("span.muted", {}, String(count))),
    h("ul", {}, rows.map(show)),
    count > rows.length && h("p.muted", {}, t("results.more", { count: count - rows.length })),
  );
}

function factList(facts) {
  const known = Object.keys(FACTS).filter((name) => name in facts);
  const fact = (name) => h("div", {}, h("dt", {}, t(`fact.${name}`)), h("dd", {}, FACTS[name](facts[name], facts)));
  return known.length > 0 && h("dl.facts", {}, known.map(fact));
}

const gone = (file) => h("p.callout", {}, t(file.replaced ? "results.replaced" : "results.gone", { name: file.name }));
const location = (file) => file.path && h("p.muted", {}, `${t("results.path")}: `, h("span.path", {}, file.path));

function player(file) {
  const onerror = ({ target }) => target.replaceWith(h("p.callout", {}, t("results.unplayable", { name: file.name })));
  return h(file.kind, { src: file.url, controls: true, preload: "metadata", "aria-label": file.name, onerror });
}

function picture(file) {
  if (!file.url) return gone({ ...file, name: file.label || file.name });
  const image = h("img", { src: file.url, alt: file.label || file.name, loading: "lazy" });
  return h("figure", {}, h("a", { href: file.url, target: "_blank" }, image), h("figcaption.muted", {}, file.label));
}

function place(frame, isHere) {
  if (frame === undefined) return null;
  if (!isHere) return h("span.muted", {}, t("frame", { frame }));
  return h("button.place", { title: t("frame", { frame }), onclick: () => (seek(frame), reveal()) }, frameClock(frame));
}

function issue(row, isHere) {
  // Seconds are those of a file, which need not begin where the timeline does.
  const inFile = row.startSeconds !== undefined && h("span.muted", {}, clock(row.startSeconds, 2));
  return h(
    "li.entry",
    {},
    h(`span.chip.${row.severity === "error" ? "danger" : "warning"}`, {}, t(`severity.${row.severity}`)),
    h(
      "div",
      {},
      h("strong", { title: row.code }, translated(`issue.${row.code}`)),
      row.path && h("p.path", {}, row.path),
      h("p.muted", {}, row.message),
    ),
    inFile || place(row.frame_range?.[0], isHere),
  );
}

function event(row, isHere) {
  return h(
    "li.entry",
    {},
    h("div", {}, h("strong", {}, translated(`event.${row.kind}`) ?? row.label), h("p.muted", {}, row.description)),
    isHere ? place(row.frame, isHere) : h("span.muted", {}, clock(row.time_sec, 2)),
  );
}

const change = (row, isHere) => h("li.entry", {}, changeParts(row), place(row.frame, isHere));

function markButton(job) {
  async function mark() {
    const { book, language } = state;
    const { project, timeline_id } = book.place;
    const reply = await attempt("marker_import", { job_id: job.job_id, project, timeline_id, language });
    if (!reply) return;
    noteAdded(book, reply.changes.markers?.added ?? []);
    const leftOut = ["already_marked", "unplaced"].filter((name) => reply[name]);
    const counts = ["imported", ...leftOut].map((name) => t(`results.${name}`, { count: reply[name] }));
    toast(counts.join(" "));
  }
  return h("div", {}, actionButton("button", "mark", mark, icon("flag"), t("results.mark")));
}
