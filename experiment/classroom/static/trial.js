// One timed card. Nothing here touches the network, and nothing here knows the rules.

import { $ } from "./common.js";

// Noted from events, since some phones' built-in browsers never say that they have the focus.
const LEAVING = ["visibilitychange", "blur", "pagehide"];
let away = false;
for (const type of LEAVING) window.addEventListener(type, () => (away = true));

export function backAtTheTable() {
  away = document.hidden;
}

export function showOnTable(what) {
  $("table").dataset.shows = what;
}

// Calls `onPress(colour, by, time)` with each event's own time stamp. Returns how to stop.
function listen(hand, onPress, onLeave) {
  const listening = new AbortController();
  const on = (target, type, handler) =>
    target.addEventListener(type, handler, { signal: listening.signal });
  on(window, "keydown", (event) => {
    const card = hand.find(({ key }) => event.code === `Key${key.toUpperCase()}`);
    if (!card || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) onPress(card.colour, "key", event.timeStamp);
  });
  on($("hand"), "pointerdown", (event) => {
    const button = event.target.closest("button");
    const by = event.pointerType === "mouse" ? "mouse" : "touch";
    if (button && event.button === 0) onPress(button.value, by, event.timeStamp);
  });
  for (const type of LEAVING) on(window, type, onLeave);
  return () => listening.abort();
}

// Resolves to the answer, with `hidden` if the page was left, and `onset` null if that was before
// the card. `keep` gets it first, because a page that is closing may never resume its promises.
export function runTrial(image, { timing, hand }, keep) {
  const canvas = $("card");
  showOnTable("blank");
  Object.assign(canvas, { width: image.naturalWidth, height: image.naturalHeight });
  canvas.getContext("2d").drawImage(image, 0, 0);

  return new Promise((resolve) => {
    const began = {}; // by stage, the frame on which it was first on screen
    let stage = "blank";
    let early = 0;
    let lastFrame = null;
    let request = null;

    function finish(response, hidden) {
      stop();
      cancelAnimationFrame(request);
      showOnTable("blank");
      const onset = began.card ?? null;
      const outcome = { response, hidden, onset, fixation_ms: onset - began.cross, early };
      keep(outcome);
      resolve(outcome);
    }

    const stop = listen(
      hand,
      (colour, by, time) => {
        // iOS can stamp a key with 0, or shift every stamp once the page has been in the background.
        if (time < lastFrame - 250 || time > performance.now() + 20) time = performance.now();
        const rt_ms = time - began.card;
        if (!(rt_ms >= 0)) early += 1;
        else finish(rt_ms <= timing.deadline_ms ? { colour, by, rt_ms } : null, false);
      },
      () => finish(null, true),
    );

    // What is changed in one frame's callback is on screen from the next frame, so that frame's
    // time stamp is the onset, and a change is asked for a frame and a half ahead.
    function frame(now) {
      const lead = 1.5 * Math.min(now - (lastFrame ?? now), 34);
      lastFrame = now;
      began[stage] ??= now;
      const shown = now - began[stage];
      if (stage === "card" && shown > timing.deadline_ms) return finish(null, false);
      if (stage === "blank" && shown + lead >= timing.blank_ms) showOnTable((stage = "cross"));
      else if (stage === "cross" && shown + lead >= timing.fixation_ms) {
        showOnTable((stage = "card"));
      }
      request = requestAnimationFrame(frame);
    }

    if (away) finish(null, true);
    else request = requestAnimationFrame(frame);
  });
}
