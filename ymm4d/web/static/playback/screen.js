// The picture: stills at the playhead, and whatever the player hands over.

import { emptyState, fill, h } from "../dom.js";
import { ask } from "../link.js";
import { isOpen, state, watch } from "../state.js";
import { listed, t } from "../text.js";

export const screen = h("div.screen");
export const remark = h("span.remark");

const canvas = h("canvas", { id: "picture", role: "img" });
const pen = canvas.getContext("2d", { alpha: false });
let onCanvas = null;
let asking = false;
let stale = false;

/** A JPEG that is decoded only once it is about to be shown. */
class LazyImage {
  bitmap = null;
  #jpeg;
  #decoding = null;

  constructor(bytes) {
    this.#jpeg = new Blob([bytes], { type: "image/jpeg" });
  }

  decode() {
    return (this.#decoding ??= createImageBitmap(this.#jpeg).then((bitmap) => (this.bitmap = bitmap)));
  }

  release() {
    this.#decoding?.then((bitmap) => bitmap.close());
  }
}

/** Pictures of every `step`th frame, as `{frame, image}`. One that has not changed shares the image before it. */
export async function fetchPictures(start, end, step = 1) {
  const { bytes, ...reply } = await ask("pictures", { start, end, step });
  let [offset, image] = [0, null];
  const pictures = reply.sizes?.map((size, index) => {
    if (size) image = new LazyImage(new Uint8Array(bytes, offset, size));
    offset += size;
    return { frame: start + index * step, image, reply };
  });
  return { ...reply, pictures };
}

export function paint({ frame, image: { bitmap }, reply }) {
  if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  }
  if (bitmap !== onCanvas) pen.drawImage((onCanvas = bitmap), 0, 0);
  canvas.dataset.frame = frame;
  canvas.setAttribute("aria-label", t("viewer.alt", { frame }));
  if (!canvas.isConnected) fill(screen, canvas);
  showRemark(reply);
}

function showRemark({ renderer, not_rendered: left }) {
  const omitted = left.length > 0 && t("notRendered", { what: listed(left) });
  const title = renderer === "draft" ? omitted || t("viewer.draft.hint") : "";
  if (remark.title === title) return;
  remark.title = title;
  fill(remark, title && h("span.chip", {}, t(omitted ? "viewer.partial" : "viewer.draft")));
}

/** One request is in flight at a time, so scrubbing skips what it passes. */
async function showStill() {
  stale = true;
  if (asking) return;
  asking = true;
  while (stale && isOpen() && !state.playing) {
    stale = false;
    const { book, playhead } = state;
    const reply = await fetchPictures(playhead, playhead + 1);
    const [picture] = reply.pictures ?? [];
    await picture?.image.decode();
    if (!isOpen() || book !== state.book || state.playing) continue;
    if (picture) paint(picture);
    else fill(screen, emptyState(t("viewer.failed"), reply.error));
  }
  asking = false;
}

watch(["playhead", "playing", "timeline", "language"], showStill);
watch(["project", "language"], () => {
  const failure = state.project?.failure;
  if (failure) fill(screen, emptyState(t("project.none"), failure.error));
});
