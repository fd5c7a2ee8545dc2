// Which screen shows, what leaving it saves, and keeping the real game out of harm's way meanwhile.
import { DeckTeacher } from "./setup-deck.js";
import { CameraChooser, listMicrophones } from "./setup-devices.js";
import { followNames, saveNames } from "./setup-names.js";
import { attempt, find, onClick, post, status } from "./setup-page.js";
import { TableKeeper } from "./setup-table.js";

const LIVE_POLL_MS = 250;
const PAIRING_POLL_MS = 1000;
const ATTEND_MS = 5000; // the referee ends a practice that it has not heard from for 30 s
const MAIN = ["camera", "cards", "players"]; // every other screen is a detour from one of these, or from home

const root = find("#setup");
const table = new TableKeeper(drawFrame);
const teacher = new DeckTeacher(table, drawFrame);
const cameras = new CameraChooser(drawFrame);
const start = root.dataset.setUp === "true" ? "home" : "camera";
const screenOf = (step) => api.all(".side > section").find((section) => section.id === step);
const needsCamera = (step) => "needsCamera" in screenOf(step).dataset;
const addressOf = (step) => (step === start ? "/setup" : `/setup?step=${step}`);
let returnTo = start;
let stopPairing = null;

// Every way out of a screen passes here. Returns whether the family may go.
async function leave(to) {
  await saveNames();
  await table.save(["cards", "players", "practice", "play"].includes(to) || (to === "home" && root.dataset.step !== "home"));
  return root.dataset.step === "cards" && !["camera", "cards", "outline", "mount"].includes(to) ? teacher.finish() : true;
}

async function go(step, { isNew = true } = {}) {
  if (needsCamera(step) && !status().source) {
    api.toast("First choose a camera.");
    step = "camera";
  }
  if (step !== "camera") await table.reload();
  if (!(await leave(step))) return;
  await post(step === "home" ? "/setup/leave" : "/setup/begin", { afresh: step === "practice" });
  if (step === "cards") await teacher.open();
  if (isNew && step !== root.dataset.step) history.pushState(null, "", addressOf(step));
  show(step);
}

function show(step) {
  status().practising = step !== "home";
  root.dataset.step = step;
  if (step === "home" || MAIN.includes(step)) returnTo = step;
  for (const section of api.all(".side > section")) section.hidden = section.id !== step;
  const { dataset } = find(".picture canvas"); // seen.js draws "What I see" over a canvas that names its address
  if (step === "practice") dataset.seen = "/review/seen-now";
  else delete dataset.seen;
  cameras.show(step === "camera");
  teacher.show(step === "cards");
  table.show(step);
  scrollTo(0, 0);
  stopPairing?.();
  stopPairing = step === "phones" ? api.live("/pairing", find("#pairing"), null, PAIRING_POLL_MS) : null;
  if (step === "sound") listMicrophones();
}

// The screen is in the address, so that Back, Forward and a reload all keep their meaning.
async function followAddress() {
  const asked = new URLSearchParams(location.search).get("step");
  await attempt(root, () => go(screenOf(asked) && asked !== "home" ? asked : start, { isNew: false }));
  history.replaceState(null, "", addressOf(root.dataset.step));
}

// The lights along the top and the buttons along the bottom.
function drawFrame() {
  const { step } = root.dataset;
  const place = MAIN.indexOf(returnTo);
  root.dataset.hasCamera = Boolean(status().source);
  find(".steps").hidden = returnTo === "home";
  find(".paused").hidden = step === "home" || status().practising === "true";
  api.all(".steps button").forEach((tab, index) => {
    tab.disabled = needsCamera(tab.dataset.go) && !status().source;
    tab.toggleAttribute("data-passed", index < place && !tab.disabled);
    tab.setAttribute("aria-current", index === place);
  });
  for (const button of api.all(".detours button")) button.setAttribute("aria-pressed", button.dataset.go === step);
  cameras.draw();

  const isLast = step === "players";
  const label = step === "cards" ? teacher.nextLabel : MAIN.includes(step) ? "Next" : "Done";
  find("#play").hidden = !(isLast || step === "home");
  find(".side footer").hidden = !find("#play").hidden || (step === "camera" && !status().source);
  find("#next").textContent = label;
  find("#next").classList.toggle("primary", label !== "Skip");
}

async function play({ play, warning }) {
  if ((warning && !confirm(warning)) || !(await leave("play"))) return;
  await post("/setup/play", api.stamped({ new_game: play === "new", leave: Boolean(warning) }));
  history.replaceState(null, "", "/setup"); // or Back from the scoreboard would begin a practice
  location.assign("/");
}

onClick("[data-go]", (button) => go(button.dataset.go));
onClick("#next", () => go(MAIN.includes(root.dataset.step) ? MAIN[MAIN.indexOf(root.dataset.step) + 1] : returnTo));
onClick("[data-play]", (button) => play(button.dataset));
onClick("[data-again]", () => post("/setup/begin", { afresh: true }));
onClick("#no-camera", () => cameras.choose(null).then(() => go("players")));
addEventListener("popstate", followAddress);

function followReferee() {
  if (followNames()) table.draw();
  drawFrame();
}

api.live("/setup/live", root, followReferee, LIVE_POLL_MS);
if (location.search || start !== "home") followAddress();
else table.show("home");

const inSetUp = () => root.dataset.step !== "home";
setInterval(() => inSetUp() && !document.hidden && post("/setup/attend").catch(() => {}), ATTEND_MS);
addEventListener("pagehide", () => inSetUp() && navigator.sendBeacon("/setup/leave"));
