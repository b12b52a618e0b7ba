// The projector page. It draws the numbers that the server sends, and computes none.

import { $, Refused, element, inMs, request, sleep, store, text, warn } from "./common.js";
import { drawPlot } from "./plot.js";

const POLL_MS = 200;
const LONELY_MS = 60_000; // with nobody joined for this long, say what may be wrong
const ROUNDS = ["ink", "word", "mixed"];

let state = null;
let viewing = store.get("viewing") ?? "ink";
let emptySince = Date.now();
let address = null;

const call = (method, path, body, options) =>
  request(method, `teacher/${path}`, store.get("teacher"), body, options);
const control = (method, path, body) =>
  call(method, path, body).catch(() => warn(text("projector.offline")));

// The link's ticket works once. It leaves the address bar, and the secret never enters it.
async function redeemTicket() {
  const ticket = location.hash.slice(1);
  if (!ticket) return;
  history.replaceState(null, "", location.pathname);
  const reply = await request("POST", "ticket", ticket).catch(() => null);
  if (reply) store.set("teacher", reply.secret);
}

function view(round) {
  viewing = round;
  store.set("viewing", round);
}

function check(question, yes) {
  $("check-text").textContent = question;
  $("check-yes").textContent = yes;
  $("check").returnValue = "";
  $("check").showModal();
  return new Promise((resolve) => {
    $("check").onclose = () => resolve($("check").returnValue === "yes");
  });
}

// Rebuilding under the pointer would swallow a click, so a list is left alone until it changes.
function fill(parent, content, build) {
  const key = JSON.stringify(content);
  if (parent.builtFrom !== key) parent.replaceChildren(...build());
  parent.builtFrom = key;
}

function drawAddress() {
  const all = state.addresses.map((each) => each.text);
  const shown = state.addresses.find((each) => each.text === address) ?? state.addresses[0];
  $("address").textContent = shown.text;
  $("address").style.setProperty("--letters", shown.text.length);
  $("qr").src = shown.qr;
  $("local").hidden = !shown.local;
  $("others").hidden = all.length < 2;
  fill($("addresses"), all, () => all.map((each) => new Option(each)));
  $("addresses").value = shown.text;
}

function drawResults() {
  const { group, shown, round, predictions } = state;
  const plotted = shown && Boolean(group);
  const votes = Object.values(predictions).reduce((sum, count) => sum + count, 0);
  const accuracy = shown && state.accuracy;
  const question = state.protocol ?? text(`projector.question_${round}`);
  $("headline").textContent = plotted ? group.title : accuracy || question;
  $("legend").hidden = !(plotted && group.ci95_ms);
  $("notes").textContent = plotted
    ? group.notes.join("  ·  ")
    : text(shown ? "projector.empty" : "projector.hidden");
  if (accuracy) $("notes").textContent = text("projector.mean");
  else if (shown && !plotted && state.finished) $("notes").textContent = "";
  $("curtain").hidden = plotted;
  $("choices").hidden = round !== "ink";
  $("cover").hidden = round === "ink";
  $("predicted").hidden = round !== "ink";
  $("predicted").textContent = text("projector.predicted", { count: votes, joined: state.joined });
  $("votes").hidden = !(plotted && votes && round === "ink");
  $("votes").textContent = text("projector.votes", { count: predictions.incongruent ?? 0, votes });
  $("reveal").textContent = text(shown ? "projector.hide" : "projector.show");
  $("plot").toggleAttribute("hidden", !plotted);
  if (plotted) drawPlot($("plot"), state, pick);
  else $("plot").replaceChildren();
}

function roundButton(round) {
  const name = text(`round.${round}`);
  const started = state.rounds.includes(round);
  const label = started ? name : text("projector.start_round", { round: name });
  const button = element("button", { value: round }, label);
  button.setAttribute("aria-pressed", round === state.round);
  button.onclick = async () => {
    if (!started) {
      if (!(await check(text("projector.start_check"), label))) return;
      await control("PUT", `rounds/${round}`);
    }
    view(round);
  };
  return button;
}

function playerRow({ number, participant, shown_ms, percent_right, doubtful, dropped }) {
  const times = shown_ms ? [...shown_ms, shown_ms[1] - shown_ms[0]].map(inMs) : ["–", "–", "–"];
  const button = element("button", {}, text(dropped ? "projector.restore" : "projector.drop"));
  const path = `rounds/${state.round}/dropped/${participant}`;
  button.onclick = (event) => event.detail < 2 && control("PUT", path, { on: !dropped });
  const cells = [String(number), ...times, `${percent_right ?? "–"}%${doubtful ? " ⚠" : ""}`, button];
  const properties = { id: `run-${participant}`, className: dropped ? "dropped" : "" };
  return element("tr", properties, ...cells.map((cell) => element("td", {}, cell)));
}

function drawPlayers() {
  if (!$("players").open) return;
  $("first-cell").textContent = state.labels[0];
  $("second-cell").textContent = state.labels[1];
  $("lock").checked = state.locked;
  const focused = document.activeElement.closest("#runs tr")?.id;
  fill($("runs"), [state.round, state.players], () => state.players.map(playerRow));
  $(focused)?.querySelector("button").focus({ preventScroll: true });
}

function pick(participant) {
  $("players").showModal();
  drawPlayers();
  $(`run-${participant}`).querySelector("button").focus();
}

function drawNotice() {
  if (state.joined) emptySince = Date.now();
  let notice = "";
  if (state.carried_on) notice = text("projector.carried_on", { time: state.carried_on });
  if (state.unread.length) notice += ` ${text("projector.unread", { files: state.unread.join(", ") })}`;
  if (Date.now() - emptySince > LONELY_MS) {
    notice = text("projector.help_text").split("\n").slice(0, 2).join(" ");
  }
  $("notice").textContent = notice;
  $("notice").hidden = !notice;
}

function draw() {
  $("joined").textContent = state.joined;
  $("finished").textContent = state.finished;
  $("folder").textContent = text("projector.folder", state);
  fill($("rounds"), [state.round, state.rounds], () => (state.protocol ? [] : ROUNDS.map(roundButton)));
  drawAddress();
  drawResults();
  drawPlayers();
}

async function download(button) {
  const file = button.dataset.file;
  const ofRound = file === "players.csv";
  button.disabled = true;
  $("download-problem").textContent = "";
  try {
    const path = ofRound ? `rounds/${state.round}/${file}` : file;
    const blob = await call("GET", path, null, { seconds: 300, as: "blob" });
    const name = ["stroop", state.class, ...(ofRound ? [state.round] : []), file].join("-");
    element("a", { href: URL.createObjectURL(blob), download: name }).click();
  } catch (error) {
    const known = error instanceof Refused;
    $("download-problem").textContent = known ? error.message : text("projector.offline");
  }
  button.disabled = false;
}

async function refresh() {
  const asked = viewing;
  const fresh = await call("GET", `rounds/${asked}`, undefined, { seconds: 8 });
  const changed = JSON.stringify(fresh) !== JSON.stringify(state);
  state = fresh;
  if (asked === viewing && state.round !== asked) view(state.round);
  $("room").hidden = false;
  $("denied").hidden = true;
  warn(state.trouble && text("projector.disk", { problem: state.trouble }));
  drawNotice();
  if (changed) draw();
}

async function watch() {
  for (;;) {
    await redeemTicket();
    try {
      await refresh();
    } catch (error) {
      const denied = error instanceof Refused;
      if (denied) $("room").hidden = true;
      $("denied").hidden = !denied;
      warn(!denied && text("projector.offline"));
      await sleep(1000);
    }
    await sleep(POLL_MS);
  }
}

$("reveal").onclick = () => control("PUT", `rounds/${state.round}/shown`, { on: !state.shown });
$("lock").onchange = () => control("PUT", "locked", { on: $("lock").checked });
$("addresses").onchange = () => {
  address = $("addresses").value;
  drawAddress();
};
$("new-class").onclick = async () => {
  const sure = await check(text("projector.new_class_check"), text("projector.new_class"));
  if (sure) await control("POST", "classes");
};
$("earlier").onclick = async () => {
  const classes = await control("GET", "classes");
  if (!classes) return;
  const buttons = classes.map(({ code, started, joined }) => {
    const onclick = () => control("PUT", `classes/${code}`).then(() => $("classes").close());
    return element("button", { onclick }, `${started} · ${joined} ${text("projector.joined")}`);
  });
  $("class-list").replaceChildren(...(buttons.length ? buttons : [text("projector.no_earlier")]));
  $("classes").showModal();
};
$("full-screen").onclick = () => {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
};
for (const button of document.querySelectorAll("[data-opens]")) {
  button.onclick = () => {
    $(button.dataset.opens).showModal();
    drawPlayers();
  };
}
for (const button of document.querySelectorAll("[data-file]")) {
  button.onclick = () => download(button);
}
window.addEventListener("resize", () => state && draw());

$("stuck").remove();
watch();
