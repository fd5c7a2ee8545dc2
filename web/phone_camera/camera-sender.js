// Posts pictures and sound to the referee, one post at a time, so that they arrive in order.
// Not a WebSocket: Safari refuses one to a self-signed certificate, even after a person has accepted that.

const MAX_POST_BYTES = 700_000; // the referee takes 1 MB
const MAX_WAITING_PICTURES = 2; // on slow Wi-Fi, fewer pictures are taken and none is late
const MAX_WAITING_SOUNDS = 25; // two seconds
const TIMEOUT_MS = 4000;
const RETRY_MS = 500;
const IDLE_MS = 15;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Sender {
  // `heardBack` is given the outcome of each post: an `answer`, a `refusal`, or neither.
  constructor(heardBack) {
    this.heardBack = heardBack;
    this.id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.waiting = { picture: [], sound: [] };
    this.running = false;
    this.wantsSound = false; // until the referee says that it is listening
    navigator.getBattery?.().then((battery) => (this.battery = battery)); // Safari and Firefox do not tell
    this.keepSending();
  }

  get wantsPicture() {
    return this.running && this.waiting.picture.length < MAX_WAITING_PICTURES;
  }

  // `resumes` is the id that this page had before it reloaded, if nobody has tapped Start since.
  async start(resumes) {
    await new Promise((resolve, reject) => {
      api.post("/camera/start", { sender: this.id, resumes }, resolve, reject);
    });
    this.waiting = { picture: [], sound: [] };
    this.running = true;
  }

  stop() {
    this.running = false;
  }

  addPicture(t, blob) {
    this.waiting.picture.push({ t, blob });
  }

  addSound(t, blob, rateHz) {
    this.rateHz = rateHz;
    if (this.wantsSound) this.waiting.sound = [...this.waiting.sound, { t, blob }].slice(-MAX_WAITING_SOUNDS);
  }

  async keepSending() {
    while (true) {
      if (!this.running || !(this.waiting.picture.length || this.waiting.sound.length)) {
        await pause(IDLE_MS);
        continue;
      }
      const outcome = await this.post(this.takeBatch()).catch(() => ({}));
      if (this.running) this.heardBack(outcome);
      if (outcome.answer) this.wantsSound = outcome.answer.listening;
      else await pause(RETRY_MS);
    }
  }

  takeBatch() {
    const form = new FormData();
    let bytes = 0;
    for (const field of ["sound", "picture"]) {
      const items = this.waiting[field];
      while (items.length && bytes + items[0].blob.size <= MAX_POST_BYTES) {
        const { t, blob } = items.shift();
        form.append(field, blob, t.toFixed(4));
        bytes += blob.size;
      }
    }
    form.append("sender", this.id);
    form.append("sent_at", performance.now() / 1000);
    if (this.rateHz) form.append("rate_hz", this.rateHz);
    if (this.battery && !this.battery.charging) form.append("battery_percent", Math.round(this.battery.level * 100));
    return form;
  }

  async post(body) {
    const giveUp = new AbortController();
    const timer = setTimeout(() => giveUp.abort(), TIMEOUT_MS);
    try {
      const response = await fetch("/camera/send", { method: "POST", body, signal: giveUp.signal });
      const answer = await response.json();
      if (response.ok) return { answer };
      return response.status === 403 || response.status === 409 ? { refusal: answer.error } : {};
    } finally {
      clearTimeout(timer);
    }
  }
}
