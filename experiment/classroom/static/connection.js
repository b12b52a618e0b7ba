// Asking the teacher's computer, sending it finished runs, and saying when either fails.

import { Refused, request, sleep, text, warn } from "./common.js";
import { erase, isForgetful, keysOf, read } from "./storage.js";

const SLOW_MS = 8000;
const RETRY_MS = 3000;
const state = { offline: false, unsent: false, refused: false, sending: Promise.resolve() };

export function showTroubles() {
  const isUnsent = state.unsent && keysOf("unsent").length > 0;
  const troubles = [
    state.offline && "offline",
    isUnsent && state.refused && "refused",
    isUnsent && "unsent",
    isForgetful() && "no_storage",
  ];
  const sentences = troubles.filter(Boolean).map((name) => text(`student.${name}`));
  warn(sentences.join(" "));
}

function setOffline(offline) {
  state.offline = offline;
  showTroubles();
}

// Try until the server has answered or `signal` is aborted, however long the server is away.
export async function persist(attempt, signal) {
  // A frozen server takes the connection and says nothing, so the warning goes by the clock.
  const timer = setTimeout(setOffline, SLOW_MS, true);
  try {
    for (let failures = 0; ; failures += 1) {
      signal.throwIfAborted();
      try {
        return await attempt();
      } catch (error) {
        if (error instanceof Refused) throw error;
        if (failures > 0) setOffline(true);
        await sleep(Math.min(300 * 2 ** failures, RETRY_MS) * (0.5 + Math.random()));
      }
    }
  } finally {
    clearTimeout(timer);
    setOffline(false);
  }
}

async function sendEach() {
  let refused = false;
  for (const key of keysOf("unsent")) {
    const timer = setTimeout(() => {
      state.unsent = true;
      showTroubles();
    }, SLOW_MS);
    try {
      const { path, pass, body } = read(key);
      await request("PUT", path, pass, body, { seconds: 60 });
      erase(key);
    } catch (error) {
      // The server may have been started on another folder, so even a refused run is kept.
      refused ||= error instanceof Refused;
    }
    clearTimeout(timer);
  }
  Object.assign(state, { refused, unsent: keysOf("unsent").length > 0 });
  showTroubles();
}

// Nothing else erases a finished run.
export function sendUnsent() {
  state.sending = state.sending.then(sendEach);
  return state.sending;
}

// Whoever has the device now, it goes on sending everyone's runs, though never during a trial.
export async function keepSending() {
  for (;;) {
    if (!document.querySelector(".sl-stage, .sl-table")) await sendUnsent();
    await sleep(RETRY_MS);
  }
}
