// One line per student, the class mean, and the interval of the class's difference.

import { inMs, text } from "./common.js";

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function ticksFor(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const step = [25, 50, 100, 200, 250, 500].find((size) => high - low <= 5 * size) ?? 1000;
  const first = Math.floor(low / step);
  const count = Math.max(1, Math.ceil(high / step) - first);
  return Array.from({ length: count + 1 }, (_, index) => (first + index) * step);
}

// `onPick` gets the participant whose line was clicked.
export function drawPlot(svg, { players, group, labels }, onPick) {
  const { width, height } = svg.getBoundingClientRect();
  const em = parseFloat(getComputedStyle(svg).fontSize);
  const plotted = players.filter((player) => player.times_ms && !player.dropped);
  const ticks = ticksFor(plotted.flatMap((player) => player.times_ms));
  const [low, high] = [ticks[0], ticks[ticks.length - 1]];
  const [edge, top, bottom] = [4.6 * em, 0.8 * em, height - 2.2 * em];
  const xs = [0.23, 0.73].map((share) => edge + share * (width - edge));
  const y = (ms) => bottom - ((ms - low) / (high - low)) * (bottom - top);
  const line = (x1, y1, x2, y2, name) => shape("line", { x1, y1, x2, y2, class: name });
  const label = (x, y, name, words) => shape("text", { x, y, class: name }, words);
  const slope = ([first, second], name) => line(xs[0], y(first), xs[1], y(second), name);

  const parts = ticks.flatMap((ms) => [
    line(edge, y(ms), width, y(ms), "grid"),
    label(edge - 0.4 * em, y(ms), "tick", inMs(ms)),
  ]);
  for (const { times_ms, participant, number } of plotted) {
    const drawn = slope(times_ms, "student");
    drawn.append(shape("title", {}, `${text("projector.player")} ${number}`));
    drawn.addEventListener("click", () => onPick(participant));
    parts.push(drawn);
  }
  svg.style.setProperty("--crowd", Math.max(0.18, Math.min(0.7, 3 / Math.sqrt(plotted.length))));

  const means = group.times_ms;
  if (group.ci95_ms) {
    // The interval is that of the difference, so it is measured from the first mean.
    const ends = group.ci95_ms.map((ms) => y(means[0] + ms));
    const [from, to] = ends.map((end) => Math.max(0, Math.min(bottom + 0.4 * em, end)));
    parts.push(
      line(xs[0], y(means[0]), xs[1] + 0.6 * em, y(means[0]), "level"),
      line(xs[1], from, xs[1], to, "interval"),
      ...ends
        .filter((end) => end === from || end === to)
        .map((end) => line(xs[1] - 0.6 * em, end, xs[1] + 0.6 * em, end, "interval")),
    );
  }
  parts.push(slope(means, "mean"));
  ["first", "second"].forEach((side, index) => {
    const beside = xs[index] + (index ? 0.9 : -0.7) * em;
    parts.push(
      shape("circle", { cx: xs[index], cy: y(means[index]), r: 0.3 * em, class: side }),
      label(beside, y(means[index]), `value ${side}`, inMs(group.shown_ms[index])),
      label(xs[index], height - 0.8 * em, `cell ${side}`, labels[index]),
    );
  });
  parts.push(label(xs[1] + 0.9 * em, y(means[1]) - 1.15 * em, "key", text("projector.mean")));
  svg.replaceChildren(...parts);
  const key = svg.querySelector(".key");
  key.setAttribute("x", Math.min(xs[1] + 0.9 * em, width - key.getComputedTextLength()));
  for (const cell of svg.querySelectorAll(".cell")) {
    const room = 0.94 * (xs[1] - xs[0]);
    cell.style.fontSize = `${Math.min(1, room / cell.getComputedTextLength())}em`;
  }
}
