// What both published pages share: the bundle, the id, a run in the browser's storage, its result.
import { play, say } from "../static/player.js";

export const bundle = JSON.parse(document.getElementById("bundle").textContent);
export let root = document.getElementById("root");

const ID_PARAMETERS = ["prolific_pid", "sona_id", "survey_code", "participant", "id"];
const PREFIX = `strooplab.${bundle.study}.`;
const PAGE = token();

function text(name, id = "") {
  return bundle.texts[name].replaceAll("{id}", () => id);
}

// Shows the texts NAME_title and NAME. Resolves to the name of the button that was chosen.
export async function tell(name, buttons = [], id = "") {
  const labels = buttons.map((button) => text(button, id));
  const page = { title: text(`${name}_title`, id), text: text(name, id), buttons: labels };
  return buttons[await say(root, page)];
}

// A placeholder that the recruiting site did not fill in would make everyone the same person.
export function idIn(parameters) {
  const given = new Map(parameters.map(([name, value]) => [name.toLowerCase(), `${value}`.trim()]));
  const values = ID_PARAMETERS.map((name) => given.get(name) ?? "");
  return values.find((value) => value && !/^\{\{.*\}\}$|^%.*%$|^\[.*\]$/.test(value));
}

export function addressFor(ending, id) {
  const address = ending === "completed" ? bundle.return_url : bundle.declined_url;
  return address.replaceAll("{id}", () => encodeURIComponent(id));
}

function token() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function newRun(participant, plan, details) {
  const about = { plans: bundle.plans.length, ...details };
  return { participant, run: token(), plan: plan % bundle.plans.length, about, events: [] };
}

export function stored(name) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + name));
  } catch {
    return null;
  }
}

// Says whether it worked: storage can be blocked or full. Storing null removes the entry.
export function store(name, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

// A run grows as it goes, so room for a long one is made first. Only saved runs give way.
function makeRoom() {
  const fits = () => store("room", "x".repeat(300_000)) && store("room", null);
  try {
    for (const key of Object.keys(localStorage)) {
      if (fits()) return true;
      const isSaved = key.startsWith("strooplab.") && JSON.parse(localStorage[key])?.saved;
      if (isSaved) localStorage.removeItem(key);
    }
  } catch {
    return false;
  }
  return fits();
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return JSON.parse(await new Response(stream).text());
}

// Plays the run, or the rest of it, and keeps it under `name`.
export async function playRun(name, run, atBreak = () => {}) {
  if (run.ending) return;
  const hasRoom = makeRoom();
  if (!(store(name, run) && hasRoom)) {
    await tell("no_storage", ["go_on"]);
    addEventListener("beforeunload", (event) => run.saved || event.preventDefault());
  }
  let isElsewhere = false;
  addEventListener("storage", ({ key }) => {
    if (key !== PREFIX + name || isElsewhere) return;
    isElsewhere = true;
    // The player goes on unseen in the old root, and nothing that it records is kept.
    const old = root;
    root = old.cloneNode();
    old.replaceWith(root);
    tell("elsewhere", ["reload"]).then(() => location.reload());
  });
  const ending = await play({
    root,
    script: await unpack(bundle.plans[run.plan].script),
    source: (picture) => `data:image/webp;base64,${bundle.pictures[picture]}`,
    events: run.events,
    keep: () => isElsewhere || store(name, run),
    atBreak: () => isElsewhere || atBreak(),
  });
  if (isElsewhere) await new Promise(() => {});
  run.ending = ending;
  store(name, run);
}

function crc32(ascii) {
  let crc = -1;
  for (let at = 0; at < ascii.length; at++) {
    crc ^= ascii.charCodeAt(at);
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc >>> 0;
}

// The events from `first` up to `end`, in the format that logformat/parcels.py describes.
export function parcel(run, first = 0, end = run.events.length) {
  const head = { strooplab_result: 1, participant: run.participant, run: run.run, page: PAGE };
  const key = first === 0 ? { key: bundle.plans[run.plan].key } : {};
  const events = run.events.slice(first, end);
  const body = JSON.stringify({ ...head, first, ...run.about, ...key, events })
    .slice(0, -1)
    .replace(/[^!-=?-~]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `${body},"check":"${crc32(body).toString(16).padStart(8, "0")}"}\n`;
}

export function saveFile(run) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([parcel(run)], { type: "text/plain" }));
  const words = `${bundle.name}-${run.participant}`.replace(/[^\p{L}\p{N}-]+/gu, "-");
  link.download = `result-${words.slice(0, 60)}-${run.run.slice(0, 4)}.txt`;
  link.click();
}

export async function start(main) {
  if (!globalThis.DecompressionStream) return; // The page's first words ask for a newer browser.
  try {
    await main();
  } catch (error) {
    reportError(error);
    await tell("failed", ["reload"]);
    location.reload();
  }
}
