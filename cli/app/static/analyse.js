// The Analyse page: taking in dropped files, and leading to the control that a message names.

async function* filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    yield new File([file], entry.fullPath.slice(1));
  } else if (!entry.name.startsWith(".")) {
    const reader = entry.createReader();
    // A folder's entries come in batches, and an empty one is the last.
    for (;;) {
      const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
      if (batch.length === 0) return;
      for (const inner of batch) yield* filesIn(inner);
    }
  }
}

function say(text, kind) {
  const state = document.getElementById("drop-state");
  state.className = `message ${kind}`;
  state.textContent = text;
}

async function send(form, files) {
  const taken = new DataTransfer();
  let bytes = 0;
  for await (const file of files) {
    taken.items.add(file);
    bytes += file.size;
    if (bytes > Number(form.dataset.bytes) || taken.items.length > Number(form.dataset.files)) {
      form.reset();
      say("This is too much to copy. Open the folder where it is, with the link below.", "error");
      return;
    }
  }
  form.reset();
  form.elements.files[0].files = taken.files;
  say("Copying…", "info");
  form.submit();
}

function takeFiles(form) {
  form.addEventListener("change", ({ target }) => {
    const named = (file) => new File([file], file.webkitRelativePath || file.name);
    if (target.files.length > 0) send(form, [...target.files].map(named));
  });
  // A drop beside the box counts too, or the browser would open the file in place of the app.
  addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("over");
  });
  addEventListener("dragleave", () => form.classList.remove("over"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("over");
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    async function* all() {
      for (const [entry, file] of found) yield* entry ? filesIn(entry) : [file];
    }
    send(form, all()).catch((error) => say(`A file could not be read. ${error.message}`, "error"));
  });
}

function showTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.id.startsWith("set-")) return;
  for (let box = target.closest("details"); box; box = box.parentElement.closest("details")) {
    box.open = true;
  }
  target.scrollIntoView({ block: "center" });
  target.querySelector("input, select")?.focus();
}

// With the choices in the address, a reload or Back keeps them and sends no form again.
function keepInAddress(form) {
  const chosen = new FormData(form);
  chosen.set("plan", chosen.get("loaded_plan")); // One that is only picked has set nothing yet.
  const typed = [...chosen].filter(([, value]) => typeof value === "string" && value);
  const query = new URLSearchParams([["set", 1], ...typed]);
  const page = form.action.replace(/\/choose$/, "");
  history.replaceState(null, "", `${page}?${query}${location.hash}`);
}

function helpChoosing(form) {
  form.addEventListener("change", () => keepInAddress(form));
  if (location.pathname.endsWith("/choose")) keepInAddress(form);
  const { of: first, minus: second } = form.elements;
  first.addEventListener("change", () => {
    const column = first.selectedOptions[0].parentElement.label;
    for (const group of second.querySelectorAll("optgroup")) {
      group.hidden = group.disabled = group.label !== column;
    }
    const levels = second.querySelectorAll("optgroup:enabled option");
    second.value = [...levels].find((level) => level.value !== first.value)?.value ?? "";
  });
  for (const input of form.querySelectorAll("[type=file]")) {
    input.addEventListener("change", () => input.closest("div").querySelector("button").click());
  }
  addEventListener("hashchange", showTarget);
  if (!form.querySelector(".message.error")) showTarget();
}

const [drop, choices] = ["drop", "choices"].map((id) => document.getElementById(id));
if (drop) takeFiles(drop);
if (choices) helpChoosing(choices);
