/* "What I see": draws the referee's observations over any video or canvas that has data-seen="<address of the JSON>".
   Over a canvas, which shows the live picture, the address is polled. ES5, because it also runs on the TV. */
(function () {
  "use strict";

  var COLOURS = { shown: "#ffd66b", centre: "#6fe3a3", ignored: "#c3ccd5", "north-south": "#ffd66b", "east-west": "#8fd0ff" };
  var INK = "#0b1b2b";
  var IDLE_MS = 250;
  var LIVE_MS = 250;
  var SAME_FRAME_S = 0.02; // a browser's time for a frame may be a little before the referee's
  var canvas = document.createElement("canvas");
  var pen = canvas.getContext("2d");
  var url = null;
  var moments = [];
  var labels, stopPolling, drawn, drawnAt;
  canvas.className = "seen";
  canvas.style.cssText = "position: absolute; pointer-events: none";

  function follow(element) {
    var wanted = element && element.getAttribute("data-seen");
    if (element && element.nextSibling !== canvas) element.parentNode.insertBefore(canvas, element.nextSibling);
    if (wanted === url) return;
    function take(answer) { if (wanted === url) moments = answer.moments || []; }
    if (stopPolling) stopPolling();
    url = wanted;
    moments = [];
    stopPolling = element && element.tagName === "CANVAS" ? api.poll(url, take, LIVE_MS) : null;
    if (element && !stopPolling) api.get(url, take);
    if (!element && canvas.parentNode) canvas.parentNode.removeChild(canvas);
  }

  /* Lays the canvas over the element's parent, and returns where the picture lies on it. */
  function fit(element) {
    var parent = element.parentNode;
    var width = element.videoWidth || element.width;
    var height = element.videoHeight || element.height;
    var outer = parent.getBoundingClientRect();
    var box = element.getBoundingClientRect();
    var scale = Math.min(box.width / width, box.height / height);
    return {
      x: box.left - outer.left + (box.width - width * scale) / 2,
      y: box.top - outer.top + (box.height - height * scale) / 2,
      width: width * scale,
      height: height * scale,
      room: [outer.width, outer.height]
    };
  }

  function extent(points, axis) {
    var values = points.map(function (point) { return point[axis]; });
    return [Math.min.apply(null, values), Math.max.apply(null, values)];
  }

  function path(points) {
    pen.beginPath();
    points.forEach(function (point) { pen.lineTo(point[0], point[1]); });
  }

  function stroke(colour, width, dashed) {
    pen.setLineDash(dashed ? [3 * width, 2 * width] : []);
    [["rgba(0, 0, 0, .55)", width + 2], [colour, width]].forEach(function (line) {
      pen.strokeStyle = line[0];
      pen.lineWidth = line[1];
      pen.stroke();
    });
  }

  /* Centred on x and on the first of `ys` where it is clear of the labels so far, and kept within `box`. */
  function label(text, x, ys, size, look, filled, box) {
    pen.font = "800 " + size + "px Nunito, sans-serif";
    var width = Math.min(pen.measureText(text).width + 0.6 * size, box[2] - box[0]);
    var height = 1.3 * size;
    x = Math.max(box[0], Math.min(x - width / 2, box[2] - width));
    var free = ys.map(function (y) { return Math.max(box[1], Math.min(y - height / 2, box[3] - height)); }).filter(function (y) {
      return !labels.some(function (old) { return x < old[2] && old[0] < x + width && y < old[3] && old[1] < y + height; });
    });
    if (!free.length) return;
    labels.push([x + 1, free[0] + 1, x + width - 1, free[0] + height - 1]);
    pen.fillStyle = filled ? COLOURS[look] : "rgba(11, 27, 43, .8)";
    pen.fillRect(x, free[0], width, height);
    pen.fillStyle = filled ? INK : COLOURS[look];
    pen.fillText(text, x + width / 2, free[0] + height / 2, width - 0.4 * size);
  }

  function drawOutline(shape, points, size) {
    path(points);
    if (shape.is === "card" || shape.is === "covered") {
      pen.closePath();
      pen.fillStyle = "rgba(90, 98, 108, .4)";
      if (shape.look === "ignored") pen.fill();
      stroke(COLOURS[shape.look], size / (shape.look === "shown" ? 6 : 9), shape.is === "covered");
    }
  }

  /* An arrow from the player's place that stops short of the cards. */
  function drawArm(points, size) {
    var from = points[0];
    var tip = [0, 1].map(function (axis) { return from[axis] + 0.6 * (points[1][axis] - from[axis]); });
    var angle = Math.atan2(tip[1] - from[1], tip[0] - from[0]);
    var barbs = [-0.5, 0.5].map(function (turn) {
      return [tip[0] - size * Math.cos(angle + turn), tip[1] - size * Math.sin(angle + turn)];
    });
    path([from, tip, barbs[0], tip, barbs[1]]);
    stroke(COLOURS.shown, size / 5, false);
  }

  function drawWords(shape, points, size, box) {
    var xs = extent(points, 0);
    var ys = extent(points, 1);
    var out = Math.max(box[0] - xs[1], xs[0] - box[2], box[1] - ys[1], ys[0] - box[3]);
    if (!shape.text || out > (shape.is === "seat" ? box[3] / 4 : 0)) return; // a name stays at the edge of the picture
    var x = (xs[0] + xs[1]) / 2;
    var small = Math.max(0.65 * size, Math.min(size, Math.min(xs[1] - xs[0], ys[1] - ys[0]) / 4));
    if (shape.is === "seat") return label(shape.text, x, ys, 1.15 * size, shape.look, true, box);
    if (shape.is !== "caption") return label(shape.text, x, [ys[1] - small, ys[0] + small], small, shape.look, false, box);
    size *= shape.look === "shown" ? 1 : 0.8;
    var beside = [ys[1] + 0.8 * size, ys[0] - 0.8 * size, ys[1] + 2.2 * size, ys[0] - 2.2 * size];
    label(shape.text, x, beside, size, shape.look, true, box);
  }

  function draw(moment, at) {
    var density = window.devicePixelRatio || 1;
    var size = Math.max(12, at.room[0] / (document.body.classList.contains("tv") ? 34 : 55));
    function toScreen(point) { return [at.x + point[0] * at.width, at.y + point[1] * at.height]; }
    canvas.width = at.room[0] * density;
    canvas.height = at.room[1] * density;
    canvas.style.cssText += "; left: 0; top: 0; width: " + at.room[0] + "px; height: " + at.room[1] + "px";
    labels = [];
    pen.scale(density, density);
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.lineJoin = "round";
    var box = [0, 0, at.room[0], at.room[1]];
    var shapes = moment ? moment.shapes : [];
    shapes.forEach(function (shape) {
      (shape.is === "arm" ? drawArm : drawOutline.bind(null, shape))(shape.points.map(toScreen), size);
    });
    // The shapes that matter most come last, and get the first choice of room for their words.
    shapes.slice().reverse().forEach(function (shape) { drawWords(shape, shape.points.map(toScreen), size, box); });
  }

  function tick() {
    var element = document.querySelector("[data-seen]");
    follow(element);
    if (!element) return setTimeout(tick, IDLE_MS);
    var now = element.tagName === "VIDEO" ? element.currentTime + SAME_FRAME_S : Infinity;
    var moment = moments.filter(function (each) { return each.t <= now; }).pop() || moments[0];
    var at = fit(element);
    if (at.width > 0 && (moment !== drawn || JSON.stringify(at) !== drawnAt)) {
      draw(moment, at);
      drawn = moment;
      drawnAt = JSON.stringify(at);
    }
    requestAnimationFrame(tick);
  }

  // Not at once: `api.live` would take the canvas for a change in the page, and load the video afresh.
  document.addEventListener("DOMContentLoaded", tick);
})();
