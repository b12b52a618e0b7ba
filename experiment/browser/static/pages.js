// Screens of words, which wait for a button and are not timed.

import { make, noteGap, picture, session, wording } from "./dom.js";
import { comeBack, expectKeys, keyAmong, Paused } from "./input.js";

// A finger that is still answering the screen before must not press this one's button.
const SETTLING_MS = 400;

export function present(screen, root = session.root) {
  screen.classList.add("sl");
  screen.tabIndex = -1;
  root.replaceChildren(screen);
  screen.focus({ preventScroll: true });
  expectKeys([]);
}

// Pictures in their places, as large as there is room for.
export function collage(sprites) {
  if (!sprites?.length) return null;
  const left = Math.min(...sprites.map(([, x, , width]) => x - width / 2));
  const top = Math.max(...sprites.map(([, , y, , height]) => y + height / 2));
  const wide = Math.max(...sprites.map(([, x, , width]) => x + width / 2)) - left;
  const high = top - Math.min(...sprites.map(([, , y, , height]) => y - height / 2));
  const box = make("div", "sl-collage");
  box.style.setProperty("--wide", wide);
  box.style.setProperty("--high", high);
  for (const [name, x, y, width, height] of sprites) {
    const image = box.appendChild(picture(name));
    image.style.left = `${(100 * (x - width / 2 - left)) / wide}%`;
    image.style.top = `${(100 * (top - y - height / 2)) / high}%`;
    image.style.width = `${(100 * width) / wide}%`;
  }
  return box;
}

export function pageOf({ title, text, prose, progress, sprites, prompt }, ...rest) {
  const bar = progress != null && Object.assign(make("progress"), { value: progress });
  const body = make(
    "div",
    "sl-column",
    bar,
    title && make("h1", "", title),
    text && make("p", prose ? "sl-prose" : "", text),
    collage(sprites),
    prompt && make("p", "sl-muted", prompt),
    ...rest,
  );
  return make("section", "sl-page", body);
}

// `key` is a { key, label } that presses it too.
export function button(content, key, className = "") {
  const hint = key?.label && !session.touch && make("kbd", "", key.label);
  return Object.assign(make("button", className, content, hint), { type: "button", key });
}

export const spaceKey = () => ({ key: "space", label: session.script?.texts["keys.space"] });

// Show a screen until one of `buttons` is pressed. Gives its index, and when and how that was.
export function pressOn(screen, buttons, root) {
  present(screen, root);
  screen.classList.add("sl-settling");
  setTimeout(() => screen.classList.remove("sl-settling"), SETTLING_MS);
  const asking = new AbortController();
  const keys = buttons.map(({ key }) => key).filter(Boolean);
  let touched = null;
  return new Promise((resolve) => {
    const on = (target, type, handler) =>
      target.addEventListener(type, handler, { signal: asking.signal });
    const choose = (chosen, touch) => {
      asking.abort();
      session.touch = touch && !session.script?.keyboard;
      comeBack();
      resolve(buttons.indexOf(chosen));
    };
    on(screen, "pointerdown", (event) => {
      touched = event;
    });
    on(screen, "click", (event) => {
      const chosen = buttons.find((each) => each.contains(event.target));
      if (chosen && !event.detail) choose(chosen, session.touch);
      else if (chosen?.contains(touched?.target)) choose(chosen, touched.pointerType === "touch");
    });
    on(window, "keydown", (event) => {
      // A host can put up a screen of its own before this one is answered.
      if (!screen.isConnected) return asking.abort();
      const key = keyAmong(keys, event);
      const isAimed = key === "space" && event.target.matches("button");
      if (!key || isAimed || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      const chosen = buttons.find((each) => each.key?.key === key);
      if (!event.repeat) choose(chosen, false);
    });
  });
}

const numberKey = (index) => ({ key: String(index + 1), label: String(index + 1) });

// One button goes with Space, and several with the number keys.
export function offer(page, labels, root) {
  const buttons = labels.map((label, index) =>
    labels.length > 1 ? button(label, numberKey(index)) : button(label, spaceKey(), "sl-primary"),
  );
  return pressOn(pageOf(page, make("div", "sl-buttons", ...buttons)), buttons, root);
}

// For a host's own messages.
export const say = (root, { buttons = [], ...page }) => offer(page, buttons, root);

async function fillScreen() {
  while (session.script.fullscreen && !document.fullscreenElement) {
    try {
      await document.documentElement.requestFullscreen();
    } catch {
      await offer({ text: wording("browser.no_fullscreen") }, [wording("mouse.next")]);
    }
    comeBack();
  }
}

export async function showPage(page) {
  await offer(page, [page.button ?? wording("mouse.next")]);
  await fillScreen();
}

// Do something timed. Gives false if it was interrupted, once the participant is back.
export async function unpaused(work, page = {}) {
  try {
    await work();
    return true;
  } catch (error) {
    if (!(error instanceof Paused)) throw error;
    session.everyFrame = null;
    noteGap("pause");
    await showPage({ ...page, title: wording("pause.title") });
    return false;
  }
}
