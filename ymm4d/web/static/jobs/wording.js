// What a job is called, and what it is doing or waiting for.

import { h, icon } from "../dom.js";
import { state } from "../state.js";
import { clock, fieldName, t, translated } from "../text.js";

export const isUnfinished = (job) => ["queued", "running", "interrupted"].includes(job.status);

export const jobName = (job) => translated(`kind.${job.kind}`) ?? job.kind;

export const jobSubject = ({ subject, subject_is_field }) =>
  subject_is_field ? fieldName(subject.split(/[.[\]]+/).filter(Boolean)) : subject;

/** The name of the job's project, unless that is the one on the screen. */
export function otherProject({ projectPath: path }) {
  if (!path || path === state.project?.projectPath) return "";
  return path.replace(/^.*[\\/]|\.ymmp$/gi, "");
}

// A check that ran to its end and found errors must not look like good news.
const foundErrors = (job) => job.passed === false;

export const statusText = (job) => t(foundErrors(job) ? "fact.no" : `status.${job.status}`);

export function statusIcon(job) {
  const [tone, shape] = foundErrors(job) ? ["warning", "failed"] : [job.status, job.status];
  return h(`span.status.${tone}`, { title: statusText(job) }, icon(shape));
}

export function progressText(job) {
  const phase = translated(`phase.${job.phase}`) ?? job.phase;
  const left = job.remaining_seconds != null && t("job.remaining", { time: clock(job.remaining_seconds) });
  return [`${Math.floor(job.progress)}%`, left || phase].join(" · ");
}

export function reasonToWait(job) {
  if (job.status === "interrupted") return job.error;
  const kind = state.behind[job.job_id];
  return kind ? t("job.behind", { name: jobName({ kind }) }) : t("job.starting");
}
