// Marking a video's calls on its timeline.

export class CallMarker {
  // `calls` are [seconds, "on" or "off"]. `changed` is given them after every change.
  constructor(root, calls, stillUrl, changed) {
    Object.assign(this, { root, calls, stillUrl, changed });
    [this.video, this.still, this.scrubber] = ["video", "img", "[type=range]"].map((name) => root.querySelector(name));
    const click = (selector, handle) => api.on("click", `#${root.id} ${selector}`, handle);
    click(".play", () => (this.video.paused ? this.video.play().catch(() => {}) : this.video.pause()));
    click("[data-skip]", ({ dataset }) => this.goTo(this.seconds + Number(dataset.skip)));
    click("[data-mark]", ({ dataset }) => this.mark(dataset.mark));
    this.scrubber.addEventListener("input", () => this.goTo(this.seconds));
    this.still.addEventListener("load", () => this.showTime());
    for (const type of ["loadedmetadata", "error"]) this.video.addEventListener(type, () => this.fallBackToStills());
    for (const type of ["timeupdate", "play", "pause"]) this.video.addEventListener(type, () => this.followVideo());
    this.show(!root.hidden);
    this.list();
  }

  get seconds() {
    return this.scrubber.valueAsNumber;
  }

  show(shown) {
    this.root.hidden = !shown;
    if (!shown) this.video.pause();
    else if (this.video.preload === "none") Object.assign(this.video, { preload: "metadata" }).load();
    this.showTime();
  }

  // Many browsers cannot show a phone's HEVC, though they play its sound. The referee then supplies the pictures.
  fallBackToStills() {
    [this.video.hidden, this.still.hidden] = [!this.video.videoWidth, Boolean(this.video.videoWidth)];
    this.root.querySelector(".play").disabled = Boolean(this.video.error);
    this.showTime();
  }

  followVideo() {
    if (!this.video.seeking) this.scrubber.value = this.video.currentTime;
    this.root.querySelector(".play").textContent = this.video.paused ? "Play" : "Pause";
    this.showTime();
  }

  goTo(seconds) {
    this.scrubber.value = seconds;
    this.video.currentTime = this.seconds;
    this.showTime();
  }

  showTime() {
    this.root.querySelector("output").textContent = clock(this.seconds);
    const url = `${this.stillUrl}?t=${this.seconds.toFixed(1)}`;
    if (!this.still.hidden && this.still.complete && this.still.getAttribute("src") !== url) this.still.src = url;
  }

  // A second mark within a second of another replaces it, which mends a double tap and a wrong word.
  mark(word) {
    const others = this.calls.filter(([at]) => Math.abs(at - this.seconds) >= 1);
    this.change([...others, [this.seconds, word]].sort(([a], [b]) => a - b));
  }

  change(calls) {
    this.calls = calls;
    this.changed(calls);
    this.list();
  }

  list() {
    const button = (properties) => Object.assign(document.createElement("button"), { type: "button", ...properties });
    for (const dot of this.root.querySelectorAll(".marker")) dot.remove();
    const items = this.calls.map((call) => {
      const [at, word] = call;
      const dot = Object.assign(document.createElement("span"), { className: "marker" });
      dot.style.setProperty("--at", at / this.scrubber.max);
      this.scrubber.before(dot);
      const remove = () => this.change(this.calls.filter((other) => other !== call));
      const item = document.createElement("li");
      item.append(
        button({ textContent: `${clock(at)} Lights ${word}!`, onclick: () => this.goTo(at) }),
        button({ textContent: "×", ariaLabel: `Remove the call at ${clock(at)}`, onclick: remove }),
      );
      return item;
    });
    this.root.querySelector(".marked").replaceChildren(...items);
  }
}

function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}
