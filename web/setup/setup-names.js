// Names and house rules. Each field is saved by itself as it is typed, and follows what other screens type.
import { find, post } from "./setup-page.js";

const PAUSE_MS = 400;

const edited = new Set();
let saving = Promise.resolve();
let timer;

// A field's name says where it is in the settings, such as "players.north".
const placeOf = (input) => input.name.split(".");
const propertyOf = (input) => (input.type === "checkbox" ? "checked" : "value");

function takeEdits() {
  const edits = { players: {}, teams: {}, house: {} };
  for (const input of edited) {
    const [group, key] = placeOf(input);
    edits[group][key] = input[propertyOf(input)];
  }
  edited.clear();
  return edits;
}

export function saveNames() {
  clearTimeout(timer);
  if (edited.size) {
    const [inputs, edits] = [[...edited], takeEdits()];
    saving = saving.then(() => post("/setup/players", edits)).catch((problem) => {
      for (const input of inputs) edited.add(input);
      api.toast(problem);
    });
  }
  return saving;
}

// Takes up each saved value that has changed, unless it is being typed here. Returns whether there was any.
export function followNames() {
  const saved = JSON.parse(find("[data-part=names]").dataset.saved);
  let hasChanged = false;
  for (const input of api.all("[data-saves]")) {
    const [group, key] = placeOf(input);
    const value = saved[group][key] ?? "";
    const isTyping = edited.has(input) || (input === document.activeElement && input.type === "text");
    if (isTyping || input.saved === value) continue;
    input.saved = input[propertyOf(input)] = value;
    hasChanged = true;
  }
  return hasChanged;
}

api.on("keydown", ".player", (input, { key }) => key === "Enter" && (input.nextElementSibling?.matches(".player") ? input.nextElementSibling.focus() : input.blur()));
api.on("input", "[data-saves]", (input) => {
  edited.add(input);
  clearTimeout(timer);
  timer = setTimeout(saveNames, PAUSE_MS);
});
addEventListener("pagehide", () => edited.size && navigator.sendBeacon("/setup/players", JSON.stringify(takeEdits())));
