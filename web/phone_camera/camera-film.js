// Takes pictures and sound from the phone. Every time is in seconds on the page's clock, `performance.now()`.

const PICTURE = { width: { ideal: 1920 }, height: { ideal: 1080 }, frameRate: { ideal: 15 } };
// Made for telephone calls, these would cut a shout from across the table.
const SOUND = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const LEAST_GAP_S = 0.06; // 15 pictures a second, which is all that the referee uses
const QUALITY = 0.8;
const MAX_PICTURE_BYTES = 600_000; // a dim, grainy picture can be more than the referee takes in one post

export async function listLenses() {
  return (await navigator.mediaDevices.enumerateDevices()).filter((device) => device.kind === "videoinput");
}

// Returns a function from a video and a quality to a JPEG of its present frame, for one picture at a time.
function newEncoder() {
  if (!window.OffscreenCanvas) {
    // Safari before 16.4 has no canvas in a worker, but encodes at once on the page.
    const canvas = document.createElement("canvas");
    return (video, quality) => {
      Object.assign(canvas, { width: video.videoWidth, height: video.videoHeight });
      canvas.getContext("2d", { alpha: false }).drawImage(video, 0, 0);
      return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", quality));
    };
  }
  const worker = new Worker(new URL("camera-encoder.js", import.meta.url));
  return async (video, quality) => {
    const bitmap = await createImageBitmap(video);
    worker.postMessage({ bitmap, quality }, [bitmap]);
    return new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
  };
}

export class Film {
  constructor(video, sender) {
    this.video = video;
    this.sender = sender;
    this.encode = newEncoder();
    this.quality = QUALITY;
    this.takenAt = -Infinity;
    this.stream = null;
    this.lens = null;
    this.followPictures();
  }

  get alive() {
    return Boolean(this.stream?.getTracks().every((track) => track.readyState === "live"));
  }

  // iOS mutes the camera for a call, an alarm or another app. The track stays live, and its picture is black or frozen.
  get isMuted() {
    return Boolean(this.stream?.getVideoTracks()[0].muted);
  }

  get hasSound() {
    return Boolean(this.stream?.getAudioTracks().some((track) => !track.muted));
  }

  // Browsers give no angle of view, but an iPhone says "ultra" in most languages. It says so of its selfie camera too,
  // in a name that is translated, so each is opened to see which way it faces.
  async openWidest(lenses) {
    const main = this.lens;
    for (const { deviceId } of lenses.filter((lens) => /ultra/i.test(lens.label))) {
      await this.open(deviceId);
      if (this.stream.getVideoTracks()[0].getSettings().facingMode !== "user") return;
    }
    if (this.lens !== main) await this.open(main);
  }

  // `lens` is a device's id. If it is null, or the phone no longer has it, the main camera on the back is used.
  async open(lens) {
    this.close(); // most phones can run only one camera at a time
    this.audio ??= new AudioContext(); // made before any wait, while the tap on Start still counts
    const known = lens && (await listLenses()).some((device) => device.deviceId === lens);
    const video = { ...PICTURE, ...(known ? { deviceId: { exact: lens } } : { facingMode: "environment" }) };
    const ask = (audio) => navigator.mediaDevices.getUserMedia({ video, audio });
    this.stream = this.video.srcObject = await ask(SOUND).catch(() => ask(false));

    const [track] = this.stream.getVideoTracks();
    this.lens = track.getSettings().deviceId;
    const zoom = track.getCapabilities?.().zoom; // some phones reach their widest lens by zooming out below 1
    if (zoom?.min < 1) await track.applyConstraints({ ...PICTURE, advanced: [{ zoom: zoom.min }] }).catch(() => {});
    if (this.hasSound) await this.followSound();
    this.resume();
  }

  resume() {
    this.video.play().catch(() => {});
    this.audio.resume().catch(() => {});
  }

  close() {
    for (const track of this.stream?.getTracks() ?? []) track.stop();
    this.microphone?.disconnect();
    this.stream = null;
  }

  // Where the browser says when each frame was captured, that is its time. Elsewhere it is the time of drawing.
  followPictures() {
    const next = (now, frame) => {
      this.followPictures();
      const t = Math.min(frame?.captureTime ?? now, now) / 1000;
      if (this.stream && this.video.videoWidth && t - this.takenAt >= LEAST_GAP_S) this.takePicture(t);
    };
    if (this.video.requestVideoFrameCallback) this.video.requestVideoFrameCallback(next);
    else requestAnimationFrame(next);
  }

  async takePicture(t) {
    if (this.encoding || this.isMuted || !this.sender.wantsPicture) return;
    Object.assign(this, { encoding: true, takenAt: t });
    const jpeg = await this.encode(this.video, this.quality).catch(() => null); // the camera may just have closed
    this.encoding = false;
    if (jpeg?.size > MAX_PICTURE_BYTES) this.quality *= 0.8;
    else if (jpeg) this.sender.addPicture(t, jpeg);
    if (jpeg?.size < MAX_PICTURE_BYTES / 2) this.quality = Math.min(this.quality * 1.02, QUALITY);
  }

  async followSound() {
    if (!this.collector) {
      await this.audio.audioWorklet.addModule(new URL("camera-sound.js", import.meta.url));
      this.collector = new AudioWorkletNode(this.audio, "collector", { channelCount: 1, channelCountMode: "explicit" });
      this.collector.connect(this.audio.destination); // it is silent, but Safari runs only what leads there
      this.collector.port.onmessage = ({ data: { began, samples } }) => {
        const t = performance.now() / 1000 - (this.audio.currentTime - began);
        if (this.hasSound) this.sender.addSound(Math.max(t, 0), new Blob([samples]), this.audio.sampleRate);
      };
    }
    this.microphone = this.audio.createMediaStreamSource(this.stream);
    this.microphone.connect(this.collector);
  }
}
