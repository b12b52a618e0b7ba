// A device's way through the lesson, with any number of players who take turns at it.

import { $, element, Refused, request, sleep, text } from "./common.js";
import { keepSending, persist, sendUnsent, showTroubles } from "./connection.js";
import { play } from "./player.js";
import * as storage from "./storage.js";
import * as screens from "./student_screens.js";

const POLL_MS = 2000;
const OVER = { over: true, done: [] };
const source = (name) => `/pictures/${name}.webp`;

// One player's time with the device. Once it is over, nothing that it was waiting for goes on.
class Turn {
  static current = null;

  constructor(pass) {
    Turn.current?.ending.abort();
    Turn.current = this;
    Object.assign(this, { pass, ending: new AbortController(), plans: {} });
    $("number").textContent = "";
    $("hand-over").hidden = true;
  }

  begin(work) {
    work(this).catch((error) => {
      if (this.ending.signal.aborted) return;
      if (!(error instanceof Refused)) throw error;
      this.wait(sleep(POLL_MS)).then(() => takeTurn(this.pass));
    });
  }

  async wait(promise) {
    const value = await promise;
    this.ending.signal.throwIfAborted();
    return value;
  }

  ask(method, path, body) {
    return this.wait(persist(() => request(method, path, this.pass, body), this.ending.signal));
  }

  // A server that does not know this player is serving another class.
  async status() {
    const status = await this.ask("GET", "status").catch((error) => {
      if (error instanceof Refused) return OVER;
      throw error;
    });
    if (status.number) {
      storage.write(`player.${this.pass}`, { pass: this.pass, number: status.number });
      $("number").textContent = text("student.number", status);
    }
    return status;
  }

  // Returns once the class has changed from `known`. Nothing is at stake, so it never warns.
  async change(known, signal, isIdle = () => true) {
    for (;;) {
      await sleep(POLL_MS);
      if (signal.aborted || this.ending.signal.aborted) return new Promise(() => {});
      if (!isIdle()) continue;
      const asking = request("GET", "status", this.pass);
      const now = await asking.catch((error) => (error instanceof Refused ? OVER : known));
      if (now.over !== known.over || now.next !== known.next) return;
    }
  }

  // Gives true if `shown` was answered before the class changed.
  async answered(shown, known, isIdle) {
    const watching = new AbortController();
    const changed = this.change(known, watching.signal, isIdle);
    try {
      return await this.wait(Promise.race([shown.then(() => true), changed]));
    } finally {
      watching.abort();
    }
  }

  // A restarted server has a plan's pictures only once the plan has been asked for again.
  plan(round) {
    const load = (name) =>
      new Promise((onload, onerror) => element("img", { onload, onerror, src: source(name) }));
    this.plans[round] ??= persist(async () => {
      const plan = await request("GET", `plans/${round}`, this.pass, undefined, { seconds: 120 });
      await Promise.all(Object.keys(plan.script.pictures).map(load));
      return plan;
    }, this.ending.signal);
    this.plans[round].catch(() => {});
    return this.plans[round];
  }

  runKey(round) {
    return `run.${this.pass}.${round}`;
  }

  get companions() {
    return storage.playersIn(storage.classOf(this.pass));
  }
}

// `isEager` says that this player has just asked for their next round.
function takeTurn(pass, isEager = false) {
  storage.write("playing", pass);
  new Turn(pass).begin((turn) => attend(turn, isEager));
}

function handOver(players, isEager) {
  new Turn(Turn.current?.pass).begin(async (turn) => {
    const chosen = players.length > 0 && (await turn.wait(screens.askWho(players)));
    if (chosen) takeTurn(chosen.pass, isEager);
    else await join(turn, players.length > 0);
  });
}

// The token is kept until the reply comes, so joining twice after a lost one is joining once.
async function join(turn, canGoBack) {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  const fresh = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const token = storage.read("joining") ?? fresh;
  storage.write("joining", token);
  screens.waiting("loading");
  $("hand-over").hidden = !canGoBack;
  for (;;) {
    try {
      const { pass } = await turn.ask("POST", "join", { token });
      storage.write("playing", pass);
      storage.erase("joining");
      return takeTurn(pass);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      screens.waiting("closed");
      await turn.wait(sleep(2 * POLL_MS));
    }
  }
}

function enterClass() {
  new Turn().begin(async (turn) => {
    const { code } = await turn.ask("GET", "class");
    const players = storage.playersIn(code);
    turn.pass = players[0]?.pass;
    handOver(players);
  });
}

// The class may play something else now, or in another language, so the page is fetched anew.
function leaveClass(turn) {
  for (const key of storage.keysOf(`run.${turn.pass}`)) storage.erase(key);
  storage.erase("playing");
  if (storage.isForgetful()) enterClass();
  else location.reload();
}

async function playRound(turn, status) {
  const [round, key] = [status.next, turn.runKey(status.next)];
  $("hand-over").hidden = true;
  screens.waiting("loading");
  const { id, script } = await turn.wait(turn.plan(round));
  const earlier = storage.read(key);
  const run = earlier?.plan === id ? earlier : { plan: id, events: [] };
  const keep = () => storage.write(key, run);
  document.body.className = "playing";
  const playing = play({ root: $("root"), script, source, events: run.events, keep });
  // A round that was left on one of its pages is not for the next class to finish.
  const isIdle = () => document.querySelector(".sl-page") && !storage.isForgetful();
  if (!(await turn.answered(playing, status, isIdle))) {
    if (isIdle()) location.reload();
  }
  const isDeclined = (await playing) === "declined";
  document.body.className = "";
  if (!isDeclined) storage.keepUnsent(turn.pass, round, `events/${round}`, run);
  storage.erase(key);
  if (!isDeclined) return;
  $("hand-over").hidden = false;
  await screens.screen("declined", { text: text("online.declined") });
}

async function untilSent(turn) {
  const isUnsent = () => storage.keysOf(`unsent.${turn.pass}`).length > 0;
  if (!isUnsent()) return;
  screens.waiting("sending");
  $("hand-over").hidden = false;
  await turn.wait(sendUnsent());
  while (isUnsent()) await turn.wait(sleep(200));
}

// Gives true once the player has asked to begin.
async function greet(turn, status) {
  turn.plan(status.next);
  const isOwn = status.next === "own";
  if (!(await turn.answered(screens.welcome(isOwn), status))) return false;
  const slower = !(isOwn || status.predicted) && (await turn.wait(screens.predict()));
  screens.waiting("loading");
  if (slower) await turn.ask("PUT", "prediction", { slower });
  return true;
}

// Gives true once the player has asked for the next round.
async function showResult(turn, status) {
  const last = status.done[status.done.length - 1];
  const result = await turn.ask("GET", `runs/${last}`);
  if (status.next) turn.plan(status.next);
  return turn.answered(screens.showResult(result, last === "own", status.next), status);
}

// What a page shows may be minutes old, so the class is asked again after every press.
async function attend(turn, isEager) {
  for (let wantsRound = isEager; ; ) {
    screens.waiting("loading");
    await untilSent(turn);
    $("hand-over").hidden = turn.companions.length < 2;
    const status = await turn.status();
    const isBegun = Boolean(status.next && storage.read(turn.runKey(status.next)));
    if (status.over) {
      $("hand-over").hidden = true;
      if (!isBegun && !status.done.length) return leaveClass(turn);
      if (await turn.wait(screens.offerNewClass(isBegun && status))) return leaveClass(turn);
    }
    if (isBegun || (wantsRound && status.next)) {
      await playRound(turn, status);
      wantsRound = false;
    } else if (!status.done.length) {
      wantsRound = await greet(turn, status);
    } else {
      $("hand-over").hidden = false;
      wantsRound = await showResult(turn, status);
      if (wantsRound && turn.companions.length > 1) return handOver(turn.companions, true);
    }
  }
}

// The touch that answered a round's last card can end where this button now is.
let touched = null;
addEventListener("pointerdown", (event) => {
  touched = event.target;
});
$("hand-over").addEventListener("click", ({ detail, target }) => {
  if (!detail || touched === target) handOver(Turn.current.companions);
});

$("stuck").remove();
storage.adoptOldPlayer();
storage.write("opened", true);
showTroubles();
screens.waiting("loading");
keepSending();
if (storage.read("playing")) takeTurn(storage.read("playing"));
else enterClass();
