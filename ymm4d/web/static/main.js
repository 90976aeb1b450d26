import { byId, emptyState } from "./dom.js";
import { useTheme } from "./header.js";
import "./jobs/details.js";
import { loadJobs, noteJobList, noteJobs } from "./jobs/list.js";
import { ask, connect } from "./link.js";
import { hasUnsavedEdits } from "./markers/edits.js";
import { hasDraft } from "./markers/form.js";
import { state, update, watch } from "./state.js";
import { loadLanguages, t, useLanguage } from "./text.js";
import "./timeline/drawing.js";
import "./timeline/keys.js";
import "./timeline/pointer.js";
import "./timeline/toolbar.js";
import { fit } from "./timeline/view.js";
import "./viewer.js";

const identity = (project) => `${project?.projectPath} ${project?.timeline_id}`;

function noteProject(news) {
  const another = news.project && !news.project.failure && identity(news.project) !== identity(shownProject);
  if (another) shownProject = news.project;
  update(another ? { ...news, playhead: 0, selectedMarker: null } : news);
  if (another) fit();
}

function showAdmission() {
  byId("workspace").hidden = state.link === "refused";
  document.querySelector("body > .empty")?.remove();
  if (state.link === "refused") byId("workspace").after(emptyState(t("refused"), t("refused.hint")));
}

let shownProject = null;

await loadLanguages();
watch(["link", "language"], showAdmission);
watch(["link"], () => state.link === "live" && loadJobs());
useLanguage(localStorage.getItem("language"));
useTheme();
connect((event, data) => ({ jobs: noteJobs, job_list: noteJobList, project: noteProject })[event](data));

// The marker file may have been edited by hand meanwhile.
addEventListener("focus", () => state.link === "live" && ask("refresh"));
// A new link that is pasted into this tab differs only in its fragment.
addEventListener("hashchange", () => location.reload());
addEventListener("beforeunload", (event) => (hasUnsavedEdits() || hasDraft()) && event.preventDefault());
