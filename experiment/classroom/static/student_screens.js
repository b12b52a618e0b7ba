// The screens around a round. They are the player's pages, so one touch never presses two.

import { $, element, inMs, text } from "./common.js";
import { say } from "./player.js";

// Gives the index of the button that was pressed. `extras` stand under the title.
export function screen(name, page, ...extras) {
  const pressed = say($("root"), page);
  $("root").firstChild.id = name;
  $("root")
    .querySelector("h1")
    ?.after(...extras);
  return pressed;
}

export const waiting = (name) => screen(name, { text: text(`student.${name}`) });

export function welcome(isOwn) {
  const words = text(isOwn ? "student.own_welcome" : "student.welcome");
  const page = { title: document.title, text: words, buttons: [text("student.next")] };
  return screen("welcome", page, isOwn ? "" : $("cover").content.cloneNode(true));
}

// Gives which cards are expected to be slower, or nothing.
export async function predict() {
  const buttons = [...$("choices").content.cloneNode(true).children];
  const pressed = await screen("predict", { text: text("student.predict"), buttons });
  return buttons[pressed].dataset.slower;
}

// Gives one of `players`, or nothing for a new one.
export async function askWho(players) {
  const known = players.map((player) => text("student.player", player));
  const buttons = [...known, text("student.new_player")];
  return players[await screen("who", { title: text("student.who"), buttons })];
}

// Gives true to join the class that is running now. `unfinished` is a player who is in mid-round.
export async function offerNewClass(unfinished) {
  const buttons = [text("student.join")];
  if (unfinished) buttons.push(text("student.finish", unfinished));
  return (await screen("new_class", { title: text("student.new_class"), buttons })) === 0;
}

// Returns when the `next` round has been asked for.
export function showResult({ title, explanation, accuracy, bars }, isLast, next) {
  const longest = Math.max(...bars.map((bar) => Math.abs(bar.ms)));
  const rows = bars.map(({ label, ms, shown_ms }) => {
    const bar = element("b", {}, inMs(shown_ms));
    bar.style.width = `${(100 * Math.abs(ms)) / longest}%`;
    return element("div", {}, label, bar);
  });
  const saved = text(isLast || next ? "student.saved" : "student.wait");
  const page = {
    title,
    text: explanation,
    prompt: [accuracy, saved].filter(Boolean).join(" · "),
    buttons: next ? [text("student.next_round", { round: text(`round.${next}`) })] : [],
  };
  return screen("result", page, element("div", { id: "bars" }, ...rows));
}
