// The list of jobs. Rows are kept and changed in place, so that a click survives a progress report.

import { byId, fill, h } from "../dom.js";
import { ask } from "../link.js";
import { state, update, watch } from "../state.js";
import { t, timeOfDay } from "../text.js";
import {
  isUnfinished,
  jobName,
  jobSubject,
  otherProject,
  progressText,
  reasonToWait,
  statusIcon,
  statusText,
} from "./wording.js";

const PAGE = 40;

const rows = h("div.job-rows");
const footer = h("div.job-footer");
const drawn = new Map(); // Job id -> {element, job, setting}.
let wanted = PAGE;
let following = true; // The newest job is shown until the person picks another.

export const loadJobs = () => ask("jobs", { count: wanted });

export function noteJobList(list) {
  Object.assign(state, { jobs: new Map(), moreJobs: list.more });
  noteJobs(list);
}

export function noteJobs({ jobs, behind }) {
  for (const job of jobs) state.jobs.set(job.job_id, job);
  state.behind = behind;
  publish(state.jobs);
}

function publish(jobs) {
  const ordered = [...jobs.values()].sort(
    (a, b) => isUnfinished(b) - isUnfinished(a) || b.created_at.localeCompare(a.created_at),
  );
  const kept = ordered.filter((job, index) => index < wanted || isUnfinished(job) || job.job_id === state.selectedJob);
  const lead = ordered.findLast((job) => isUnfinished(job) && job.status !== "queued") ?? ordered[0];
  const stays = jobs.has(state.selectedJob) && (!following || (!isUnfinished(lead) && isLatest(jobs)));
  update({
    jobs: new Map(kept.map((job) => [job.job_id, job])),
    moreJobs: state.moreJobs || kept.length < ordered.length,
    selectedJob: stays ? state.selectedJob : lead?.job_id,
  });
}

const isLatest = (jobs) => [...jobs.values()].every((job) => job.updated_at <= jobs.get(state.selectedJob).updated_at);

/** Someone who steers a job or watches its video must not find another in its place. */
export function holdSelection() {
  following = false;
}

function choose(id) {
  following = id === state.jobs.keys().next().value;
  update({ selectedJob: id });
}

function rowParts(job) {
  const waits = job.status === "queued" || job.status === "interrupted";
  const settled = [statusText(job), jobSubject(job)].filter(Boolean).join(" · ");
  return [
    h("strong", {}, jobName(job)),
    h("time.muted", {}, timeOfDay(job.created_at)),
    h("span.muted", {}, job.status === "running" ? progressText(job) : waits ? reasonToWait(job) : settled),
    otherProject(job) ? h("span.muted.other-project", {}, t("job.ofProject", { name: otherProject(job) })) : null,
    job.status === "running" && h("progress", { max: 100, value: job.progress }),
  ];
}

function showRow(job) {
  const id = job.job_id;
  const last = drawn.get(id);
  const element = last?.element ?? h("button.job-row", { "data-job": id, onclick: () => choose(id) });
  const setting = JSON.stringify([state.language, otherProject(job)]);
  if (last?.job !== job || last.setting !== setting || job.status === "queued") {
    if (element.dataset.status !== job.status) fill(element, statusIcon(job), h("span.job-text"));
    element.dataset.status = job.status;
    fill(element.lastChild, rowParts(job));
  }
  element.setAttribute("aria-current", id === state.selectedJob);
  drawn.set(id, { element, job, setting });
  return element;
}

function show() {
  for (const [id, { element }] of drawn) if (!state.jobs.has(id) && drawn.delete(id)) element.remove();
  [...state.jobs.values()].map(showRow).forEach((element, index) => {
    if (rows.children[index] !== element) rows.insertBefore(element, rows.children[index] ?? null);
  });
  older.textContent = t("jobs.older");
  older.hidden = !state.moreJobs;
  byId("job-list").hidden = !state.jobs.size;
}

const older = h("button", { onclick: () => ((wanted += PAGE), loadJobs()) });

byId("job-details").addEventListener("play", holdSelection, { capture: true });
fill(byId("job-list"), h("div.scrolls", {}, rows, fill(footer, older)));
watch(["jobs", "selectedJob", "language", "project"], show);
