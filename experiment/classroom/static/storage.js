// What this device remembers. Each player and each run has a key of its own, so no tab, player
// or class can write over another's.

const PREFIX = "strooplab.";
// Where a browser refuses storage, everything but a reload still works.
const unstored = new Map();

export function read(key) {
  try {
    return JSON.parse(unstored.get(key) ?? localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

export function write(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, JSON.stringify(value));
  }
}

export function erase(key) {
  unstored.delete(key);
  try {
    localStorage.removeItem(PREFIX + key);
  } catch {
    // It was never stored.
  }
}

export function keysOf(kind) {
  const keys = new Set(unstored.keys());
  try {
    for (const key of Object.keys(localStorage)) keys.add(key.replace(PREFIX, ""));
  } catch {
    // Nothing is stored.
  }
  return [...keys].filter((key) => key.startsWith(`${kind}.`));
}

export const isForgetful = () => unstored.size > 0;

export const classOf = (pass) => pass.split(".")[0];

// Each is a { pass, number }.
export const playersIn = (code) =>
  keysOf(`player.${code}`)
    .map(read)
    .sort((one, other) => one.number - other.number);

export function keepUnsent(pass, round, path, body) {
  const key = `unsent.${pass}.${round}`;
  if (!read(key)) write(key, { pass, path, body });
}

// The first release's page kept one player, and their run, under one key.
export function adoptOldPlayer() {
  const { pass, run } = read("student") ?? {};
  if (!pass) return;
  if (run?.finished) keepUnsent(pass, run.round, `runs/${run.round}`, { answers: run.answers });
  write("playing", pass);
  if (!isForgetful()) erase("student");
}
