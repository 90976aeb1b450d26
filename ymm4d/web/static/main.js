import { byId, emptyState } from "./dom.js";
import { useTheme } from "./header.js";
import "./jobs/details.js";
import { loadJobs, noteJobList, noteJobs } from "./jobs/list.js";
import { ask, connect } from "./link.js";
import { hasNoteDraft } from "./markers/composer.js";
import { hasDraft } from "./markers/form.js";
import "./playback/transport.js";
import { loadProject, noteProject } from "./projects.js";
import "./script/panel.js";
import { state, watch } from "./state.js";
import "./tabs.js";
import { loadLanguages, t, useLanguage } from "./text.js";
import "./timeline/drawing.js";
import "./timeline/keys.js";
import "./timeline/pointer.js";
import "./timeline/toolbar.js";

function showAdmission() {
  byId("workspace").hidden = state.link === "refused";
  document.querySelector("body > .empty")?.remove();
  if (state.link === "refused") byId("workspace").after(emptyState(t("refused"), t("refused.hint")));
}

function load() {
  if (state.link !== "live") return;
  loadProject();
  loadJobs();
}

const hasUnsavedWork = () => state.waiting > 0 || state.refused.length > 0 || hasDraft() || hasNoteDraft();

await loadLanguages();
watch(["link", "language"], showAdmission);
watch(["link", "language"], load);
useLanguage(localStorage.getItem("language"));
useTheme();
connect((event, data) => ({ jobs: noteJobs, job_list: noteJobList, project: noteProject })[event](data));

// The marker file may have been edited by hand meanwhile.
addEventListener("focus", () => state.link === "live" && ask("refresh"));
// A new link that is pasted into this tab differs only in its fragment.
addEventListener("hashchange", () => location.reload());
addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());
