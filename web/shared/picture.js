// A picture with lines drawn on it and handles that can be dragged. Points are in its pixels.
// Its root is <div class="picture"><canvas></canvas><svg></svg><div class="handles"></div></div>, with picture.css.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUDGE_PX = 2;
const GRIP_PX = 14; // keeps a dragged handle where it can be picked up again

export class Picture {
  constructor(root) {
    this.root = root;
    this.canvas = root.querySelector("canvas");
    this.svg = root.querySelector(":scope > svg");
    this.handles = new Map();
    this.size = [16, 9];
    this.show({ size: [16, 9], lines: [], marks: [] }, [[0, 0], [16, 9]]);
    new ResizeObserver(() => this.draw()).observe(root);
  }

  // Whether a handle is being dragged.
  get isHeld() {
    return [...this.handles.values()].some((handle) => handle.onpointermove);
  }

  paint(bitmap) {
    this.size = [bitmap.width, bitmap.height];
    Object.assign(this.canvas, { width: bitmap.width, height: bitmap.height });
    this.canvas.getContext("2d").drawImage(bitmap, 0, 0);
  }

  // A scene has the picture's `size`, `lines` ({ points, look }) and `marks` ({ name, at, look, text, move, drop }).
  // A mark may instead be { at, element }, to move an element of the page's own.
  // With `around`, the view changes to take in those points.
  show(scene, around = this.around) {
    Object.assign(this, { scene, around });
    this.draw();
  }

  draw() {
    const [xs, ys] = [0, 1].map((axis) => this.around.map((point) => point[axis]));
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const { clientWidth, clientHeight } = this.root;
    this.scale = Math.min(clientWidth / (right - left), clientHeight / (bottom - top));
    this.origin = [(clientWidth - (left + right) * this.scale) / 2, (clientHeight - (top + bottom) * this.scale) / 2];

    const [width, height] = this.scene.size.map((side) => `${side * this.scale}px`);
    Object.assign(this.canvas.style, { left: `${this.origin[0]}px`, top: `${this.origin[1]}px`, width, height });
    const shadows = this.scene.lines.filter(({ look }) => look !== "shade").map(({ points }) => ({ points, look: "shadow" })); // for a white cloth
    const polygons = [...shadows, ...this.scene.lines].map((line) => this.polygon(line));
    this.svg.replaceChildren(...polygons);
    for (const [name, handle] of this.handles) {
      if (this.scene.marks.some((mark) => mark.name === name)) continue;
      handle.remove();
      this.handles.delete(name);
    }
    for (const mark of this.scene.marks) mark.element ? this.pin(mark) : this.place(mark);
  }

  pin({ at, element }) {
    const [x, y] = this.withinView(this.toScreen(at), [element.offsetWidth / 2 + 4, element.offsetHeight / 2 + 4]);
    Object.assign(element.style, { left: `${x}px`, top: `${y}px` });
  }

  polygon({ points, look }) {
    const polygon = document.createElementNS(this.svg.namespaceURI, "polygon");
    polygon.setAttribute("class", look);
    polygon.setAttribute("points", points.map((point) => this.toScreen(point)).filter(isFinitePoint).join(" "));
    return polygon;
  }

  place(mark) {
    const handle = this.handles.get(mark.name) ?? this.addHandle(mark.name);
    Object.assign(handle, { mark, className: mark.look, disabled: !mark.move, textContent: mark.text ?? "" });
    const [x, y] = this.withinView(this.toScreen(mark.at), mark.move ? undefined : [handle.offsetWidth / 2, GRIP_PX]);
    Object.assign(handle.style, { left: `${x}px`, top: `${y}px` });
  }

  addHandle(name) {
    const handle = Object.assign(document.createElement("button"), { type: "button" });
    handle.setAttribute("aria-label", name);
    const position = () => [parseFloat(handle.style.left), parseFloat(handle.style.top)];
    const moveTo = (point) => handle.mark.move(this.toPicture(this.withinView(point)));

    handle.addEventListener("pointerdown", (down) => {
      if (!handle.mark.move) return;
      const [x, y] = position();
      handle.setPointerCapture(down.pointerId);
      handle.onpointermove = (event) => moveTo([x + event.pageX - down.pageX, y + event.pageY - down.pageY]);
    });
    handle.addEventListener("lostpointercapture", () => {
      handle.onpointermove = null;
      handle.mark.drop();
    });
    handle.addEventListener("keydown", (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      const stepPx = NUDGE_PX * (event.shiftKey ? 10 : 1);
      moveTo(position().map((value, axis) => value + ARROWS[event.key][axis] * stepPx));
    });
    handle.addEventListener("keyup", (event) => event.key in ARROWS && handle.mark.drop());

    this.root.querySelector(".handles").append(handle);
    this.handles.set(name, handle);
    return handle;
  }

  withinView(point, margins = [GRIP_PX, GRIP_PX]) {
    const sides = [this.root.clientWidth, this.root.clientHeight];
    return point.map((value, axis) => Math.min(Math.max(value, margins[axis]), sides[axis] - margins[axis]));
  }

  toScreen(point) {
    return point.map((value, axis) => this.origin[axis] + value * this.scale);
  }

  toPicture(point) {
    return point.map((value, axis) => (value - this.origin[axis]) / this.scale);
  }
}

const isFinitePoint = (point) => point.every(Number.isFinite);
