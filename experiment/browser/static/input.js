// Frames and presses, with the time of each. All times are on the clock of performance.now().

import { session } from "./dom.js";

// Escape was pressed, or the participant `left` the page.
export class Paused extends Error {
  constructor(left) {
    super("paused");
    this.left = left;
  }
}

const input = { keys: [], presses: [], pause: null, early: 0, unmapped: 0, wake: null };
const frames = { latest: 0, length: 1000 / 60, asked: false, drawing: false };

const keyName = (code) =>
  code
    .replace(/^(Key|Digit|Arrow)/, "")
    .replace(/^Numpad/, "num_")
    .toLowerCase();

// The screen names a key by its label, so the key that prints it counts. So does its US position.
export function keyAmong(keys, event) {
  const printed = (event.key ?? "").toUpperCase();
  const place = keyName(event.code);
  const byLabel = !place.startsWith("num_") && keys.find(({ label }) => label === printed);
  return (byLabel || keys.find(({ key }) => key === place))?.key;
}

function wake() {
  frames.drawing = false;
  input.wake?.();
}

function pressed(key, by, stamp) {
  // iOS can stamp a key with 0, or shift every stamp once the page has been in the background.
  const now = performance.now();
  const time = stamp < frames.latest - 250 || stamp > now + 20 ? now : stamp;
  input.presses.push({ key, by, time });
  wake();
}

export function interrupt(left) {
  input.pause ??= new Paused(left);
  wake();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.code === "Escape") return interrupt(false);
  const key = keyAmong(input.keys, event);
  if (key) event.preventDefault();
  if (!event.repeat) pressed(key, "key", event.timeStamp);
}

function onPointer(event) {
  const isTouch = event.pointerType !== "mouse";
  const key = event.target.closest?.("[data-press]")?.dataset.press;
  if (key && event.button === 0) pressed(key, isTouch ? "touch" : "mouse", event.timeStamp);
}

export function listen(signal) {
  const on = (type, handler) => window.addEventListener(type, handler, { signal });
  on("keydown", onKey);
  on("pointerdown", onPointer);
  // From events, since some phones' built-in browsers never say that they have the focus.
  for (const type of ["blur", "pagehide"]) on(type, () => interrupt(true));
  on("visibilitychange", () => document.hidden && interrupt(true));
  on("fullscreenchange", () => {
    if (session.script.fullscreen && !document.fullscreenElement) interrupt(false);
  });
  on("contextmenu", (event) => event.target.closest?.("[data-press]") && event.preventDefault());
}

// Forget what was pressed while nothing was timed.
export function comeBack() {
  Object.assign(input, { presses: [], pause: null, early: 0, unmapped: 0 });
  frames.drawing = false;
  if (document.hidden) interrupt(true);
}

// These keys, each a { key, label }, are ours and not the browser's until further notice.
export function expectKeys(keys) {
  input.keys = keys;
}

// Everything counted since this was last called.
export function disturbances() {
  const { early, unmapped } = input;
  Object.assign(input, { early: 0, unmapped: 0 });
  return { early, unmapped };
}

function onFrame(time) {
  if (time - frames.latest < 40) frames.length += (time - frames.latest - frames.length) / 8;
  Object.assign(frames, { latest: time, asked: false, drawing: true });
  session.everyFrame?.();
  input.wake?.();
}

// Wait for the next frame, press or interruption.
function tick() {
  if (input.pause) throw input.pause;
  if (!frames.asked) requestAnimationFrame(onFrame);
  frames.asked = true;
  return new Promise((resolve) => {
    input.wake = resolve;
  });
}

async function nextFrame() {
  do await tick();
  while (!frames.drawing);
  return frames.latest;
}

export const framesAhead = (count) => count * frames.length;

// Make a change on the frame nearest to `due`, and give its onset. What is changed in one frame's
// callback is on the screen from the next frame, whose time stamp is therefore the onset.
export async function flip(change, due = 0) {
  if (!frames.drawing) await nextFrame();
  while (frames.latest + framesAhead(1.5) < due) await nextFrame();
  change();
  return nextFrame();
}

// The first waiting press that is one of `keys`. Earlier presses and other keys are counted.
export function takePress(keys, since, until = Infinity) {
  while (input.presses.length && input.presses[0].time <= until) {
    const press = input.presses.shift();
    if (!keys.includes(press.key)) input.unmapped += 1;
    else if (press.time < since) input.early += 1;
    else return press;
  }
  return null;
}

// The next of `keys` to go down from `since` on, or null once `until` has passed.
export async function nextPress(keys, since, until = Infinity) {
  for (;;) {
    const press = takePress(keys, since, until);
    if (press || performance.now() >= until) return press;
    await tick();
  }
}
