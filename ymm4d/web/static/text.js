// The strings of one language, and how times are written.

import { fps, state, update } from "./state.js";

export const LANGUAGES = { ja: "日本語", en: "English" };

let strings = {};
let loaded;

/** Every language at once, so that switching works while the daemon is away. */
export async function loadLanguages() {
  const read = async (name) => [name, await (await fetch(`strings/${name}.json`)).json()];
  loaded = Object.fromEntries(await Promise.all(Object.keys(LANGUAGES).map(read)));
}

export function useLanguage(chosen) {
  const wishes = [chosen, ...navigator.languages.map((tag) => tag.slice(0, 2))];
  const language = wishes.find((each) => Object.hasOwn(LANGUAGES, each)) ?? "en";
  strings = loaded[language];
  document.documentElement.lang = language;
  update({ language });
}

export const translated = (key) => strings[key];

export function t(key, values = {}) {
  return (strings[key] ?? key).replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export const listed = (texts) => texts.join(t("comma"));

/** The name of a setting or an effect, from the outermost to the innermost. What a plugin adds keeps its own. */
export const fieldName = (path) =>
  path.map((name) => translated(`property.${name}`) ?? translated(`effect.${name}`) ?? name).join(" › ");

export function clock(seconds, decimals = 0) {
  const units = Math.round(seconds * 10 ** decimals);
  const whole = Math.floor(units / 10 ** decimals);
  const pad = (number, digits = 2) => String(number).padStart(digits, "0");
  const minutes = Math.floor(whole / 60);
  const head = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${pad(minutes % 60)}`;
  return `${head}:${pad(whole % 60)}${decimals ? `.${pad(units % 10 ** decimals, decimals)}` : ""}`;
}

export const frameClock = (frame) => clock(frame / fps(), 2);

/** Seconds from "83.5" or "1:23.5", also as a Japanese keyboard types them; NaN from anything else. */
export function parseClock(text) {
  const plain = text.normalize("NFKC").replace("。", ".").trim();
  if (!/^(\d+:){0,2}(\d+\.?\d*|\.\d+)$/.test(plain)) return NaN;
  return tidySeconds(plain.split(":").reduce((total, part) => total * 60 + Number(part), 0));
}

export const tidySeconds = (seconds) => Number(seconds.toFixed(6));

export function timeOfDay(stamp) {
  const date = new Date(stamp);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? { second: "2-digit" } : { month: "short", day: "numeric" };
  return date.toLocaleString(state.language, { ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
}

export const markerName = (marker) => marker.title || marker.notes.trim().split("\n")[0] || t(`type.${marker.type}`);

/** The line or clip that a marker is on, or "". */
export function followedItem({ followsItem: item }) {
  if (!item) return "";
  const words = [item.character, item.text].filter(Boolean).join(": ") || item.type.replace(/Item$/, "");
  return t(item.gone ? "marker.itemGone" : "marker.onItem", { words });
}

export const markerTimes = (marker) =>
  [marker.time, marker.endTime].flatMap((time) => (time === undefined ? [] : clock(time, 2))).join(" – ");
