// The replay: slow motion, frame stepping, zoom, the timeline, and the TV that follows them.

const CAPTION_S = 1.2; // how long a marker's words stay over the picture
const INTO_FRAME_S = 0.002; // a seek to a frame's very start may round down to the frame before
const OWN_SOUND_S = 3; // renewed a second before it runs out
const ZOOM_FILL = 0.92; // leaves a rim, so that it is plain that no card is cut off

export class Player {
  constructor(root) {
    this.root = root;
    this.video = root.querySelector("video");
    this.scrubber = root.querySelector("[type=range]");
    this.lengthS = Number(root.dataset.length);
    this.markers = [...root.querySelectorAll(".marker")];
    this.overlayUrl = this.video.dataset.seen;
    this.frames = [];
    this.zoom = null;
    this.onTv = false;
    this.steering = Promise.resolve();
    this.touched = false;

    for (const marker of this.markers) marker.style.setProperty("--at", marker.dataset.at / this.lengthS);
    api.get(root.dataset.frames, (times) => (this.frames = times), (problem) => this.fail(problem));
    this.listenToVideo();
    this.listenToPerson();
    new ResizeObserver(() => {
      this.frameVideo();
      this.thinLabels();
    }).observe(root.querySelector(".screen"));
    if (this.video.readyState) this.loaded();
  }

  listenToVideo() {
    const on = (types, handle) => types.split(" ").forEach((type) => this.video.addEventListener(type, handle));
    on("loadedmetadata", () => this.loaded());
    on("play pause seeking", () => this.draw());
    on("play pause seeked ratechange", () => this.steerTv());
    warnOfSound(this.video);
    on("error", () => this.fail("This replay cannot be played here. Try downloading it."));
  }

  listenToPerson() {
    const click = (selector, handle) => api.on("click", `#player ${selector}`, handle);
    click(".play, #player video", () => this.toggle());
    click("[data-step]", (button) => this.step(Number(button.dataset.step)));
    click("[data-rate]", (button) => (this.video.playbackRate = Number(press(button).dataset.rate)));
    click("[data-zoom]", (button) => this.zoomTo(JSON.parse(press(button).dataset.zoom)));
    click(".to-tv", () => this.toggleTv());
    click(".overlay", (button) => this.toggleOverlay(button));
    click(".lane:not(.sound)", (lane, event) => {
      const { left, width } = lane.getBoundingClientRect();
      const marker = event.target.closest(".marker");
      this.goTo(marker ? Number(marker.dataset.at) : ((event.clientX - left) / width) * this.lengthS);
    });
    this.scrubber.addEventListener("input", () => (this.video.currentTime = this.scrubber.valueAsNumber));
    this.root.addEventListener("pointerdown", () => (this.touched = true));
    document.addEventListener("keydown", (event) => this.key(event));
    // Firefox presses a button when the space bar comes up.
    document.addEventListener("keyup", (event) => event.key === " " && spaceIsPlay(event) && event.preventDefault());
  }

  key(event) {
    if (document.querySelector("dialog[open]") || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "ArrowLeft" || event.key === "ArrowRight") this.step(event.key === "ArrowLeft" ? -1 : 1);
    else if (event.key === " " && spaceIsPlay(event)) this.toggle();
    else return;
    this.touched = true;
    event.preventDefault();
  }

  loaded() {
    this.root.classList.add("ready");
    this.frameVideo();
    this.draw();
  }

  fail(problem) {
    this.root.classList.remove("ready");
    this.root.querySelector(".waiting").textContent = problem;
  }

  toggle() {
    if (this.video.paused) this.video.play().catch(() => {}); // refused only when paused again at once
    else this.video.pause();
  }

  step(by) {
    this.video.pause();
    const showing = this.frames.findLastIndex((start) => start <= this.video.currentTime);
    const next = this.frames[Math.max(showing, 0) + by];
    if (next !== undefined) this.video.currentTime = next + INTO_FRAME_S;
  }

  // To the first frame that shows what happened at `seconds`.
  goTo(seconds) {
    this.video.currentTime = (this.frames.find((start) => start >= seconds) ?? seconds) + INTO_FRAME_S;
  }

  zoomTo(zoom) {
    this.zoom = zoom;
    if (zoom?.best_s && (this.video.paused || this.video.currentTime < zoom.from_s)) this.goTo(zoom.best_s);
    this.frameVideo();
  }

  // Sizes and moves the video so that the zoomed part of it fills the screen.
  frameVideo() {
    const { videoWidth, videoHeight, parentElement: screen, style } = this.video;
    if (!videoWidth) return;
    const [left, top, right, bottom] = this.zoom?.box ?? [0, 0, 1, 1];
    const fits = Math.min(
      screen.clientWidth / ((right - left) * videoWidth),
      screen.clientHeight / ((bottom - top) * videoHeight),
    );
    const scale = fits * (this.zoom ? ZOOM_FILL : 1);
    const [width, height] = [videoWidth * scale, videoHeight * scale];
    const x = (screen.clientWidth - width * (left + right)) / 2;
    const y = (screen.clientHeight - height * (top + bottom)) / 2;
    Object.assign(style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  }

  // A call's words stand to the left of its dot, where there is room for them.
  thinLabels() {
    let edge = this.root.querySelector(".calls").getBoundingClientRect().left;
    for (const marker of this.root.querySelectorAll(".calls .marker")) {
      marker.classList.toggle("crowded", marker.firstElementChild.getBoundingClientRect().left < edge);
      const { left, width } = marker.getBoundingClientRect();
      edge = left + width * 0.75;
    }
  }

  draw() {
    const { currentTime, paused } = this.video;
    const passed = this.markers.filter(({ dataset: { at } }) => {
      const sinceS = currentTime + INTO_FRAME_S - at;
      return sinceS >= 0 && sinceS < CAPTION_S;
    });
    for (const marker of this.markers) marker.classList.toggle("now", passed.includes(marker));
    setText(this.root.querySelector(".caption"), passed.map((marker) => marker.title).join(" · "));
    setText(this.root.querySelector("output"), `${currentTime.toFixed(2)} s`);
    this.root.style.setProperty("--now", Math.min(currentTime / this.lengthS, 1));
    this.root.classList.toggle("playing", !paused);
    this.root.querySelector(".play").setAttribute("aria-label", paused ? "Play" : "Pause");
    this.scrubber.value = currentTime;
    cancelAnimationFrame(this.nextDraw);
    if (!paused) this.nextDraw = requestAnimationFrame(() => this.draw());
  }

  get motion() {
    return { playing: !this.video.paused, position_s: this.video.currentTime, rate: this.video.playbackRate };
  }

  toggleTv() {
    if (this.onTv) return api.post("/api/replay/close");
    if (this.video.ended) this.video.currentTime = 0;
    this.sendToTv(() => this.video.paused && this.toggle());
  }

  sendToTv(sent) {
    api.post(this.root.dataset.tv, { ...this.motion, overlay: "seen" in this.video.dataset }, () => {
      this.setOnTv(this.root.dataset.clip);
      sent?.();
    });
  }

  toggleOverlay(button) {
    const shown = !("seen" in this.video.dataset);
    if (shown) this.video.dataset.seen = this.overlayUrl;
    else delete this.video.dataset.seen;
    button.setAttribute("aria-pressed", shown);
    if (this.onTv) this.sendToTv();
  }

  setOnTv(clip) {
    this.onTv = this.video.muted = clip === this.root.dataset.clip; // two speakers out of step make an echo
    const button = this.root.querySelector(".to-tv");
    button.setAttribute("aria-pressed", this.onTv);
    button.textContent = this.onTv ? "Take it off the TV" : "Show on the TV";
  }

  // One at a time, since two requests may arrive in either order.
  steerTv() {
    this.steering = this.steering.then(() => this.onTv && new Promise((done) => {
      api.post("/api/replay/steer", this.motion, done, () => done(this.setOnTv(null)));
    }));
  }
}

// While a video plays aloud the referee is told so, or it would take a call in the video for a new one.
export function warnOfSound(video) {
  const warn = () => !video.paused && !video.muted && video.volume && api.post("/api/own-sound", { seconds: OWN_SOUND_S }, null, () => {});
  for (const type of ["play", "volumechange"]) video.addEventListener(type, warn);
  setInterval(warn, (OWN_SOUND_S - 1) * 1000);
}

// A click leaves the focus on one of the player's own buttons, which Enter still presses.
function spaceIsPlay({ target }) {
  return !target.closest("dialog, aside button");
}

function press(button) {
  for (const other of button.parentElement.children) other.setAttribute("aria-pressed", other === button);
  return button;
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
