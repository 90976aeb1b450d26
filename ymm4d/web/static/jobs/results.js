// What a job made: video, pictures, findings and changes.

import { h, icon } from "../dom.js";
import { shownPlace } from "../markers/edits.js";
import { attempt, toast } from "../notices.js";
import { seek } from "../state.js";
import { clock, frameClock, t, timeOfDay, translated } from "../text.js";
import { itemKind } from "../timeline/drawing.js";
import { reveal } from "../timeline/view.js";

const FACTS = {
  duration_seconds: (seconds) => clock(seconds, 2),
  width: (width, facts) => `${width}×${facts.height}`,
  bytes: (bytes) => `${(bytes / 1e6).toFixed(1)} MB`,
  passed: (passed) => t(passed ? "fact.yes" : "fact.no"),
  score: (score) => `${score} / 100`,
  subtitle_count: String,
  imported: String,
};

/** `isHere`: the job's frames are those of the timeline on the screen. */
export function resultSections(job, details, isHere) {
  const { files, issues, events, changes, facts } = details;
  const pictures = files.filter((file) => file.kind === "image");
  const marks = details.completed && isHere && (issues?.count > 0 || events);
  return [
    details.notes.map((note) => h("p.callout", {}, note)),
    files.filter((file) => file.kind !== "image").map(player),
    factList(facts),
    pictures.length > 0 && h("div.pictures", {}, pictures.map(picture)),
    details.not_rendered.length > 0 && h("p.muted", {}, t("notRendered", { what: details.not_rendered.join(", ") })),
    marks && h("div", {}, h("button", { onclick: () => markFindings(job) }, icon("flag"), t("results.mark"))),
    issues && (issues.count ? section("issues", issues, (row) => issue(row, isHere)) : h("p", {}, t("results.clean"))),
    events && section("events", events, (row) => event(row, isHere && job.timeline_id)),
    changes.count > 0 && section("changes", changes, (row) => change(row, isHere)),
  ];
}

/** A step is named by a word and its subject, which may end in a hash that tells a person nothing. */
function stepName(name) {
  const [word, ...subject] = name.replace(/ [0-9a-f]{12,}$/, "").split(" ");
  return [translated(`step.${word}`) ?? word, ...subject].join(" ");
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

const gone = (file) => h("p.callout", {}, t("results.gone", { name: file.name }));

function player(file) {
  if (!file.url) return gone(file);
  const onerror = ({ target }) => target.replaceWith(h("p.callout", {}, t("results.unplayable", { name: file.name })));
  return h(file.kind, { src: file.url, controls: true, preload: "metadata", "aria-label": file.name, onerror });
}

function picture(file) {
  if (!file.url) return gone({ name: file.label || file.name });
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
    h("div", {}, h("strong", {}, translated(`issue.${row.code}`) ?? row.code), h("p.muted", {}, row.message)),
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

function change(row, isHere) {
  const field = ([name, before, after]) =>
    h("p.muted", {}, translated(`field.${name}`) ?? name, after !== null && `: ${before ?? "–"} → ${after}`);
  return h(
    "li.entry",
    {},
    h(`span.chip.${{ add: "success", remove: "danger", update: "active" }[row.op]}`, {}, t(`change.${row.op}`)),
    h(
      "div",
      {},
      h("strong", {}, row.label || itemKind(row)),
      row.fields?.map(field) ?? h("p.muted", {}, `${itemKind(row)} · ${t("field.Layer")} ${row.layer}`),
    ),
    place(row.frame, isHere),
  );
}

async function markFindings(job) {
  const reply = await attempt("marker_import", { job_id: job.job_id, ...shownPlace() });
  if (reply) toast(t("results.marked", { count: reply.imported }));
}
