// The list of games, and a round's page around its player.
import { Player, warnOfSound } from "./review-player.js";

const CASE_POLL_MS = 500;

api.on("click", "[data-opens]", (button) => document.getElementById(button.dataset.opens).showModal());
api.on("click", "[data-closes]", (button) => button.closest("dialog").close());

api.on("click", "[data-delete]", (button) => {
  if (!confirm("Delete this game, with its score and all its clips? This cannot be undone.")) return;
  button.disabled = true;
  api.post(button.dataset.delete, {}, () => location.reload(), (problem) => {
    button.disabled = false;
    api.toast(problem);
  });
});

// Stamped as it opens, so that a decision made on another screen meanwhile is not silently replaced.
let overturning = {};
api.on("click", "[data-opens=overturn]", () => {
  overturning = api.stamped({ finding: "overturned" });
  const form = document.querySelector("#overturn form");
  const unedited = form.cloneNode(true);
  form.closest("dialog").addEventListener("close", () => form.replaceWith(unedited), { once: true });
});

api.on("submit", "#overturn form", (form, event) => {
  event.preventDefault();
  const dialog = form.closest("dialog");
  const hand = handForm.read(form);
  if (!hand) return;
  api.post(form.dataset.url, { ...overturning, hand }, () => dialog.close(), (problem, status) => {
    if (status !== 409) return handForm.complain(form, problem);
    dialog.close();
    api.toast(problem);
  });
});

api.on("click", "[data-reveal]", (button) => api.post(button.dataset.reveal, {}, () => location.reload()));
api.on("click", "[data-watch]", (button) => {
  const video = document.querySelector("#highlights video");
  [video.hidden, button.hidden] = [false, true];
  warnOfSound(video);
  video.play().catch(() => {}); // its own controls are there for a second try
});

api.on("submit", "#report form", (form) => form.closest("dialog").close());

// Secrets are shown only to whoever has just asked: the address forgets, so Back and a reload hide them again.
function forgetSecrets() {
  const address = new URL(location);
  if (!address.searchParams.has("secrets")) return;
  address.searchParams.delete("secrets");
  history.replaceState(null, "", address);
  addEventListener("pagehide", () => (document.body.hidden = true));
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}

function followCase(root) {
  const heading = () => root.querySelector("[data-part=heading]").dataset;
  const opened = { ...heading() };
  const element = document.getElementById("player");
  const player = element && new Player(element);
  api.live(root.dataset.url, root, () => {
    const { clips, wide, onTv } = heading();
    player?.setOnTv(onTv);
    // A new clip can wait for the one being watched, but a reopened game's wide picture cannot.
    const newClip = clips !== opened.clips && !player?.touched && !document.querySelector("dialog[open]");
    if (newClip || (opened.wide === "true" && wide !== "true")) location.reload();
  }, CASE_POLL_MS);
}

forgetSecrets();
const root = document.getElementById("case");
if (root) followCase(root);
