// What every page does: follow its jobs, and bring an error into view.

async function follow(box) {
  for (;;) {
    const state = await (await fetch(box.dataset.job)).json();
    if (!state.running) break;
    box.querySelector("span").textContent = state.stage;
    const bar = box.querySelector("progress");
    bar.hidden = state.share === null;
    bar.value = state.share ?? 0;
  }
  // Loading the answer to a form again would send the form again.
  if ("sent" in box.dataset) location.assign(document.querySelector("nav [aria-current]").href);
  else location.reload();
}

for (const box of document.querySelectorAll("[data-job]")) {
  follow(box).catch(() => {
    box.className = "message warning";
    box.textContent = "The app has been closed. A session goes on without it. Open it again.";
  });
}

const fault = document.querySelector("[aria-invalid]") ?? document.querySelector(".message.error");
if (fault) {
  for (let box = fault.closest("details"); box; box = box.parentElement.closest("details")) {
    box.open = true;
  }
  fault.focus();
  (fault.closest(".field") ?? fault).scrollIntoView({ block: "center" });
}
