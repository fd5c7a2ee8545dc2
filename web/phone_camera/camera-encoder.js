// Turns pictures into JPEGs in a worker. On a page's own thread Chromium encodes only when it has nothing else to do,
// which on a slow Android phone can be once in four seconds.

const canvas = new OffscreenCanvas(1, 1);

onmessage = async ({ data: { bitmap, quality } }) => {
  Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d", { alpha: false }).drawImage(bitmap, 0, 0);
  bitmap.close();
  postMessage(await canvas.convertToBlob({ type: "image/jpeg", quality }).catch(() => null));
};
