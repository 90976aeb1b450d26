// The project's name and state, the connection, language and theme.

import { byId, h, iconButton, refill } from "./dom.js";
import { state, update, watch } from "./state.js";
import { LANGUAGES, t, useLanguage } from "./text.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
// Made once, because its picture cannot be fetched again while the daemon is away.
const brand = h("span.brand", {}, h("img", { src: "logo.svg", alt: "" }), "ymm4d");

export function useTheme() {
  const theme = localStorage.getItem("theme") ?? (systemIsDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  update({ theme });
}

function switchTheme() {
  const theme = state.theme === "dark" ? "light" : "dark";
  // Choosing what the system has is the way back to following it.
  if ((theme === "dark") === systemIsDark.matches) localStorage.removeItem("theme");
  else localStorage.setItem("theme", theme);
  useTheme();
}

function languageButton([language, name]) {
  const onclick = () => {
    localStorage.setItem("language", language);
    useLanguage(language);
  };
  const pressed = String(language === state.language);
  return h("button", { lang: language, "aria-pressed": pressed, "data-key": language, onclick }, name);
}

function show() {
  const project = state.project?.failure ? null : state.project;
  const name = project && (project.projectName ?? t("project.untitled"));
  document.title = name ? `${name} – ymm4d` : "ymm4d";
  refill(
    byId("header"),
    brand,
    project && [
      h("h1", { title: project.projectPath }, name, project.timelineName && ` / ${project.timelineName}`),
      project.hasUnsavedChanges && h("span.chip.warning", {}, t("project.unsaved")),
      h("span.muted", {}, `${project.width}×${project.height} · ${project.fps} fps · ${t(`editor.${project.editor}`)}`),
    ],
    h("span.spacer"),
    h("span.link", { "data-link": state.link, role: "status" }, t(`link.${state.link}`)),
    h("div.segments", {}, Object.entries(LANGUAGES).map(languageButton)),
    iconButton("theme", t("theme"), switchTheme),
  );
}

systemIsDark.addEventListener("change", useTheme);
watch(["project", "link", "language"], show);
