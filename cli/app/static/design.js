// The Design page. It sends each change with the draft, and shows the page that comes back.

import { morph } from "./morph.js";

const PAUSE_MS = 200;
const byId = (id) => document.getElementById(id);
const form = byId("draft");
const draft = form.elements.draft;
const storageKey = `draft ${form.dataset.edit}`;
const waiting = [];
const earlier = [];
let lastTyped = null;
let sending = Promise.resolve();
let timer;
let isLeaving = false;

async function post(address, fields) {
  const response = await fetch(address, { method: "POST", body: new URLSearchParams(fields) });
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function queue(change, pause = 0) {
  if (change[0] === "paste" && waiting.at(-1)?.[1] === change[1]) waiting.pop();
  waiting.push(change);
  byId("editor").ariaBusy = "true";
  clearTimeout(timer);
  if (pause) timer = setTimeout(flush, pause);
  else return flush();
}

function flush() {
  sending = sending.then(send);
  return sending;
}

// A run of typing in one field is one step to undo.
function remember([action, name]) {
  const typed = ["type", "paste"].includes(action) ? name : null;
  if (action !== "show" && (!typed || typed !== lastTyped)) earlier.push(draft.value);
  lastTyped = typed;
}

async function send() {
  if (waiting.length === 0) return;
  const changes = [];
  // Only a run of one kind goes together, since Undo needs the draft from between two kinds.
  const other = waiting.findIndex((each) => `${each.slice(0, 2)}` !== `${waiting[0].slice(0, 2)}`);
  for (const change of waiting.splice(0, other < 0 ? waiting.length : other)) {
    if (change[0] === "undo") draft.value = earlier.pop() ?? draft.value;
    else remember(change);
    if (change[0] === "undo") lastTyped = null;
    else changes.push(change);
  }
  const fields = { draft: draft.value, changes: JSON.stringify(changes) };
  const page = await post(form.dataset.edit, fields).catch(() => null);
  byId("closed").hidden = Boolean(page?.getElementById("editor"));
  if (!byId("closed").hidden) {
    const said = page?.querySelector(".message.error")?.textContent;
    byId("closed").textContent = said ?? "The app does not answer. Your changes are not saved.";
    waiting.unshift(...changes);
    return;
  }
  draft.value = page.getElementById("draft").elements.draft.value;
  if (waiting.length > 0) return send();
  for (const id of ["draft", "editor"]) morph(byId(id), page.getElementById(id));
  if (earlier.length > 0) {
    for (const stale of document.querySelectorAll("main > .message:not(#closed), .passing")) {
      stale.remove();
    }
  }
  settle();
}

function settle() {
  byId("undo").disabled = earlier.length === 0;
  sessionStorage.setItem(storageKey, draft.value);
  look();
}

// The outlook is slower than the forms. One is asked for at a time, and then the latest.
let looking = false;
let lookedAt = null;

async function look() {
  const box = byId("outlook");
  box.classList.toggle("stale", lookedAt !== draft.value);
  if (looking || lookedAt === draft.value || !("sound" in form.dataset)) return;
  looking = true;
  const asked = draft.value;
  const page = await post(form.dataset.outlook, { draft: asked }).catch(() => null);
  looking = false;
  if (!page) return;
  const isSameForm = lookedAt && JSON.parse(lookedAt).shown === JSON.parse(asked).shown;
  const caption = isSameForm && box.querySelector("figure:not([hidden])")?.dataset.caption;
  const fresh = page.getElementById("outlook");
  if (fresh) morph(box, fresh);
  else box.replaceChildren(...page.querySelectorAll(".message.error"));
  const same = screens().findIndex((figure) => figure.dataset.caption === caption);
  if (same >= 0) showScreen(same);
  lookedAt = asked;
  look();
}

const screens = () => [...document.querySelectorAll("#screens figure")];

function showScreen(place) {
  const shown = screens().at(place % screens().length);
  for (const figure of screens()) figure.hidden = figure !== shown;
}

function typed(control, pause) {
  const text = control.type === "checkbox" ? (control.checked ? "yes" : "no") : control.value;
  queue([control.dataset.do, control.dataset.name, control.dataset.was ?? "", text], pause);
}

async function act(button) {
  const { do: action, name, field, was } = button.dataset;
  lastTyped = null;
  await queue([action, name ?? "", was ?? "", button.value]);
  if (field || ["show", "add", "copy", "remove"].includes(action)) {
    if (!field) scrollTo(0, 0);
    const target = byId(field) ?? byId("form-title");
    target.closest("details")?.setAttribute("open", "");
    target.focus();
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.dataset.do) typed(target, target.matches("select, [type=checkbox]") ? 0 : PAUSE_MS);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const { do: action, turn, large, dialog } = button?.dataset ?? {};
  if (action) act(button);
  if (dialog) byId(dialog).showModal();
  if (turn) showScreen(screens().findIndex((figure) => !figure.hidden) + Number(turn));
  if (large) {
    byId("large").querySelector("img").src = large;
    byId("large").showModal();
  }
});

// Cells that come with their headings take the place of the whole table.
document.addEventListener("paste", ({ target, clipboardData }) => {
  const hasHeadings = /^(.*\t)?(word|picture|text|count)(\t.*)?\r?\n/i;
  if (target.dataset.do === "paste" && hasHeadings.test(clipboardData.getData("text"))) {
    target.select();
  }
});

// In a table, Tab begins the next cell until the row is full. Then it leaves, as anywhere else.
function nextCell(event) {
  const { value, selectionStart: at } = event.target;
  const rows = value.split("\n");
  const row = rows[value.slice(0, at).split("\n").length - 1];
  if (row && row.split("\t").length < rows[0].split("\t").length) {
    event.preventDefault();
    event.target.setRangeText("\t", at, at, "end");
    typed(event.target, PAUSE_MS);
  }
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Tab" && !event.shiftKey && event.target.dataset.do === "paste") {
    nextCell(event);
  } else if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    byId("save").click();
  }
});

form.addEventListener("submit", async (event) => {
  if (isLeaving) return;
  event.preventDefault();
  const { submitter } = event;
  await flush();
  if (waiting.length > 0) return;
  if (!submitter.hasAttribute("formaction")) {
    // If saving fails, the draft comes back with the page.
    sessionStorage.setItem(storageKey, JSON.stringify({ shown: JSON.parse(draft.value).shown }));
  }
  isLeaving = true;
  // A browser ignores a second submission from within the first.
  setTimeout(() => form.requestSubmit(submitter.isConnected ? submitter : null));
});

// The draft outlasts a reload. The question is for leaving, as to run the study unsaved.
document.querySelector("header.bar").addEventListener("click", (event) => {
  const asks = event.target.closest("a, button") && "changed" in form.dataset;
  if (asks && !confirm("Your changes are not saved, so participants will not get them. Leave?")) {
    event.preventDefault();
  } else isLeaving = asks;
});
addEventListener("beforeunload", (event) => {
  if (!isLeaving && "changed" in form.dataset && !document.querySelector("[data-job]")) {
    event.preventDefault();
  }
});
addEventListener("pageshow", () => {
  isLeaving = false;
});

const stored = JSON.parse(sessionStorage.getItem(storageKey));
if (stored && !("sent" in form.dataset)) {
  if (stored.order) draft.value = JSON.stringify(stored);
  queue(["show", stored.shown]);
} else settle();
