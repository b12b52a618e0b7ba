// The page that needs no server: it asks for an id, and ends by saving a result file.
import {
  addressFor,
  bundle,
  idIn,
  newRun,
  playRun,
  root,
  saveFile,
  start,
  store,
  stored,
  tell,
} from "./host.js";

const nameOf = (id) => `id.${id.toLowerCase()}`;

function askForId() {
  const form = document.getElementById("ask").content.firstElementChild.cloneNode(true);
  root.replaceChildren(form);
  form.elements.who.focus();
  return new Promise((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      resolve(form.elements.who.value.trim());
    });
  });
}

// Nobody goes on with a stored run before saying that it is theirs.
async function whoIsThere() {
  let id = stored("current") ?? (await askForId());
  while (stored(nameOf(id)) && (await tell("back", ["same", "other"], id)) === "other") {
    id = await askForId();
  }
  return id;
}

// With no server to count places, the ids 1, 2, 3... take them in turn. Others go by chance.
function enrol(id) {
  const balanced = /^0*[1-9]\d{0,2}$/.test(id);
  const plan = balanced ? Number(id) - 1 : Math.floor(Math.random() * bundle.plans.length);
  return newRun(id, plan, { balanced });
}

start(async () => {
  const id = idIn([...new URLSearchParams(location.search)]) ?? (await whoIsThere());
  const name = nameOf(id);
  const run = stored(name) ?? enrol(id);
  const wasOver = Boolean(run.ending);
  store("current", id);
  await playRun(name, run);
  const address = addressFor(run.ending, id);
  if (run.ending === "completed") {
    if (!wasOver) saveFile(run);
    while ((await tell("hand_in", ["save", "have_file"], id)) === "save") saveFile(run);
    // Only now may the run make room for someone else's.
    run.saved = true;
    store(name, run);
  } else {
    run.saved = true;
    store(name, null);
  }
  store("current", null);
  if (address) location.href = address;
  else if (run.ending === "completed") location.replace(location.href.split(/[?#]/)[0]);
  else tell("declined");
});
