// The Skip-Bo table. Cards are moved here, and the engine's tables say where they may go.

import { make, picture, session, wording } from "./dom.js";
import { expectKeys } from "./input.js";
import { present } from "./pages.js";

// The spots are the hand's five, the four discard piles and the stock. The piles' keys follow.
export const STOCK = 9;
const FIRST_DISCARD = 5;

export class Board {
  constructor({ build, stacks, budget, marks }) {
    this.build = [...build];
    this.showing = [...build];
    this.stacks = stacks.map((cards) => [...cards]);
    Object.assign(this, { budget, left: budget, marks });
  }

  lands(spot, pile) {
    return session.script.table.lands[this.build[pile]][this.stacks[spot].at(-1)];
  }

  // Gives the name of the refusal's text, if the engine's table has one.
  move(spot, pile) {
    const top = this.lands(spot, pile);
    if (typeof top === "string") return top;
    this.build[pile] = top;
    this.showing[pile] = this.stacks[spot].pop();
    this.left -= 1;
    return null;
  }

  get ending() {
    if (!this.stacks[STOCK].length) return "solved";
    if (!this.left) return "budget";
    const fits = (_, spot) =>
      this.build.some((_, pile) => typeof this.lands(spot, pile) === "number");
    return this.stacks.some(fits) ? null : "stuck";
  }

  // The [spot, pile] to point out, if this board has marks and can still be solved.
  get mark() {
    return this.marks?.[[...this.stacks.map((cards) => cards.length), ...this.build].join()];
  }
}

const mat = (name, ...children) =>
  make("div", `sl-mat sl-${name}`, make("h2", "", wording(`puzzle.${name}`)), ...children);

const letter = (index) => make("b", "sl-letter", String.fromCharCode(65 + index));

export class Table {
  // `pointing` says that the keys are not shown. `message` is the longest that it will show.
  constructor(board, caption, message, pointing) {
    Object.assign(this, { board, caption, pointing, shared: session.script.table });
    this.depth = Math.max(1, ...board.stacks.map((cards) => cards.length));
    this.longest = message;
    this.screen = make("section", pointing ? "sl-table" : "sl-table sl-keys");
    this.screen.style.setProperty("--depth", this.depth);
  }

  // `buttons` are [key, label]. `solution` is lettered on the cards and piles.
  draw({ message, chosen, mark, solution = [], buttons = [] }) {
    const spots = this.board.stacks.map((_, spot) => this.spot(spot, chosen, mark, solution));
    const piles = this.board.build.map((_, pile) => this.pile(pile, mark, solution));
    const row = (places) => make("div", "sl-places", ...places);
    const words = [this.longest, message].map((text) => make("p", "", text));
    const controls = buttons.map(([{ key, label }, text]) => {
      const control = make("div", "sl-control", text, !this.pointing && make("kbd", "", label));
      control.dataset.press = key;
      return control;
    });
    const layout = make(
      "div",
      "sl-layout",
      make("div", "sl-message", ...words),
      mat("stock", row([spots[STOCK]])),
      mat("building", row(piles)),
      this.movesLeft(),
      mat("hand", row(spots.slice(0, FIRST_DISCARD))),
      mat("discards", row(spots.slice(FIRST_DISCARD, STOCK))),
      make("div", "sl-controls", ...controls),
    );
    this.screen.replaceChildren(layout);
    if (!this.screen.isConnected) present(this.screen);
    expectKeys([...this.shared.keys, this.shared.cancel, this.shared.give_up, { key: "space" }]);
    if (this.fitted !== `${innerWidth} ${innerHeight}`) this.fit(layout);
  }

  // The largest cards with which everything is on the screen.
  fit(layout) {
    this.fitted = `${innerWidth} ${innerHeight}`;
    const overflows = () => layout.offsetHeight > innerHeight || layout.offsetWidth > innerWidth;
    let width = Math.min(innerWidth / 6, innerHeight / 6, 130);
    do {
      this.screen.style.setProperty("--card", `${Math.floor(width)}px`);
      width *= 0.95;
    } while (overflows() && width > 20);
  }

  place(index, cards, isMarked, isLit, letters) {
    const { key, label } = this.shared.keys[index];
    const cap = !this.pointing && make("kbd", isLit ? "" : "sl-faint", label);
    const stack = make("div", "sl-stack", ...(cards.length ? cards : [make("span", "sl-empty")]));
    const place = make("div", "sl-place", stack, make("div", "sl-label", ...(letters ?? [cap])));
    place.classList.toggle("sl-marked", isMarked);
    place.dataset.press = key;
    return place;
  }

  face(card, name = this.shared.faces[card]) {
    return make("span", "", picture(name, card === this.shared.wild ? "★" : String(card)));
  }

  spot(spot, chosen, mark, solution) {
    const cards = this.board.stacks[spot].map((card) => this.face(card));
    const own = [...solution.keys()].filter((index) => solution[index][0] === spot);
    for (const [depth, index] of own.entries()) cards.at(-1 - depth).append(letter(index));
    const isMarked = mark?.[0] === spot;
    const isLit = cards.length && (isMarked || !mark);
    const place = this.place(spot, cards, isMarked, isLit, solution.length ? [] : null);
    place.classList.toggle("sl-chosen", spot === chosen);
    return place;
  }

  pile(pile, mark, solution) {
    const [top, card] = [this.board.build[pile], this.board.showing[pile]];
    const name = card === this.shared.wild ? this.shared.wilds[top] : undefined;
    const own = [...solution.keys()].filter((index) => solution[index][1] === pile);
    const isMarked = mark?.[1] === pile;
    const cards = top ? [this.face(top, name)] : [];
    const letters = solution.length ? own.map(letter) : null;
    return this.place(STOCK + 1 + pile, cards, isMarked, isMarked || !mark, letters);
  }

  // The large number counts down from the goal. The spare moves are counted apart.
  movesLeft() {
    const count = Math.min(this.board.left, this.shared.spare);
    const lines = [wording("puzzle.spare", { count }), this.caption];
    const number = make("strong", "", String(this.board.left - count));
    return mat("moves_left", number, ...lines.map((line) => make("small", "", line)));
  }
}
