// The part of jatos.js that a published study uses, written from its reference for the stand-in.
const jatos = { batchSession: {} };
globalThis.jatos = jatos;
let shared;

async function ask(path, body = "") {
  const response = await fetch(path, { method: "POST", body });
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

jatos.onLoad = async (callback) => {
  const { batch, ...given } = await ask("initData");
  Object.assign(jatos, given);
  shared = batch;
  callback();
};

jatos.batchSession.get = (name) => shared.data[name];

// A write fails unless it starts from the latest version.
jatos.batchSession.set = async (name, value) => {
  const answer = await ask("batch", JSON.stringify({ name, value, version: shared.version }));
  shared = answer.batch;
  if (!answer.won) throw new Error("Batch session update failed");
};

jatos.appendResultData = (text) => ask("resultData", text);

jatos.endStudy = async (successful, _message, showEndPage = true) => {
  await ask("end", JSON.stringify(successful));
  if (showEndPage) location.href = "endPage.html";
};

jatos.endStudyAndRedirect = async (url, successful) => {
  await ask("end", JSON.stringify(successful));
  location.href = url;
};
