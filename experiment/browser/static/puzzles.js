// Playing a Skip-Bo puzzle, on its own or around a run of trials.

import { inMs, mine, note, noted, session, sessionMs, wording } from "./dom.js";
import { disturbances, flip, nextPress, Paused } from "./input.js";
import { pageOf, present, showPage, unpaused } from "./pages.js";
import { Board, STOCK, Table } from "./table.js";
import { TrialRun } from "./trials.js";

// A puzzle, which is taken up wherever it was left.
class PuzzleRun {
  constructor(node) {
    this.node = node;
    this.shared = session.script.table;
    this.board = new Board(session.script.boards[node.board]);
    for (const { spot, pile } of noted("move", node.at)) this.board.move(spot, pile);
    this.ended = noted("end", node.at)[0]?.ended;
    Object.assign(this, { cancels: 0, strays: 0, lostFocus: false });
  }

  open(message) {
    this.pointing = this.node.mouse || session.touch;
    this.table = new Table(this.board, this.node.caption, message, this.pointing);
    Object.assign(this, { chosen: null, asking: false });
  }

  get isLost() {
    return Boolean(this.board.marks) && !this.board.mark;
  }

  draw(notice) {
    const { cancel, give_up, lost, sure } = this.shared;
    const label = (name) => wording(`mouse.${name}`);
    // Giving up changes sides when it is to be confirmed, so a double click cannot do it.
    const buttons = this.asking
      ? [
          [cancel, label("play_on")],
          [give_up, label("confirm")],
        ]
      : [
          [give_up, label("give_up")],
          [cancel, label("cancel")],
        ];
    const state = (this.asking && sure) || (this.isLost && lost);
    const message = notice || state[Number(this.pointing)] || mine(this.node.message);
    this.table.draw({ message, chosen: this.chosen?.spot, mark: this.board.mark, buttons });
  }

  // Play what is left of it, and show how it ended. Gives whether it was solved.
  async play() {
    if (!this.ended) {
      while (!(await unpaused(() => this.playOn())));
      const isShortest = this.ended === "solved" && this.board.left === this.shared.spare;
      const message = wording(`puzzle_result.${isShortest ? "minimum" : this.ended}`);
      await unpaused(async () => {
        const onset = await flip(() => this.table.draw({ message }));
        await nextPress([], onset, onset + this.shared.result_ms);
      });
      session.atBreak();
    }
    return this.ended === "solved";
  }

  async playOn() {
    const { at } = this.node;
    this.open(mine(this.node.message));
    try {
      this.ended = this.board.ending ?? (await this.takeMoves());
    } catch (error) {
      this.lostFocus ||= error instanceof Paused && error.left;
      throw error;
    }
    const unmapped_presses = this.strays + disturbances().unmapped;
    const counts = { cancels: this.cancels, unmapped_presses, lost_focus: this.lostFocus };
    note("end", { at, ended: this.ended, ...counts });
  }

  async takeMoves() {
    const { at, limit_ms, move_ms } = this.node;
    const used = noted("move", at).reduce(
      (ms, move) => ms + move.source_rt_ms + move.pile_rt_ms,
      0,
    );
    disturbances();
    let since = await flip(() => this.draw());
    note("board", { at, onset_ms: sessionMs(since) });
    let deadline = since + (move_ms ?? (limit_ms ?? Infinity) - used);
    for (;;) {
      const choice = await this.choose(since, deadline);
      if (typeof choice === "string") return choice;
      const [card, { spot: pile, by, time }] = choice;
      const refusal = this.board.move(card.spot, pile);
      note("move", {
        ...{ at, spot: card.spot, pile, by: [card.by, by], cancels: this.cancels },
        onset_ms: sessionMs(since),
        source_rt_ms: inMs(card.time - since),
        pile_rt_ms: inMs(time - card.time),
      });
      Object.assign(this, { cancels: 0, chosen: null, asking: false });
      [session.gap, since] = [false, time];
      if (this.board.ending) return this.board.ending;
      if (move_ms && !refusal) deadline = since + move_ms;
      this.draw(refusal && wording(refusal));
    }
  }

  // The presses of the next move's card and pile, or else how the puzzle ended.
  async choose(since, deadline) {
    const { keys, cancel, give_up } = this.shared;
    for (;;) {
      const press = await this.press(since, deadline);
      if (!press) return "timeout";
      const spot = keys.findIndex(({ key }) => key === press.key);
      const asked = this.asking;
      this.asking = press.key === give_up.key;
      if (this.asking && (asked || this.isLost)) return "gave_up";
      if (spot > STOCK && this.chosen) return [this.chosen, { ...press, spot: spot - STOCK - 1 }];
      const staysAsItIs = this.asking || (asked && press.key === cancel.key);
      const notice = staysAsItIs ? null : this.take({ ...press, spot });
      this.strays += Boolean(notice);
      this.draw(notice && wording(notice));
    }
  }

  // Lift a card or put it back. Gives the name of a notice if the press can do neither.
  take(press) {
    if (press.spot > STOCK) return "puzzle.card_first";
    if (press.spot === this.chosen?.spot) return null;
    this.cancels += Boolean(this.chosen);
    this.chosen = this.board.stacks[press.spot]?.length ? press : null;
    return this.chosen || press.spot < 0 ? null : "skipbo_refusal.no_card";
  }

  async press(since, deadline) {
    const { keys, cancel, give_up, warning_ms } = this.shared;
    const names = [...keys, cancel, give_up].map(({ key }) => key);
    const soon = this.node.limit_ms > warning_ms ? deadline - warning_ms : 0;
    for (;;) {
      const warns = performance.now() < soon;
      const press = await nextPress(names, since, warns ? soon : deadline);
      if (!press && warns) this.draw(wording("puzzle.soon"));
      else if (press?.by === "key" && this.node.mouse) this.strays += 1;
      else return press;
    }
  }
}

// Gives whether it was solved. `title` replaces that of the page before it.
export async function playPuzzle(node, title) {
  const run = new PuzzleRun(node);
  if (node.opening && !run.ended) {
    const page = mine(node.opening);
    await showPage({ ...page, title: title ?? page.title });
  }
  const isSolved = await run.play();
  if (!isSolved && node.unsolved) await playPuzzle(node.unsolved);
  return [isSolved];
}

// A control board stays as long as the latest plan board of the test was studied.
function yokedMs(node) {
  const plans = session.script.steps.flat().filter((each) => each?.load === "plan" && each.test);
  const studied = plans.map((each) => noted("board", each.puzzle.at).find((seen) => seen.study_ms));
  return studied.filter(Boolean).pop()?.study_ms ?? node.first_control_ms;
}

async function study(node, run) {
  const { at } = node.puzzle;
  const [message, isControl] = [mine(node.message), node.load === "control"];
  const next = [{ key: "space", label: wording("keys.space") }, wording("mouse.next")];
  const buttons = isControl ? [] : [next];
  run.open(message);
  note("board", { at });
  const onset = await flip(() => run.table.draw({ message, solution: node.solution, buttons }));
  const [since, ms] = [
    onset + run.shared.shortest_study_ms,
    isControl ? yokedMs(node) : node.study_ms,
  ];
  await nextPress(isControl ? [] : ["space"], since, onset + ms);
  const hidden = await flip(() => present(pageOf({})));
  note("board", { at, study_ms: inMs(hidden - onset) });
}

async function showFor(page, ms) {
  const onset = await flip(() => present(pageOf(page)));
  await nextPress([], onset, onset + ms);
}

// After a gap the board is studied again, so that no `plan` trial is met without a plan.
export async function playEpisode(node) {
  const [run, cards] = [new PuzzleRun(node.puzzle), new TrialRun(node.cards)];
  const upToTheBoard = async () => {
    if (cards.finished) await showPage({ ...mine(node.back), title: node.puzzle.caption });
    else {
      await showPage(mine(node.opening));
      await study(node, run);
      const fingers = mine(node.cards.opening);
      await (node.wait_ms ? showFor({ ...fingers, prompt: "" }, node.wait_ms) : showPage(fingers));
      await cards.playOn();
    }
    await showFor(mine(node.back), run.shared.hands_back_ms);
  };
  while (!run.ended && !(await unpaused(upToTheBoard)));
  await run.play();
}
