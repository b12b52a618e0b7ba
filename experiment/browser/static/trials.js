// The trial loop: blank, fixation, stimulus, response. It knows no task.

import { inMs, make, mine, note, noted, session, sessionMs, withMinus, wording } from "./dom.js";
import { disturbances, flip, framesAhead, nextPress, Paused, takePress } from "./input.js";
import { pageOf, present, showPage, unpaused } from "./pages.js";
import { Stage } from "./stage.js";

// After so many trials in a row with no response, lasting so long, nobody is there.
const ABSENT = { trials: 3, ms: 8000 };

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

// A run of trials, which is taken up wherever it was left.
export class TrialRun {
  constructor(node) {
    this.node = node;
    this.dealt = node.trials.map(([look, blank, fixation, deadline, length]) => ({
      ...session.script.looks[look],
      ...{ blank, fixation, deadline, length },
    }));
    this.warmup = node.warmup && this.dealt.shift();
    this.done = noted("trial", node.at).filter((event) => event.position);
    this.timeUp = noted("time_up", node.at).length > 0;
    this.end = Infinity;
  }

  get finished() {
    return this.timeUp || this.done.length === this.dealt.length;
  }

  // The script has the answers wherever these two are needed.
  verdicts() {
    return this.done.map(({ response = null }, index) => response === this.dealt[index].answer);
  }

  earnings() {
    return this.verdicts().map((isRight, index) => {
      const [won, lost] = this.dealt[index].stakes ?? [0, 0];
      return isRight ? won : this.done[index].response ? lost : 0;
    });
  }

  pointsLine() {
    return this.node.scored ? wording("score.points", { points: withMinus(this.points) }) : "";
  }

  summary() {
    const verdicts = this.verdicts();
    const times = this.done.filter((event, n) => verdicts[n] && event.response).map((e) => e.rt_ms);
    this.points = sum(this.earnings());
    const percent = Math.round((100 * sum(verdicts)) / verdicts.length);
    const lines = [
      this.pointsLine(),
      verdicts.length && wording("score.accuracy", { percent }),
      times.length && wording("score.speed", { ms: Math.round(sum(times) / times.length) }),
    ];
    return { title: wording("score.title"), text: lines.filter(Boolean).join("\n") };
  }

  showStatus() {
    const left = Math.min(this.end - performance.now(), this.timeLeft());
    const time = wording("score.time", { seconds: Math.max(0, Math.ceil(left / 1000)) });
    const line = `${this.pointsLine()}        ${time}`.trim();
    if (this.stage.status.textContent !== line) this.stage.status.textContent = line;
  }

  timeLeft() {
    return (this.node.duration_ms ?? Infinity) - (this.done.at(-1)?.elapsed_ms ?? 0);
  }

  // Show trials until all are done or `Paused` is thrown.
  async playOn() {
    const { node } = this;
    const pointing = node.mouse || !session.script.keyboard;
    this.hand = mine(node.hand);
    this.stage = new Stage(this.hand, pointing, !session.touch);
    Object.assign(this, { end: Infinity, missed: [], points: sum(this.earnings()) });
    session.everyFrame = node.duration_ms && (() => this.showStatus());
    this.start = this.blankOnset = await flip(() => this.stage.show("blank"));
    this.end = this.start + this.timeLeft();
    disturbances();
    if (this.warmup || (session.gap && node.test && !node.duration_ms)) {
      // The trial that was dealt before the next one, so that a gap does not upset the balance.
      await this.trial((!this.done.length && this.warmup) || this.dealt.at(this.done.length - 1));
    }
    while (!this.finished) await this.trial(this.dealt[this.done.length], this.done.length + 1);
    session.everyFrame = null;
    // The last trial of a fixed length runs to its end.
    await afterwards(() => nextPress([], 0, Math.min(this.start, this.end)));
  }

  async trial(trial, position) {
    const offered = this.hand.filter((card) => trial.responses?.includes(card.response) ?? true);
    const keys = offered.map((card) => card.key);
    this.stage.screen.dataset.trial = [this.node.at, this.done.length, position ?? 0];
    const [onset, measured] = await this.leadIn(trial);
    const deadline = Math.min(trial.deadline, this.end - onset);
    let [press, extra, interruption] = [null, 0, null];
    try {
      press = await this.response(trial, keys, onset, deadline);
      const until = press?.time + session.script.together_ms;
      while (press && (await nextPress(keys, press.time, until))) extra += 1;
    } catch (error) {
      if (!(error instanceof Paused)) throw error;
      press ??= takePress(keys, onset, onset + deadline);
      // Leaving the page is no way to get a second look at a trial.
      if (!(press || error.left)) throw error;
      interruption = error;
    }
    if (!press && !interruption && deadline < trial.deadline) return this.runOut();
    const response = press && offered.find((card) => card.key === press.key).response;
    const { early, unmapped } = disturbances();
    const used = this.node.duration_ms - this.end + performance.now() + this.node.feedback_ms;
    note("trial", {
      ...{ at: this.node.at, position, response, by: press?.by, ...measured },
      rt_ms: press && Math.min(inMs(press.time - onset), trial.deadline),
      elapsed_ms: this.node.duration_ms && inMs(used),
      early_presses: early || null,
      unmapped_presses: unmapped || null,
      extra_presses: extra || null,
      lost_focus: interruption?.left,
    });
    session.gap = false;
    if (position) this.done.push(session.events.at(-1));
    if (this.node.scored) this.points = sum(this.earnings());
    if (interruption && !this.finished) throw interruption;
    const clearing = () => this.clear(trial, response, position);
    await (this.finished ? afterwards(clearing) : clearing());
    this.checkPresence(trial, press);
  }

  // Show everything up to the stimulus. Gives its onset, and the measured times for the log.
  async leadIn(trial) {
    const { stage } = this;
    stage.draw(trial.frames.map(([, sprites]) => sprites));
    let due = this.start + trial.blank;
    let [cross, first, onset] = [null, null, null];
    if (trial.fixation) {
      cross = await flip(() => stage.show("cross", 0), due);
      // Trials of a fixed length keep to the run's schedule, so lateness never adds up.
      due = (trial.length ? due : cross) + trial.fixation;
    }
    for (const [index, [at]] of trial.frames.entries()) {
      if (at > 0) break;
      if (first) due = first + at - trial.frames[0][0];
      onset = await flip(() => stage.show(at ? "lead" : "card", index + 1), due);
      first ??= onset;
    }
    cross ??= first;
    const [blank_ms, fixation_ms] = [inMs(cross - this.blankOnset), inMs(first - cross)];
    return [onset, { onset_ms: sessionMs(onset), blank_ms, fixation_ms }];
  }

  async response(trial, keys, onset, deadline) {
    for (const [index, [at]] of trial.frames.entries()) {
      if (at <= 0 || at >= deadline) continue;
      const press = await nextPress(keys, onset, onset + at - framesAhead(2.5));
      if (press) return press;
      await flip(() => this.stage.show("card", index + 1), onset + at);
    }
    return nextPress(keys, onset, onset + deadline);
  }

  // Take the stimulus away, with feedback if the step gives any.
  async clear(trial, response, position) {
    const { stage, node } = this;
    let due = 0;
    if (node.feedback_ms) {
      const isRight = response === trial.answer;
      const advice = !isRight && mine(trial.advice);
      const points = position && node.scored && this.earnings().at(-1);
      let verdict = wording(`feedback.${isRight ? "correct" : response ? "wrong" : "slow"}`);
      if (points) verdict += `  ${points > 0 ? "+" : ""}${withMinus(points)}`;
      stage.feedback.replaceChildren(make("h1", "", verdict), make("p", "", advice));
      stage.outline(isRight || node.test ? null : trial.answer);
      due =
        (await flip(() => stage.show("feedback"))) + (advice ? node.advice_ms : node.feedback_ms);
    }
    this.blankOnset = await flip(() => stage.show("blank"), due);
    this.start = trial.length ? this.start + trial.length : this.blankOnset;
    if (this.start >= this.end && !this.finished) this.runOut();
  }

  runOut() {
    this.timeUp = true;
    note("time_up", { at: this.node.at });
  }

  checkPresence(trial, press) {
    if (press) this.missed = [];
    else if (trial.answer !== null) this.missed.push(trial.deadline);
    const isAbsent = this.missed.length >= ABSENT.trials && sum(this.missed) >= ABSENT.ms;
    if (isAbsent && !this.finished) throw new Paused(false);
  }
}

// Once a run's last trial is recorded, an interruption leaves nothing to come back to.
async function afterwards(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Paused)) throw error;
  }
}

// Gives the verdict on each trial. `title` replaces that of the opening page.
export async function playTrials(node, title) {
  const run = new TrialRun(node);
  if (run.finished) return run.verdicts();
  const opening = mine(node.opening);
  if (!(node.after_rest && session.rested)) {
    await showPage({
      ...opening,
      title: run.done.length ? wording("pause.title") : (title ?? opening.title),
    });
  }
  session.rested = false;
  while (!(await unpaused(() => run.playOn(), mine(node.opening))) && !run.finished);
  if (node.summary) await showPage(run.summary());
  return run.verdicts();
}

export async function playRest({ text, ms }) {
  if (text) present(pageOf({ text }));
  const stage = text ? null : new Stage();
  session.rested = await unpaused(async () => {
    const onset = await flip(() => stage?.show("cross", 0));
    await nextPress([], onset, onset + ms);
  });
}
