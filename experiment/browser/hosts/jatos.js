// The page in JATOS: it takes the next place, sends at every break, and leaves once all is saved.
import {
  addressFor,
  bundle,
  idIn,
  newRun,
  parcel,
  playRun,
  saveFile,
  start,
  store,
  stored,
  tell,
} from "./host.js";

const { jatos } = globalThis;
const RESEND_MS = 2000;
const PATIENCE_MS = 8000; // until a result that is not saved yet is offered as a file
const PLACE_MS = 20_000; // until chance decides the place

const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Every participant can read the batch session, so it holds only the number of places given out.
async function nextPlace() {
  const name = `places_${bundle.study}`;
  const deadline = performance.now() + PLACE_MS;
  for (let tries = 1; performance.now() < deadline; tries++) {
    try {
      const place = Number(jatos.batchSession.get(name)) || 0;
      await jatos.batchSession.set(name, place + 1);
      return place;
    } catch {
      // Someone else was faster, or the connection is down.
      await wait(Math.random() * Math.min(100 * tries, 1000));
    }
  }
  return null;
}

async function enrol(id) {
  // The researcher's own runs, from JATOS's Run button, take no place.
  const pilot = !id && jatos.workerType === "Jatos";
  const place = pilot ? null : await nextPlace();
  const plan = place ?? Math.floor(Math.random() * bundle.plans.length);
  return newRun(id ?? `jatos-${jatos.workerId}`, plan, { pilot, balanced: place !== null });
}

// Returns a function that sends what is new, and resolves once JATOS has it.
function sender(run) {
  let sent = 0;
  let queue = Promise.resolve();
  async function deliver(end) {
    while (sent < end) {
      try {
        await jatos.appendResultData(parcel(run, sent, end));
        sent = end;
      } catch {
        await wait(RESEND_MS);
      }
    }
  }
  return () => {
    const end = run.events.length;
    queue = queue.then(() => deliver(end));
    return queue;
  };
}

async function untilSaved(run, sending) {
  const saved = sending.then(() => "saved");
  tell("sending");
  let state = await Promise.race([saved, wait(PATIENCE_MS)]);
  while (state !== "saved") {
    state = await Promise.race([saved, tell("unsent", ["save"])]);
    if (state === "save") saveFile(run);
  }
}

function leave({ ending, participant }) {
  const isComplete = ending === "completed";
  const message = isComplete ? undefined : "consent declined";
  const address = addressFor(ending, participant);
  tell(isComplete ? "thanks" : "declined");
  if (address) {
    // All is saved, so the way back is open even if JATOS cannot be told of the end.
    jatos.endStudyAndRedirect(address, isComplete, message, undefined, () => {
      location.href = address;
    });
  } else {
    // JATOS's End Redirect URL would credit someone who declined, so they stay on this page.
    jatos.endStudy(isComplete, message, isComplete);
  }
}

start(async () => {
  await new Promise((resolve) => jatos.onLoad(resolve));
  if (!jatos.urlQueryParameters) throw new Error("JATOS did not answer.");
  const id = idIn(Object.entries(jatos.urlQueryParameters));
  // With an id, opening the study's link again resumes too.
  const name = id ? `id.${id}` : `run.${jatos.studyResultUuid ?? jatos.studyResultId}`;
  const run = stored(name) ?? (await enrol(id));
  if (!run.saved) {
    const send = sender(run);
    await playRun(name, run, send);
    await untilSaved(run, send());
    run.saved = true;
    // Whoever comes back after finishing is only sent on. Whoever declined may think again.
    store(name, run.ending === "completed" ? { ...run, events: [] } : null);
  }
  leave(run);
});
