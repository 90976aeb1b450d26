// One changed item, with each of its settings before and after.

import { drawn, h } from "../dom.js";
import { fieldName, frameClock, listed, t, translated } from "../text.js";
import { itemKind } from "../timeline/drawing.js";

const MOST_LISTED_POINTS = 5;
const [CURVE_WIDTH, CURVE_HEIGHT] = [240, 36];

const choiceName = (setting, value) => translated(`choice.${setting}.${value}`) ?? value;
const number = (value) => String(Number(value.toFixed(3)));

function valueText(value, { path, kinds }) {
  if (value === null || value === "") return t("value.none");
  if (typeof value === "boolean") return t(value ? "value.on" : "value.off");
  if (path.join() === "Frame") return `${frameClock(value)} (${t("frame", { frame: value })})`;
  if (path.join() === "Length") return `${frameClock(value)} (${t("frames", { count: value })})`;
  if (typeof value === "number") return number(value);
  if (typeof value === "string") return kinds ? fieldName([value]) : choiceName(path.at(-1), value);
  const values = value.points.map(([, each]) => each);
  const range = { low: number(Math.min(...values)), high: number(Math.max(...values)), count: values.length };
  const point = ([frame, each]) => t("value.at", { value: number(each), time: frameClock(frame) });
  const course = values.length > MOST_LISTED_POINTS ? t("value.between", range) : listed(value.points.map(point));
  return `${course} (${translated(`movement.${value.movement}`) ?? value.movement})`;
}

/** Both courses over the item's length, where either moves. */
function curves({ before, after }) {
  const moving = [before, after].flatMap((value) => value?.points ?? []);
  if (!moving.length) return null;
  const length = Math.max(...moving.map(([frame]) => frame), 1);
  const level = (value) => (typeof value === "number" ? [[0, value], [length, value]] : []);
  const courses = [before, after].map((value) => value?.points ?? level(value));
  const values = courses.flat().map(([, value]) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const height = (value) => ((high - value) / (high - low || 1)) * CURVE_HEIGHT;
  const point = ([frame, value]) => [(frame / length) * CURVE_WIDTH, height(value)];
  const lines = courses.map((course) => drawn("polyline", { points: course.map(point).join(" ") }));
  return drawn("svg", { class: "curves", viewBox: `-2 -2 ${CURVE_WIDTH + 4} ${CURVE_HEIGHT + 4}` }, ...lines);
}

function setting(field) {
  const name = fieldName(field.path);
  const values = [h("del", {}, valueText(field.before, field)), " → ", h("ins", {}, valueText(field.after, field))];
  return h("p.setting", {}, h("span.muted", {}, `${name}: `), values, curves(field));
}

export function changeParts(row) {
  return [
    h(`span.chip.${{ add: "success", remove: "danger", update: "active" }[row.op]}`, {}, t(`change.${row.op}`)),
    h(
      "div",
      {},
      h("strong", {}, row.label || itemKind(row)),
      row.fields?.map(setting) ?? h("p.muted", {}, `${itemKind(row)} · ${t("property.Layer")} ${row.layer}`),
    ),
  ];
}
