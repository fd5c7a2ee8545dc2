// "Judge a video": sending the file, following the work, and the form that is checked in between.
import { Outline } from "./outline.js";
import { Picture } from "./picture.js";
import { CallMarker } from "./review-film-calls.js";

const POLL_MS = 500;
const RETRY_MS = 1000;
const TALLEST = 3 / 4; // a taller picture would leave no room on a phone to scroll past it

const root = document.getElementById("film");
const find = (selector) => root.querySelector(selector);
const address = (id, rest) => `${root.dataset.url}/${id}/${rest}`;
const post = (url, body) => new Promise((resolve, reject) => api.post(url, body, resolve, reject));
let sending = false;

function complain(notice, problem) {
  Object.assign(notice, { textContent: problem, hidden: false }).scrollIntoView({ block: "nearest" });
}

// A piece that gets no answer is sent again, so a phone may drop off the network for a while.
async function sendPiece(url, piece) {
  const body = await piece.arrayBuffer().catch(() => Promise.reject("The video cannot be read from this device."));
  for (;;) {
    const response = await fetch(url, { method: "POST", body }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (answer?.error) throw answer.error;
    if (answer) return answer.received;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function upload(file) {
  const show = (busy) => {
    [sending, find("#choose").hidden, find("#sending").hidden] = [busy, busy, !busy];
  };
  let cancelled = false;
  find("#sending button").onclick = () => (cancelled = true);
  show(true);
  try {
    let { id, received, piece_bytes } = await post(root.dataset.url, { name: file.name, size: file.size });
    while (received < file.size && !cancelled) {
      received = await sendPiece(address(id, `from/${received}`), file.slice(received, received + piece_bytes));
      find("#sending progress").value = received / file.size;
    }
    if (cancelled) await post(address(id, "cancel"));
    location.reload();
  } catch (problem) {
    show(false);
    complain(find("#choose .notice"), problem);
  }
}

function follow({ id = "", step = "", progress }) {
  if (sending) return;
  if (id !== root.dataset.id || step !== root.dataset.step) location.reload();
  else if (progress) find("progress")?.setAttribute("value", progress);
}

function nameGroup(select) {
  if (!("other" in select.selectedOptions[0].dataset)) return;
  const name = prompt("What do you call this kind of card?")?.trim().toLowerCase();
  for (const list of name ? api.all(".groups select") : []) {
    if (![...list.options].some(({ value }) => value === name)) list.querySelector("[data-other]").before(new Option(name));
  }
  if (name) select.value = name;
  else select.selectedIndex = select.length - 1;
}

function editOutline(stillUrl) {
  const { dataset } = find(".picture");
  const [picture, players] = [new Picture(find(".picture")), JSON.parse(dataset.players)];
  const outline = new Outline({
    nameOf: (seat) => players[seat] || seat[0].toUpperCase() + seat.slice(1),
    moved: () => picture.show(outline.scene),
    changed: () => picture.show(outline.scene, outline.extent),
  });
  const still = Object.assign(new Image(), { src: stillUrl, onload: () => picture.paint(still) });
  outline.take(JSON.parse(dataset.table));
  picture.root.style.aspectRatio = Math.max(outline.table.picture[0] / outline.table.picture[1], TALLEST);
  outline.changed();
  return outline;
}

function check(form) {
  const at = (rest) => address(root.dataset.id, rest);
  const outline = editOutline(at("table.jpg"));
  const marksKey = `referee-marks-${root.dataset.id}`; // marking a long video takes a while, so the marks outlive a reload
  const kept = localStorage.getItem(marksKey);
  const keep = (calls) => localStorage.setItem(marksKey, JSON.stringify(calls));
  const marker = new CallMarker(find("#marking"), JSON.parse(kept ?? form.dataset.calls), at("still.jpg"), keep);
  const send = (rest) => {
    const refuse = (problem) => complain(find("#check > .notice"), problem);
    const names = find("#naming").hidden ? null : api.all(".groups select").map((select) => select.value);
    const calls = find("#marking").hidden ? null : marker.calls;
    if (!calls) localStorage.removeItem(marksKey);
    if (outline.problem) refuse(outline.problem);
    else post(at(rest), { table: outline.table, names, calls, playing_cards: find("[value=pack]").checked }).catch(refuse);
  };
  api.on("click", "#look-again", () => send("survey"));
  api.on("change", ".groups select", nameGroup);
  api.on("change", "[name=deck]", ({ value }) => (find("#naming").hidden = value !== "named"));
  api.on("change", "[name=calls]", ({ value }) => marker.show(value === "marked"));
  if (kept) find("[name=calls][value=marked]")?.click();
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send("judge");
  });
}

function takeFile(input) {
  const [file] = input.files;
  input.value = ""; // so that the same file can be chosen again
  if (file) upload(file);
}

api.on("change", "[type=file]", takeFile);
api.all("[type=file]").forEach(takeFile); // one may have been chosen before this script arrived
api.poll(`${root.dataset.url}/state`, follow, POLL_MS);
if (find("#check")) check(find("#check"));
