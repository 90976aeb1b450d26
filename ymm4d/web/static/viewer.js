// The rendered frame at the playhead. One request is in flight at a time, so scrubbing skips what it passes.

import { byId, emptyState, fill, h, iconButton, refill } from "./dom.js";
import { ask } from "./link.js";
import { isOpen, seek, state, watch } from "./state.js";
import { adviceFor, frameClock, t } from "./text.js";
import { reveal } from "./timeline/view.js";

const picture = h("img", { id: "picture" });
const screen = h("div.screen");
const position = h("span.position");
const remark = h("span.remark");
const bar = h("div.panel-bar.transport");
let asking = false;
let stale = false;

async function fetchPicture() {
  stale = true;
  if (asking) return;
  asking = true;
  while (stale && isOpen()) {
    stale = false;
    const reply = await ask("picture", { frame: state.playhead });
    if (isOpen()) showPicture(reply);
  }
  asking = false;
}

function showPicture(reply) {
  if (!reply.success) return fill(screen, emptyState(t("viewer.failed"), adviceFor(reply) ?? reply.error));
  Object.assign(picture, { src: reply.url, alt: t("viewer.alt", { frame: reply.frame }) });
  picture.dataset.frame = reply.frame;
  if (!picture.isConnected) fill(screen, picture);
  const omitted = reply.not_rendered.length > 0 && t("notRendered", { what: reply.not_rendered.join(", ") });
  const label = t(omitted ? "viewer.partial" : "viewer.draft");
  fill(remark, reply.renderer === "draft" && h("span.chip", { title: omitted || t("viewer.draft.hint") }, label));
}

function showPosition() {
  const end = isOpen() ? state.timeline.end : 0;
  const frame = t("frame", { frame: state.playhead });
  fill(position, h("strong", {}, frameClock(state.playhead)), h("span.muted", {}, ` / ${frameClock(end)} · ${frame}`));
}

function show() {
  const step = (name, target) => iconButton(name, t(`seek.${name}`), () => (seek(target()), reveal()));
  refill(
    bar,
    isOpen() && [
      step("first", () => 0),
      step("previous", () => state.playhead - 1),
      step("next", () => state.playhead + 1),
      step("last", () => state.timeline.end - 1),
      position,
      h("span.spacer"),
      remark,
    ],
  );
  const failure = state.project?.failure;
  if (failure) fill(screen, emptyState(t("project.none"), adviceFor(failure) ?? failure.error));
}

fill(byId("viewer"), screen, bar);
watch(["project", "timeline", "language"], show);
watch(["playhead", "timeline", "language"], () => (showPosition(), fetchPicture()));
