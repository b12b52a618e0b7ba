// Playing a script from its first step to its last, taking it up wherever its events end.

import { checkDevice, loadPictures, measureReach } from "./device.js";
import { filled, mine, note, noteGap, session, wording } from "./dom.js";
import { comeBack, listen } from "./input.js";
import { showPage } from "./pages.js";
import { playEpisode, playPuzzle } from "./puzzles.js";
import { askColours, askConsent, askItems, Declined } from "./questions.js";
import { playRest, playTrials } from "./trials.js";

async function playTries({ criterion, tries, again }) {
  let title;
  for (const nodes of tries) {
    const verdicts = [];
    for (const node of nodes) {
      verdicts.push(...(await PLAYERS[node.type](node, node === nodes[0] ? title : undefined)));
    }
    const [right, total] = [verdicts.filter(Boolean).length, verdicts.length];
    if (right / (total || 1) >= criterion) return;
    title = again && filled(again, { right, total });
  }
}

const PLAYERS = {
  colours: askColours,
  consent: askConsent,
  episode: playEpisode,
  page: showPage,
  puzzle: playPuzzle,
  questions: askItems,
  rest: playRest,
  trials: playTrials,
  tries: playTries,
};

function startClock() {
  const { events } = session;
  if (!events.length) {
    session.zero = performance.now();
    return note("start", { time: new Date().toISOString() });
  }
  // Time never runs backwards in a log, even if the device's clock was set back.
  const elapsed = Math.max(Date.now() - Date.parse(events[0].time), events.at(-1).ms);
  session.zero = performance.now() - elapsed;
  noteGap("resumed");
}

async function playSteps(stepsDone) {
  await loadPictures();
  measureReach();
  await checkDevice();
  const isResumed = session.events.length > 0;
  startClock();
  comeBack();
  // A puzzle or a rest would otherwise begin before the participant is ready.
  if (isResumed) await showPage({ title: wording("pause.title") });
  for (const [index, nodes] of session.script.steps.entries()) {
    if (index < stepsDone) continue;
    for (const node of nodes) {
      const own = mine(node);
      if (own) await PLAYERS[own.type](own);
    }
    note("done", { step: index + 1 });
    session.atBreak();
  }
}

// Gives "completed" or "declined". It adds to `events`, and calls `keep` after each addition.
export async function play({ root, script, source, events, keep, atBreak = () => {} }) {
  const stepsDone = events.filter((event) => event.type === "done").length;
  if (stepsDone === script.steps.length) return "completed";
  const touch = !script.keyboard && (session.touch || matchMedia("(pointer: coarse)").matches);
  Object.assign(session, { root, script, source, events, keep, atBreak, touch, gap: false });
  Object.assign(root, { lang: script.language, dir: script.direction });
  const listening = new AbortController();
  listen(listening.signal);
  try {
    await playSteps(stepsDone);
    return "completed";
  } catch (error) {
    if (error instanceof Declined) return "declined";
    throw error;
  } finally {
    listening.abort();
    root.replaceChildren();
    if (script.fullscreen && document.fullscreenElement) document.exitFullscreen();
  }
}
