// The one editor of the table's outline, its centre zone and the players' places. outline.html has its controls.
import { CORNERS, EDGE_MIDDLES, SEATS, aligned, box, circle, isClockwiseAndConvex, plane, turned } from "./table-geometry.js";

const LEAST_CENTRE = 0.15; // of the table's side: four cards need that much
const NAME_FROM_EDGE = 0.12;
const MARGIN = 0.08; // of the picture's shorter side, so that a corner can be dragged outside it
const PAIRS = [[0.3, 0.14], [0.7, 0.14], [0.7, 0.86], [0.3, 0.86]];
const CROSSED = "The white dots must make a ring round the table. Drag them so that no lines cross.";

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const teamOf = (seat) => (SEATS.indexOf(seat) % 2 ? "east-west" : "north-south");

export class Outline {
  // `nameOf` gives a seat's label. `moved` is called during a drag, and `changed` after it or any other change.
  constructor({ nameOf, moved, changed }) {
    Object.assign(this, { nameOf, moved, changed, table: null });
    const on = (type, selector, change) =>
      api.on(type, `.outline-controls ${selector}`, (input) => {
        if (!this.table) return;
        change(input);
        this.changed();
      });
    on("change", "[name=shape]", ({ value }) => this.take({ ...this.table, shape: value }));
    on("change", "[name=seating]", ({ value }) => (this.table.places = value === "pairs" ? this.pairs() : {}));
    on("click", "[name=turn]", () => this.take(turned(this.table)));
    on("change", "[name=fov]", (input) => (this.table.fov = input.value ? input.valueAsNumber : null));
    on("input", "[name=distortion]", (input) => this.bend(input.valueAsNumber));
    on("change", "[name=side]", () => {
      const sides = this.controls("side").map((input) => input.valueAsNumber / 100);
      this.table.size = sides.some(Number.isNaN) ? null : sides;
    });
  }

  controls(name) {
    return api.all(`.outline-controls [name=${name}]`);
  }

  // Starts from `table`, seats and all.
  take(table) {
    this.table = table;
    this.seatedAt = table.corners;
    this.dots = this.anchors.map(plane(table).toPicture);
    const chosen = { shape: table.shape, seating: table.places.north ? "pairs" : "around" };
    for (const input of ["shape", "seating"].flatMap((name) => this.controls(name))) input.checked = input.value === chosen[input.name];
    this.controls("fov")[0].value = table.fov ?? "";
    this.controls("distortion")[0].value = table.distortion;
    this.controls("side").forEach((input, side) => (input.value = table.size ? Math.round(table.size[side] * 100) : ""));
  }

  // Takes the edge of a table that the referee has found, and leaves every player where they were.
  adopt({ corners, shape }) {
    const table = { ...this.table, corners, shape, heads: {} };
    this.take({ ...table, corners: aligned(table, this.seatedAt) });
  }

  // A round table has no corners to drag to, so its dots go on the rim, and its corners follow from them.
  get anchors() {
    return this.table.shape === "round" ? EDGE_MIDDLES : CORNERS;
  }

  get plane() {
    return plane(this.table, this.anchors, this.dots);
  }

  get problem() {
    return isClockwiseAndConvex(this.dots) && isClockwiseAndConvex(CORNERS.map(this.plane.toPicture)) ? null : CROSSED;
  }

  bend(distortion) {
    this.table.distortion = distortion;
    if (!this.problem) this.table.corners = CORNERS.map(this.plane.toPicture);
  }

  // It does not matter which dot went to which corner, since the seats stay on the sides where they were.
  drop() {
    if (isClockwiseAndConvex([...this.dots].reverse())) this.dots.reverse();
    if (!this.problem) {
      this.table.corners = aligned({ ...this.table, corners: CORNERS.map(this.plane.toPicture) }, this.seatedAt, 4);
      this.dots = this.anchors.map(plane(this.table).toPicture);
    }
  }

  // Two on each of the longer sides.
  pairs() {
    const [a, b, c] = this.table.corners;
    const lengthways = Math.hypot(a[0] - b[0], a[1] - b[1]) >= Math.hypot(b[0] - c[0], b[1] - c[1]);
    return Object.fromEntries(PAIRS.map(([x, y], at) => [SEATS[at], lengthways ? [x, y] : [1 - y, x]]));
  }

  placeOf(seat) {
    return this.table.places[seat] ?? EDGE_MIDDLES[SEATS.indexOf(seat)].map((value) => clamp(value, NAME_FROM_EDGE, 1 - NAME_FROM_EDGE));
  }

  // The pixel that lies `by` of the table's side beyond the edge at which a player sits.
  behind(seat, by) {
    const point = [...this.placeOf(seat)];
    const axis = Math.abs(point[0] - 0.5) > Math.abs(point[1] - 0.5) ? 0 : 1;
    point[axis] = point[axis] > 0.5 ? 1 + by : -by;
    return this.plane.toPicture(point);
  }

  get edge() {
    if (this.problem) return { points: this.dots, look: "crossed" };
    return { points: (this.table.shape === "round" ? circle() : box(0, 0, 1, 1)).map(this.plane.toPicture), look: "outline" };
  }

  get centre() {
    return { points: box(...this.table.centre).map(this.plane.toPicture), look: "centre" };
  }

  // For picture.js: everything with its handles.
  get scene() {
    const size = this.table.picture;
    if (this.problem) return { size, lines: [this.edge], marks: this.dotMarks() };
    const marks = [...this.dotMarks(), ...this.centreMarks(), ...SEATS.map((seat) => this.placeMark(seat))];
    return { size, lines: [this.edge, this.centre], marks };
  }

  // For picture.js: the points that must be in view while the outline is edited.
  get extent() {
    const margin = MARGIN * Math.min(...this.table.picture);
    return [[0, 0], this.table.picture, ...this.dots].flatMap((point) => [-margin, margin].map((by) => point.map((v) => v + by)));
  }

  handle(mark, change) {
    const move = (pixel) => {
      change(pixel);
      this.moved();
    };
    const drop = () => {
      this.drop();
      this.changed();
    };
    return { ...mark, move, drop };
  }

  dotMarks() {
    const name = this.table.shape === "round" ? "rim" : "corner";
    return this.dots.map((at, index) => this.handle({ name: `${name} ${index + 1}`, at, look: "dot" }, (pixel) => (this.dots[index] = pixel)));
  }

  centreMarks() {
    const { centre } = this.table;
    return [0, 2].map((first) => {
      const at = this.plane.toPicture(centre.slice(first));
      return this.handle({ name: `centre ${first / 2 + 1}`, at, look: "dot green" }, (pixel) =>
        this.plane.toTable(pixel).forEach((value, axis) => {
          const [low, high] = first ? [centre[axis] + LEAST_CENTRE, 1] : [0, centre[axis + 2] - LEAST_CENTRE];
          centre[first + axis] = clamp(value, low, high);
        }),
      );
    });
  }

  nameMark(seat, at) {
    return { name: `${seat}'s place`, at, look: `name ${teamOf(seat)}`, text: this.nameOf(seat) };
  }

  // With one player on each side, a place is the middle of that side and cannot be moved.
  placeMark(seat) {
    const mark = this.nameMark(seat, this.plane.toPicture(this.placeOf(seat)));
    if (!this.table.places[seat]) return mark;
    return this.handle(mark, (pixel) => (this.table.places[seat] = this.plane.toTable(pixel).map((value) => clamp(value, 0, 1))));
  }
}
