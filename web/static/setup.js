// The wizard: which step shows, what leaving it saves, and keeping the real game out of harm's way meanwhile.
import { DeckTeacher } from "./setup-deck.js";
import { attempt, find, make, onClick, post } from "./setup-page.js";
import { TableEditor } from "./setup-table.js";

const LIVE_POLL_MS = 200;
const PAIRING_POLL_MS = 1000;
const ATTEND_MS = 5000; // the referee ends a practice that it has not heard from for 30 s

const root = find("#setup");
const editor = new TableEditor();
const teacher = new DeckTeacher(editor);
const setUpBefore = root.dataset.setUp === "true";
const status = () => find("[data-part=status]").dataset;
const tabs = () => api.all(".steps button").filter((tab) => !tab.hidden);
const neighbour = (by) => tabs()[tabs().findIndex((tab) => tab.dataset.go === root.dataset.step) + by]?.dataset.go;
let noCamera = setUpBefore && !status().source;

const saves = { table: () => editor.save(), seats: () => editor.save(), names: saveNames };

async function go(step) {
  await saves[root.dataset.step]?.();
  await post(step === "home" ? "/setup/leave" : "/setup/begin", { afresh: step === "practice" });
  status().practising = step !== "home";
  root.dataset.step = step;
  for (const section of api.all(".side > section")) section.hidden = section.id !== step;
  editor.showStep(step);
  drawFrame();
  scrollTo(0, 0);
  if (step === "camera" && !find(".cameras").children.length) findCameras();
}

// The steps along the top and the buttons along the bottom.
function drawFrame() {
  const { step } = root.dataset;
  find(".steps").hidden = find(".side footer").hidden = step === "home";
  find(".paused").hidden = step === "home" || status().practising === "true";
  for (const tab of api.all(".steps button")) {
    const needsCamera = "needsCamera" in tab.dataset;
    tab.hidden = needsCamera && noCamera && tab.dataset.go !== step;
    tab.disabled = needsCamera && !status().source;
    tab.toggleAttribute("data-passed", tabs().indexOf(tab) < tabs().findIndex((other) => other.dataset.go === step));
    tab.setAttribute("aria-current", tab.dataset.go === step);
  }
  for (const tile of api.all(".cameras button")) {
    tile.setAttribute("aria-pressed", status().source === `camera ${tile.dataset.source}`);
  }

  const teaching = step === "cards" && teacher.naming;
  const untaught = step === "cards" && !teaching && find("[data-part=known]").dataset.kinds === "0";
  find("#next").textContent = teaching ? "Learn these" : untaught ? "Skip" : neighbour(1) ? "Next" : "Play";
  find("#next").classList.toggle("primary", !untaught);
  find("#lay-out [data-look]").classList.toggle("primary", untaught);
  find("#next").disabled = step === "camera" && !status().source && !noCamera;
  find("#done").hidden = !setUpBefore || teaching;
}

async function next() {
  if (root.dataset.step === "cards" && teacher.naming && !(await teacher.teach())) return;
  await (neighbour(1) ? go(neighbour(1)) : play(false));
}

async function play(newGame) {
  await saves[root.dataset.step]?.();
  await post("/setup/play", api.stamped({ new_game: newGame }));
  location.assign("/");
}

async function findCameras() {
  const [note, again] = [find("#camera-search"), find("#find-cameras")];
  note.textContent = "Looking for cameras…";
  again.disabled = true;
  const cameras = await post("/setup/cameras").catch(() => []);
  const tiles = cameras.map(({ source, picture }) => {
    const tile = make("button", {}, make("img", { src: picture, alt: "" }), `Camera ${source}`);
    tile.dataset.source = source;
    return tile;
  });
  find(".cameras").replaceChildren(...tiles);
  if (tiles.length) note.textContent = "Tap the one that shows your table.";
  else if (status().source) note.textContent = "If the picture shows your table, press Next. I found no other camera.";
  else note.textContent = "I found no camera. Plug one in, and close other programs that use it.";
  again.disabled = false;
  drawFrame();
}

async function chooseCamera(source) {
  await post("/setup/camera", { source });
  noCamera = !source;
  drawFrame();
  if (noCamera) await go("names");
  else await editor.reload({ discard: true });
}

async function saveNames() {
  const values = (key, read) => Object.fromEntries(api.all(`[data-${key}]`).map((at) => [at.dataset[key], read(at)]));
  const [players, teams] = ["player", "team"].map((key) => values(key, (input) => input.value.trim()));
  await post("/setup/players", { players, teams, house: values("rule", (input) => input.checked) });
  editor.names = players;
}

onClick("[data-go]", (button) => go(button.dataset.go));
onClick("#back", () => go(neighbour(-1) ?? "home"));
onClick("#done", () => go("home"));
onClick("#next", next);
onClick("[data-play]", (button) => play(button.dataset.play === "new"));
onClick("[data-again]", () => post("/setup/begin", { afresh: true }));
onClick("button[data-source]", (button) => chooseCamera(button.dataset.source || null));
api.on("click", "#find-cameras", findCameras);
api.on("naming", "#naming", drawFrame);
api.on("submit", "#stream", (form, event) => {
  event.preventDefault();
  attempt(form.querySelector("button"), () => chooseCamera(find("#address").value));
});

api.live("/setup/live", root, drawFrame, LIVE_POLL_MS);
api.live("/pairing", find("#pairing"), null, PAIRING_POLL_MS);

const inWizard = () => root.dataset.step !== "home";
setInterval(() => inWizard() && !document.hidden && post("/setup/attend").catch(() => {}), ATTEND_MS);
addEventListener("pagehide", () => inWizard() && navigator.sendBeacon("/setup/leave"));
