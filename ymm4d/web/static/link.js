// The one connection to the daemon. It outlives a restart: see web/access.py for the other side.

import { state, update, watch } from "./state.js";

const RETRY_MILLISECONDS = 700;
const ACTIONS = ["action", "markers", "project"]; // The person is shown that these wait.

const unanswered = new Map();
let socket = null; // Only once the daemon at its other end is proved.
let key = null; // Never stored: whatever next listens on this port could read it there.
let build = null;

export function connect(onEvent) {
  const attempt = new WebSocket(`ws://${location.host}/ui/socket`);
  const challenge = crypto.randomUUID();
  const send = (message) => attempt.send(JSON.stringify(message));
  let trusted = !key; // A ticket goes only to the server that has just sent this page.
  let refused = false;

  async function negotiate(message) {
    if (message.proof && message.proof === (await prove("daemon", challenge))) {
      trusted = true;
      send({ proof: await prove("page", message.challenge) });
    } else if (message.key && trusted) {
      welcome(attempt, message);
    } else {
      refused = !key;
      attempt.close();
    }
  }

  attempt.binaryType = "arraybuffer";
  attempt.onopen = () => send(key ? { challenge } : { ticket: takeTicket() });
  attempt.onmessage = ({ data }) => {
    const message = typeof data === "string" ? JSON.parse(data) : unpack(data);
    if (socket !== attempt) return negotiate(message);
    if (message.event) return onEvent(message.event, message.data);
    unanswered.get(message.id)?.resolve(message.reply);
    unanswered.delete(message.id);
  };
  attempt.onclose = () => {
    socket = null;
    update({ link: refused ? "refused" : "away" });
    if (!refused) setTimeout(connect, RETRY_MILLISECONDS, onEvent);
  };
}

/** The reply, however long the daemon is away. A request is sent again under its id, so it happens once. */
export function ask(what, fields = {}) {
  const id = crypto.randomUUID();
  const text = JSON.stringify({ id, ask: what, ...fields }, (_, value) => value?.toWellFormed?.() ?? value);
  socket?.send(text);
  const reply = new Promise((resolve) => unanswered.set(id, { text, resolve }));
  if (!ACTIONS.includes(what)) return reply;
  update({ waiting: state.waiting + 1 });
  return reply.finally(() => update({ waiting: state.waiting - 1 }));
}

/** A reply with pictures or sound is the length of its JSON, that JSON, and their bytes. */
function unpack(data) {
  const length = new DataView(data).getUint32(0, true);
  const message = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
  message.reply.bytes = data.slice(4 + length);
  return message;
}

export const act = (action, given) => ask("action", { action, arguments: given });

function takeTicket() {
  const ticket = location.hash.slice(1) || sessionStorage.getItem("ticket") || "";
  history.replaceState(null, "", location.pathname);
  return ticket;
}

function welcome(admitted, message) {
  key = message.key;
  sessionStorage.setItem("ticket", message.ticket);
  socket = admitted;
  const earlier = [...unanswered.values()];
  build ??= String(message.build);
  update({ link: "live", outdated: build !== String(message.build) });
  // Only now, when the daemon has been told which project they are about.
  for (const { text } of earlier) socket.send(text);
}

async function prove(role, challenge) {
  const bytes = (text) => new TextEncoder().encode(text);
  const signer = await crypto.subtle.importKey("raw", bytes(key), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signature = await crypto.subtle.sign("HMAC", signer, bytes(`${role} ${location.port} ${challenge}`));
  return Array.from(new Uint8Array(signature), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Modules that ask import this one, so this watcher runs before theirs and they are answered in the new language.
watch(["link", "language"], () => state.link === "live" && ask("language", { language: state.language }));
