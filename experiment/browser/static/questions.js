// Asking the participant: consent, questionnaire items and the colour check.

import { make, note, noted, session, withMinus, wording } from "./dom.js";
import { comeBack } from "./input.js";
import { button, collage, offer, pageOf, present, pressOn } from "./pages.js";

export class Declined extends Error {}

export async function askConsent(node) {
  if (!noted("answer", node.at).length) {
    note("answer", { at: node.at, value: await offer(node, node.options) });
  }
  if (noted("answer", node.at)[0].value !== 0) throw new Declined();
}

export async function askColours({ text, items }) {
  for (const { at, plates } of items.filter((item) => !noted("answer", item.at).length)) {
    const buttons = plates.map((plate) => button(collage(plate.sprites), plate, "sl-plate"));
    const screen = pageOf({ text }, make("div", "sl-plates", ...buttons));
    note("answer", { at, value: await pressOn(screen, buttons) });
  }
}

function options({ min, max, labels, type }, given) {
  const isList = labels.length === max - min + 1;
  const points = Array.from({ length: max - min + 1 }, (_, index) => {
    const value = min + index;
    const radio = Object.assign(make("input"), { type: "radio", name: "answer", value });
    Object.assign(radio, { required: true, checked: value === given });
    const number = type === "scale" && make("b", "", withMinus(value));
    return make("label", "", radio, number, isList && labels[index]);
  });
  const anchors = isList ? [] : labels.map((label) => make("span", "", label));
  return [
    make("div", isList ? "sl-list" : "sl-scale", ...points),
    make("div", "sl-anchors", ...anchors),
  ];
}

function fields(item, given) {
  const common = { name: "answer", required: true, value: given ?? "", ariaLabel: item.text };
  if (item.type === "text") {
    return [Object.assign(make("textarea"), common, { maxLength: item.longest, rows: 5 })];
  }
  if (item.type !== "number") return options(item, given);
  const { min, max } = item;
  return [Object.assign(make("input"), common, { type: "number", inputMode: "numeric", min, max })];
}

// Gives the answer, null for none, or undefined to go back.
function askItem(item, progress, canGoBack) {
  const given = noted("answer", item.at).pop()?.value;
  const [back, skip] = ["back", "skip"].map((name) => button(wording(`browser.${name}`)));
  const next = Object.assign(button(wording("mouse.next"), null, "sl-primary"), { type: "submit" });
  const buttons = make("div", "sl-buttons", canGoBack && back, skip, next);
  const form = make("form", "", make("h2", "", item.text), ...fields(item, given), buttons);
  form.autocomplete = "off";
  const screen = pageOf({ progress, prompt: item.stem }, form);
  present(screen);
  // A second tap on the last item's button must not skip this one.
  buttons.inert = true;
  setTimeout(() => Object.assign(buttons, { inert: false }), 300);
  if (!session.touch) form.querySelector(":checked, textarea, [type=number]")?.focus();
  screen.onkeydown = (event) => {
    const isTyping = event.target.matches("textarea, button");
    const radio = [...form.querySelectorAll("[type=radio]")].find(
      ({ value }) => value === event.key,
    );
    // Number keys would make one half of a scale around zero easier to reach.
    if (radio && item.min >= 0) radio.click();
    if (event.key !== "Enter" || isTyping) return;
    event.preventDefault();
    if (!event.repeat) form.requestSubmit();
  };
  return new Promise((resolve) => {
    back.onclick = () => resolve(undefined);
    skip.onclick = () => resolve(null);
    form.onsubmit = (event) => {
      event.preventDefault();
      const { value } = form.elements.answer;
      resolve(item.type === "text" ? value : Number(value));
    };
  });
}

// A resumed session goes on at the first item that was neither answered nor skipped.
export async function askItems({ items }) {
  let index = items.findIndex((item) => !noted("answer", item.at).length);
  while (items[index]) {
    const progress = items.length > 1 ? index / items.length : null;
    const value = await askItem(items[index], progress, index > 0);
    if (value !== undefined) note("answer", { at: items[index].at, value });
    index += value === undefined ? -1 : 1;
  }
  comeBack();
}
