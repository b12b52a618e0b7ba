// Getting a participant's device ready: its pictures, keyboard, full screen and size.

import { make, picture, session, wording } from "./dom.js";
import { button, pageOf, present, pressOn, showPage, spaceKey } from "./pages.js";

const BANK_CARD_CM = [8.56, 5.398];
// The share of the screen's height that lies above the fixation cross.
export const ABOVE_CROSS = 0.4;

function loaded(name) {
  return new Promise((resolve, reject) => {
    const image = picture(name);
    Object.assign(image, { onload: () => resolve(image), onerror: reject });
  });
}

// Everything is here before the first trial, so a lost connection cannot stop the session.
export async function loadPictures() {
  present(pageOf({ text: wording("browser.loading") }));
  session.images = new Map();
  const load = async (name) => {
    for (let failures = 0; !session.images.has(name); failures += 1) {
      try {
        session.images.set(name, await loaded(name));
      } catch {
        if (failures === 2) present(pageOf({ text: wording("browser.offline") }));
        await new Promise((wake) => setTimeout(wake, Math.min(300 * 2 ** failures, 3000)));
      }
    }
  };
  await Promise.all(Object.keys(session.script.pictures).map(load));
}

// How far any trial reaches from the cross, in screen heights.
export function measureReach() {
  const { looks, cross } = session.script;
  const reach = { side: 0, up: 0, down: 0 };
  const shown = looks.flatMap((look) => look.frames.flatMap(([, sprites]) => sprites));
  for (const [, x, y, width, height] of [...cross, ...shown]) {
    reach.side = Math.max(reach.side, Math.abs(x) + width / 2);
    reach.up = Math.max(reach.up, y + height / 2);
    reach.down = Math.max(reach.down, height / 2 - y);
  }
  session.reach = reach;
}

function largestUnit() {
  const { side, up, down } = session.reach;
  const [above, below] = [ABOVE_CROSS * innerHeight, (1 - ABOVE_CROSS) * innerHeight];
  return Math.min(innerWidth / (2 * side + 0.02), above / up, below / down);
}

// CSS pixels to a screen height of the protocol. A measured size outlasts a change of zoom.
export const unitPixels = () =>
  session.dotsPerCm
    ? (session.script.height_cm * session.dotsPerCm) / devicePixelRatio
    : Math.min(innerHeight, largestUnit());

async function measureBankCard() {
  const [wide, high] = innerWidth > innerHeight ? BANK_CARD_CM : [...BANK_CARD_CM].reverse();
  const card = make("div", "sl-bank-card");
  const slider = Object.assign(make("input"), { type: "range", min: 20, max: 90, step: 0.1 });
  slider.value = 38;
  slider.ariaLabel = wording("browser.card");
  slider.oninput = () => {
    card.style.width = `${wide * slider.value}px`;
    card.style.height = `${high * slider.value}px`;
  };
  slider.oninput();
  const next = button(wording("mouse.next"), spaceKey(), "sl-primary");
  const controls = make("div", "sl-buttons", slider, next);
  const screen = pageOf({ text: wording("browser.card") }, controls, card);
  screen.classList.add("sl-from-top");
  const asking = pressOn(screen, [next]);
  slider.focus();
  await asking;
  session.dotsPerCm = slider.value * devicePixelRatio;
}

export async function checkDevice() {
  const { keyboard, fullscreen, height_cm } = session.script;
  if (keyboard) {
    // The button is never shown, so only the key goes on.
    await pressOn(pageOf({ text: wording("browser.keyboard") }), [button("", spaceKey())]);
  }
  if (fullscreen) await showPage({ text: wording("browser.fullscreen") });
  session.dotsPerCm = null;
  while (height_cm) {
    await measureBankCard();
    if (unitPixels() <= largestUnit()) return;
    await showPage({ text: wording("browser.too_small") });
  }
}
