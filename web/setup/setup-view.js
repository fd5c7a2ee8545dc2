// Keeps the camera's live picture on the page, and notices when the camera has been aimed somewhere else.

const REFRESH_MS = 200; // smooth enough to aim a camera by, and leaves the laptop to the referee
const SKETCH = [32, 18];
const CHANGED_LEVELS = 12; // of 255
const CHANGED_SHARE = 0.4; // of the picture: arms over the table change less of it
const STILL_PICTURES = 4;

const sketcher = Object.assign(document.createElement("canvas"), { width: SKETCH[0], height: SKETCH[1] });
const pen = sketcher.getContext("2d", { willReadFrequently: true });

function sketchOf(bitmap) {
  pen.drawImage(bitmap, 0, 0, ...SKETCH);
  return pen.getImageData(0, 0, ...SKETCH).data.filter((_, at) => at % 4 === 1);
}

const differ = (a, b) => a.filter((level, at) => Math.abs(level - b[at]) > CHANGED_LEVELS).length > CHANGED_SHARE * a.length;

// Calls `reshaped` when a picture first comes, comes back or changes its size, and `aimed` when it settles on a new view.
export function followCamera(picture, { reshaped, aimed }) {
  let shape, settled, last, stillFor;

  async function take(jpeg) {
    const bitmap = jpeg && (await createImageBitmap(jpeg).catch(() => null));
    document.body.classList.toggle("has-picture", Boolean(bitmap));
    const before = shape;
    shape = bitmap && `${bitmap.width}x${bitmap.height}`;
    if (!bitmap) return;
    const sketch = sketchOf(bitmap);
    picture.paint(bitmap);
    bitmap.close();
    stillFor = last && !differ(last, sketch) ? stillFor + 1 : 0;
    last = sketch;
    if (shape !== before) {
      settled = sketch;
      reshaped();
    } else if (stillFor >= STILL_PICTURES && differ(settled, sketch)) {
      settled = sketch;
      aimed();
    }
  }

  // While the referee does something slow for this page, such as learning a deck, it needs the whole laptop.
  const paused = () => document.hidden || Boolean(document.querySelector("[aria-busy]"));
  api.poll("/setup/picture.jpg", take, REFRESH_MS, { picture: true, paused });
}
