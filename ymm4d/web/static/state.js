// What the page knows, and who wants to hear when it changes.

export const state = {
  link: "connecting", // Then "live", "away" or "refused".
  outdated: false, // The daemon was upgraded under this page.
  project: null,
  timeline: null,
  markers: { markers: [] }, // As the daemon last told them.
  previews: new Map(), // Marker id -> the times that a drag shows, until the daemon has them.
  guide: null, // The time that a drag has snapped to.
  playhead: 0, // A frame.
  selectedMarker: null,
  laneOpen: localStorage.getItem("lane") !== "closed",
  jobs: new Map(),
  behind: {}, // Job id -> the kind of job that it is queued behind.
  moreJobs: false,
  selectedJob: null,
  view: null, // Zoom and scrolling; see timeline/view.js.
  language: null,
  theme: null,
};

const watchers = [];

export function watch(keys, notify) {
  watchers.push({ keys, notify });
}

export function update(fields) {
  Object.assign(state, fields);
  for (const { keys, notify } of watchers) if (keys.some((key) => key in fields)) notify();
}

export const isOpen = () => Boolean(state.project && !state.project.failure && state.timeline);
export const fps = () => state.project?.fps ?? 30;
export const frameAt = (seconds) => Math.round(seconds * fps());
export const findMarker = (id) => state.markers.markers.find((marker) => marker.id === id);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const MAX_SECONDS = 86400;

export function seek(frame) {
  update({ playhead: clamp(Math.round(frame), 0, MAX_SECONDS * fps()) });
}
