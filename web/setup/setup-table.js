// The table in set-up: finding it, saving its outline, and drawing what each screen needs of it on the live picture.
import { Outline, clamp } from "./outline.js";
import { Picture } from "./picture.js";
import { advise, find, get, onClick, post, status } from "./setup-page.js";
import { followCamera } from "./setup-view.js";
import { CORNERS, SEATS, box } from "./table-geometry.js";

const LOOKING = "Looking for the table…";
const FOUND = "I have found the table. Does the outline fit?";
const FITS = "From here I can see all that I need.";
const NO_EDGE = "I cannot make out the table's edge, so I will use the whole picture. If it shows more than the table, adjust the outline.";
const NAME_BEYOND_EDGE = 0.2; // of the table's side: about where a player's chest is
// What the players' names stand round when there is no camera.
const DRAWN_TABLE = { size: [12, 9], edge: box(3.7, 2.2, 8.3, 6.8), seats: [[6, 1.2], [10.2, 4.5], [6, 7.8], [1.8, 4.5]] };

const nameField = (seat) => find(`[name="players.${seat}"]`);
const grown = (by) => CORNERS.map((point) => point.map((value) => 0.5 + (value - 0.5) * (1 + 2 * by)));

// One polygon that goes round the picture and then round the table, and so dims the room.
function shadeRound(edge, [width, height]) {
  const frame = [[0, 0], [width, 0], [width, height], [0, height], [0, 0]];
  return { points: [...frame, ...[...edge, edge[0]].map(([x, y]) => [clamp(x, 0, width), clamp(y, 0, height)])], look: "shade" };
}

export class TableKeeper {
  constructor(changed) {
    Object.assign(this, { changed, step: "home", cards: [], isSaved: false, isEdited: false, work: Promise.resolve() });
    this.picture = new Picture(find(".picture"));
    this.outline = new Outline({
      nameOf: (seat) => nameField(seat).value.trim() || "Player",
      moved: () => this.picture.show(this.outline.scene),
      changed: () => this.edited(),
    });
    followCamera(this.picture, { reshaped: () => this.reload(), aimed: () => this.follow() });
    onClick("[data-find-table]", () => this.inTurn(() => this.findAgain()));
  }

  get table() {
    return this.outline.table;
  }

  // Loading, finding and saving happen one at a time, in the order in which they were asked for.
  inTurn(job) {
    return (this.work = this.work.then(job, job));
  }

  // Takes up the saved table, which follows a bumped camera, or else finds one. It undoes nothing that has been dragged.
  reload() {
    return this.inTurn(async () => {
      const { table, picture } = await get("/setup/table");
      const isInUse = `${picture}` === `${this.table?.picture}` && (this.isEdited || this.isProposed || this.picture.isHeld);
      if (!picture || isInUse) return;
      Object.assign(this, { isSaved: Boolean(table), isEdited: false, isProposed: false, note: FITS });
      this.outline.table = null;
      if (table) this.outline.take(table);
      else await this.propose();
      this.show();
    }).catch(() => {}); // the picture has gone again, as the status line says
  }

  // The camera has come to rest in a new position, as a phone does once it is on its shelf.
  follow() {
    return this.inTurn(() => this.step === "camera" && this.propose().then(() => this.show())).catch(() => {});
  }

  // Shows the outline that the referee finds by itself. It is saved once the family goes on or drags it.
  async propose() {
    advise(find("#camera .advice"), [], LOOKING);
    const { table, has_edge } = await post("/setup/table/find");
    if (this.isSaved && !has_edge) return;
    if (this.isSaved) this.outline.adopt(table);
    else this.outline.take(table);
    Object.assign(this, { isProposed: true, note: has_edge ? FOUND : NO_EDGE });
  }

  async findAgain() {
    const { table, has_edge } = await post("/setup/table/find");
    if (!has_edge) throw "I cannot make out the table's edge.";
    this.outline.adopt(table);
    this.edited();
  }

  edited() {
    Object.assign(this, { isEdited: true, note: FITS });
    this.show();
    this.save().catch(() => {}); // the advice says what is wrong
  }

  // Saves what has been dragged. `accepted` also saves a proposed outline, or one that the referee has come to doubt.
  save(accepted = false) {
    return this.inTurn(async () => {
      if (!this.table || !(this.isEdited || (accepted && (this.isProposed || status().trouble)))) return;
      if (this.outline.problem) throw this.outline.problem;
      const sent = JSON.stringify(this.table);
      await post("/setup/table", { table: this.table });
      Object.assign(this, { isSaved: true, isProposed: false, isEdited: sent !== JSON.stringify(this.table) });
    });
  }

  show(step = this.step) {
    this.step = step;
    this.draw();
    this.askAdvice();
    this.changed();
  }

  showCards(cards) {
    this.cards = cards;
    this.draw();
  }

  async askAdvice() {
    const box = find(`#${this.step} .advice`);
    const asked = (this.asked = Symbol());
    if (!box || !this.table) return;
    const ask = () => post("/setup/table/advice", { table: this.table }).catch((advice) => ({ advice }));
    const { advice, signals = "" } = this.outline.problem ? { advice: this.outline.problem } : await ask();
    if (asked !== this.asked) return;
    const problem = this.note === NO_EDGE ? NO_EDGE : advice;
    advise(box, problem ? [problem] : [], this.step === "home" ? "" : this.note);
    find("#signals-seen").textContent = signals;
  }

  draw() {
    const { step, outline, table } = this;
    const names = (at) => (step === "players" ? SEATS.map((seat, index) => ({ at: at(seat, index), element: nameField(seat) })) : []);
    const isDrawn = !table || !status().source;
    find(".picture").classList.toggle("drawn", isDrawn);
    if (isDrawn) {
      const { size, edge, seats } = DRAWN_TABLE;
      const shown = step === "players" ? size : this.picture.size;
      const lines = step === "players" ? [{ points: edge, look: "table" }] : [];
      return this.picture.show({ size: shown, lines, marks: names((_, index) => seats[index]) }, [[0, 0], shown]);
    }
    if (step === "outline") return this.picture.show(outline.scene, outline.extent);
    const scene = { size: table.picture, lines: [outline.edge], marks: names((seat) => outline.behind(seat, NAME_BEYOND_EDGE)) };
    if (step === "camera") scene.lines.unshift(shadeRound(outline.edge.points, table.picture));
    if (step === "cards") scene.lines.push(...this.cards.map((points) => ({ points, look: "card" })));
    if (step === "practice") scene.lines.push(outline.centre);
    if (step === "practice" || step === "home") {
      const named = SEATS.filter((seat) => nameField(seat).value.trim());
      scene.marks = named.map((seat) => outline.nameMark(seat, outline.behind(seat, 0.08)));
    }
    const margin = { cards: 0.04, practice: 0.12, players: 0.8 }[step];
    const inPicture = (point) => outline.plane.toPicture(point).map((value, axis) => clamp(value, 0, table.picture[axis]));
    this.picture.show(scene, margin ? grown(margin).map(inPicture) : [[0, 0], table.picture]);
  }
}
