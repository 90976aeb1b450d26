// Which project the page shows, and what it keeps of one that it leaves.

import { ask } from "./link.js";
import { bookOf } from "./markers/books.js";
import { pause } from "./playback/player.js";
import { clamp, state, update } from "./state.js";
import { fit, revealVoices } from "./timeline/view.js";

let markers = null; // As last told. Two projects may have the same, and then the daemon does not tell them again.

/** Null follows the project that Claude opens. */
export const chooseProject = (path) => ask("project", { path });

export function noteProject({ sighting, markers: told, ...news }) {
  markers = told ?? markers;
  const isThere = !(news.project ?? state.project).failure;
  const book = news.project && isThere ? bookOf(news.project, sighting) : state.book;
  const isAnother = book !== state.book;
  if (isAnother) {
    pause();
    state.book.playhead = state.playhead;
    Object.assign(state, { book, previews: new Map(), guide: null, playhead: book.playhead });
  }
  if (news.timeline) news.playhead = clamp(state.playhead, 0, Math.max(news.timeline.end - 1, 0));
  update(news);
  if (isThere && (told || news.project)) {
    book.told = markers;
    book.publish();
  }
  if (!isAnother) return;
  fit();
  revealVoices();
}

/** Asks for the project again, of a daemon that is new or has been given another language. */
export const loadProject = () => chooseProject(state.isChosen ? state.book.place.project : null);
