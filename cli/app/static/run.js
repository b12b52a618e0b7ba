// The Run page: a pilot's id, and the quality of the sessions that come into view.

const form = document.querySelector("[name=pilot]")?.form;
form?.elements.pilot.addEventListener("change", ({ target }) => {
  const [usual, pilot] = [...form.elements.offered].map((field) => field.value);
  const id = form.elements.participant;
  if (id.value === usual || id.value === pilot) id.value = target.checked ? pilot : usual;
});

const table = document.querySelector("[data-quality]");
const FACTS = 5; // The cells before Progress, which stay.
const near = new Set();
let filling = false;

async function fill(row) {
  const answer = await fetch(table.dataset.quality + row.querySelector("a").search);
  if (!answer.ok) {
    row.lastElementChild.textContent = "Could not be read. Choose the id to see why.";
    return;
  }
  const cells = await answer.text();
  for (const cell of [...row.cells].slice(FACTS)) cell.remove();
  row.insertAdjacentHTML("beforeend", cells);
}

const watcher = new IntersectionObserver(
  async (changes) => {
    for (const { target, isIntersecting } of changes) {
      if (isIntersecting) near.add(target);
      else near.delete(target);
    }
    if (filling) return;
    filling = true;
    for (const row of near) {
      watcher.unobserve(row);
      near.delete(row);
      await fill(row).catch(() => {}); // The app has been closed.
    }
    filling = false;
  },
  { rootMargin: "0px 0px 1000px" },
);
for (const row of table?.tBodies[0].rows ?? []) watcher.observe(row);
