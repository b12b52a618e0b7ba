// The session that is being played, and the small things that every screen uses.

// `play` fills this in. `gap` says that a pause lies between the last trial or move and the next.
export const session = { root: null, script: null, events: [], touch: false, gap: false };

export function make(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export const filled = (template, values) =>
  template.replace(/\{\{|\}\}|\{(\w+)\}/g, (all, name) => (name ? (values[name] ?? all) : all[0]));

export const wording = (key, values = {}) => filled(session.script.texts[key], values);

export const withMinus = (number) => String(number).replace("-", "−");

// A value of the script can have one form for a keyboard and another for a touch screen.
export const mine = (value) => (value?.either ? value.either[Number(session.touch)] : value);

export const picture = (name, alt = "") =>
  Object.assign(document.createElement("img"), {
    src: session.source(name),
    alt,
    draggable: false,
  });

export const inMs = (ms) => Math.max(0, Math.round(ms * 1000) / 1000);

// A time of this page's clock, counted from the start of the session.
export const sessionMs = (time) => inMs(time - session.zero);

export function note(type, fields = {}) {
  const given = Object.entries(fields).filter(([, value]) => value !== false && value != null);
  session.events.push({ type, ms: sessionMs(performance.now()), ...Object.fromEntries(given) });
  session.keep();
}

export const noted = (type, at) =>
  session.events.filter((event) => event.type === type && event.at === at);

export function noteGap(reason) {
  session.gap = true;
  note("gap", { reason });
  session.atBreak();
}
