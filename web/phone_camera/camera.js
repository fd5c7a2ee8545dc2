// The phone's page: starts and stops filming, keeps the phone awake, and says how it is going.
import { Film, listLenses } from "./camera-film.js";
import { Sender } from "./camera-sender.js";

const REVIVE_EVERY_MS = 1000;
const LENS_KEY = "referee-lens";
const SENDER_KEY = "referee-sender"; // kept while filming, so that a page that reloads carries on
const MUTED = "The phone has paused its camera, so the referee cannot see. End any call, and close other camera apps.";
const REFUSALS = {
  NotAllowedError: "The camera is not allowed. Allow it for this page in the browser's settings, then try again.",
  NotFoundError: "This device has no camera.",
};

const find = (selector) => document.querySelector(selector);
const sender = new Sender(heardBack);
const film = new Film(find("video"), sender);
let wakeLock = null;
let busy = false;

function say(text, look = "") {
  Object.assign(find("#state"), { textContent: text, className: look });
}

function show(filming) {
  find("#camera").classList.toggle("filming", filming);
  find("#before").hidden = find("#start").hidden = filming;
  find("#during").hidden = find("#stop").hidden = !filming;
}

async function start(resumes) {
  say("Starting…");
  stayAwake(); // Safari grants the first wake lock only just after a tap, so this cannot wait for the camera
  await film.open(localStorage.getItem(LENS_KEY));
  const lenses = await listLenses(); // browsers name them only once a camera has been allowed
  const remembered = lenses.find((lens) => lens.deviceId === localStorage.getItem(LENS_KEY));
  if (!remembered) await film.openWidest(lenses);
  else if (remembered.deviceId !== film.lens) await film.open(remembered.deviceId);
  find("#lens").replaceChildren(...lenses.map((lens) => new Option(lens.label, lens.deviceId)));
  find("#lens").value = film.lens;
  await sender.start(resumes);
  localStorage.setItem(SENDER_KEY, sender.id);
  show(true);
}

function stop(why = "") {
  localStorage.removeItem(SENDER_KEY);
  sender.stop();
  film.close();
  wakeLock?.release();
  show(false);
  say(why);
}

// `answer` is the referee's. Without one, `refusal` says why it wants no more; without either, it is out of reach.
function heardBack({ answer, refusal }) {
  if (refusal) return stop(refusal);
  if (!answer) return say("The referee is not answering. Trying again…");
  if (film.alive && !film.isMuted) say("The referee is watching through this phone.", "sending");
  Object.assign(find("#battery"), { textContent: answer.warning, hidden: !answer.warning });
  find("#no-sound").hidden = film.hasSound || !answer.listening;
}

// A wake lock ends whenever the page is hidden.
async function stayAwake() {
  if (!wakeLock || wakeLock.released) wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
  find("#may-sleep").hidden = Boolean(navigator.wakeLock);
  find("#tap-to-wake").hidden = Boolean(wakeLock) || !navigator.wakeLock;
}

// A phone call, another app or a locked screen takes the camera away.
async function revive() {
  if (!film.alive) await film.open(film.lens);
  if (film.isMuted) say(MUTED);
  film.resume();
  await stayAwake();
}

// Does one thing at a time. If it fails before anything is being sent, the camera is let go.
async function attempt(work) {
  if (busy) return;
  busy = true;
  try {
    await work();
  } catch (error) {
    const why = REFUSALS[error.name] ?? (error.message ? `The camera cannot be started: ${error.message}` : error);
    if (sender.running) say(why);
    else stop(why);
  } finally {
    busy = false;
  }
}

api.on("click", "#start", () => attempt(start));
api.on("click", "#stop", () => stop());
api.on("click", "html", () => sender.running && stayAwake());
api.on("change", "#lens", ({ value }) => {
  localStorage.setItem(LENS_KEY, value);
  film.lens = value;
  film.close(); // `revive` opens the new one
});
setInterval(() => sender.running && !document.hidden && attempt(revive), REVIVE_EVERY_MS);

find(isSecureContext ? "#camera" : "#warning").hidden = false; // only now, so that no tap comes before its listener
const resumes = isSecureContext && localStorage.getItem(SENDER_KEY);
if (resumes) attempt(() => start(resumes));
