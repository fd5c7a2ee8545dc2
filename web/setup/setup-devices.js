// Choosing the camera and the microphone.
import { attempt, find, make, onClick, post, status } from "./setup-page.js";

const CODE_POLL_MS = 1000;
const NOTES = {
  searching: "Looking for cameras… If this computer asks whether I may use the camera, allow it.",
  live: "",
  waiting: "I will keep trying it. Or choose another.",
  found: "Tap the one that shows your table.",
  none: "I found no webcam. Plug one in and look again, or use a phone.",
};

export class CameraChooser {
  constructor(changed) {
    this.changed = changed;
    this.wasLive = null;
    this.searching = null;
    this.stopCode = null;
    onClick(".cameras button", (tile) => this.choose(tile.dataset.source));
    api.on("click", "#find-cameras", () => (this.searching = this.search()));
    find("#choose-camera").addEventListener("toggle", () => this.draw());
    api.on("click", "#use-phone", () => this.showCode(!this.stopCode));
    api.on("submit", "#stream", (form, event) => {
      event.preventDefault();
      attempt(form.querySelector("button"), () => this.choose(find("#address").value));
    });
  }

  show(isShown) {
    this.isShown = isShown;
    this.showCode(isShown && status().isPhone === "true");
  }

  showCode(isShown) {
    const panel = find("#phone-code");
    this.stopCode?.();
    this.stopCode = isShown ? api.live("/pairing?to=camera", panel, null, CODE_POLL_MS) : null;
    panel.hidden = !isShown;
    find("#use-phone").setAttribute("aria-expanded", isShown);
  }

  async search() {
    find("#find-cameras").disabled = true;
    find("#camera-note").textContent = NOTES.searching;
    const cameras = await post("/setup/cameras").catch(() => []);
    find(".cameras").replaceChildren(...cameras.map(tile));
    find("#find-cameras").disabled = false;
    this.draw();
  }

  async choose(source) {
    await this.searching; // a camera that is being looked at cannot be opened
    await post("/setup/camera", { source });
    status().source = source ? status().source || source : ""; // until the referee's next report
    this.changed();
  }

  // The choice of cameras folds away once one is giving a picture. Looking for cameras switches each on, so it waits too.
  draw() {
    const isLive = Boolean(status().source) && !(status().trouble && status().isPhone === "true" && !document.body.matches(".has-picture"));
    if (isLive !== this.wasLive) find("#choose-camera").open = !isLive;
    this.wasLive = isLive;
    if (this.isShown && find("#choose-camera").open) this.searching ??= this.search();
    const tiles = api.all(".cameras button");
    for (const tile of tiles) tile.setAttribute("aria-pressed", status().source === tile.dataset.name);
    const chosen = status().source && (status().trouble ? "waiting" : "live");
    const state = find("#find-cameras").disabled ? "searching" : chosen || (tiles.length ? "found" : "none");
    find("#camera-note").textContent = NOTES[state];
  }
}

function tile({ source, name, picture, problem }) {
  const preview = picture ? make("img", { src: picture, alt: "" }) : make("small", {}, problem ?? "In use");
  const button = make("button", {}, preview, name);
  Object.assign(button.dataset, { source, name });
  return button;
}

// The chosen one stays in the list even while it is unplugged.
export async function listMicrophones() {
  const list = find("#microphone");
  const chosen = list.value;
  const names = new Set([chosen, ...(await post("/setup/microphones").catch(() => []))].filter(Boolean));
  list.replaceChildren(list.options[0], ...[...names].map((name) => new Option(name, name)));
  list.value = chosen;
}

api.on("change", "#gestures", (box) => api.post("/setup/gestures", { on: box.checked }));
api.on("change", "#microphone", (list) => api.post("/setup/microphone", { name: list.value }));
onClick("#find-microphones", listMicrophones);
