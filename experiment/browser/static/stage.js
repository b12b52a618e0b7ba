// Where trials are shown. Each picture is drawn beforehand, so an onset only uncovers it.

import { ABOVE_CROSS, unitPixels } from "./device.js";
import { make, picture, session } from "./dom.js";
import { expectKeys } from "./input.js";
import { present } from "./pages.js";

export class Stage {
  // With `pointing`, the hand can be tapped and clicked.
  constructor(hand = [], pointing = false, showsKeys = false) {
    this.canvases = [];
    this.status = make("p", "sl-status");
    this.feedback = make("div", "sl-feedback sl-layer");
    this.centre = make("div", "sl-centre", this.feedback);
    this.centre.style.top = `${100 * ABOVE_CROSS}%`;
    this.hand = make("div", "sl-hand");
    this.buttons = hand.map((card) => this.addButton(card, pointing, showsKeys));
    this.screen = make("section", "sl-stage", this.centre, this.status, this.hand);
    this.screen.classList.toggle("sl-keys", showsKeys);
    present(this.screen);
    expectKeys(hand);
    this.draw([]);
  }

  addButton(card, pointing, showsKeys) {
    const key = showsKeys && make("kbd", "", card.label);
    const made = make("div", "", ...(card.picture ? [picture(card.picture, card.name), key] : []));
    Object.assign(made.dataset, pointing && { press: card.key }, { response: card.response });
    if (card.picture) return this.hand.appendChild(made);
    if (card.area) {
      made.className = "sl-area";
      for (const [index, name] of ["--x", "--y", "--wide", "--high"].entries()) {
        made.style.setProperty(name, card.area[index]);
      }
      this.centre.append(made);
    }
    return made;
  }

  // Draw the cross as layer 0, and these pictures as the layers after it.
  draw(pictures) {
    const [unit, { side, up, down }] = [unitPixels(), session.reach];
    const scale = unit * devicePixelRatio;
    // Whole pixels on each side of the centre keep lettering sharp.
    const [left, top, bottom] = [side, up, down].map((reach) => Math.ceil(reach * scale));
    const css = (pixels) => `${pixels / devicePixelRatio}px`;
    this.centre.style.setProperty("--unit", `${unit}px`);
    for (const [index, sprites] of [session.script.cross, ...pictures].entries()) {
      this.canvases[index] ??= this.centre.appendChild(make("canvas", "sl-layer"));
      const canvas = this.canvases[index];
      if (canvas.width !== 2 * left || canvas.height !== top + bottom) {
        Object.assign(canvas, { width: 2 * left, height: top + bottom });
        Object.assign(canvas.style, { left: css(-left), top: css(-top), width: css(2 * left) });
      } else if (canvas.sprites === sprites) continue;
      canvas.sprites = sprites;
      const pen = canvas.getContext("2d");
      pen.clearRect(0, 0, canvas.width, canvas.height);
      pen.imageSmoothingQuality = "high";
      for (const [name, x, y, width, height] of sprites) {
        const corner = [left + (x - width / 2) * scale, top - (y + height / 2) * scale];
        pen.drawImage(session.images.get(name), ...corner, width * scale, height * scale);
      }
    }
  }

  // `shows` says what is up: "blank", "cross", "lead" (before the stimulus), "card" or "feedback".
  show(shows, layer = null) {
    this.shown?.classList.remove("sl-up");
    this.shown = shows === "feedback" ? this.feedback : this.canvases[layer];
    this.shown?.classList.add("sl-up");
    this.screen.dataset.shows = shows;
    if (shows === "blank") this.outline(null);
  }

  outline(response) {
    for (const each of this.buttons) {
      each.classList.toggle("sl-answer", each.dataset.response === response);
    }
  }
}
