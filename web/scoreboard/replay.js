/* Plays the replay in tv-replay.html: obeys its commands, and directs it as its programme says. ES5. */
var replay = (function () {
  "use strict";

  var SHOUT_S = 1.3; // how long a call's words stay over the picture
  var MOST_ZOOM = 2.4;
  var WHOLE = [0, 0, 1, 1];
  var joinedLate = Boolean(video());
  var lastCommand, lastRoot, nextFrame;

  function part(name) {
    return document.querySelector("[data-part=" + name + "]");
  }

  function video() {
    return part("replay").querySelector("video");
  }

  function number(element, name) {
    return Number(element.getAttribute("data-" + name));
  }

  function play(film) {
    var started = film.play(); // no promise in an old browser
    if (!started) return;
    started.catch(function (refusal) {
      if (refusal.name !== "NotAllowedError" || film.muted) return;
      film.muted = true; // until someone has clicked, a browser plays only silent video
      play(film);
    });
  }

  function steer(film) {
    var steering = part("steering");
    var command = steering.getAttribute("data-command");
    if (command === lastCommand || film.readyState === 0) return;
    lastCommand = command;
    film.muted = false;
    film.playbackRate = number(steering, "rate");
    if (steering.hasAttribute("data-position")) film.currentTime = number(steering, "position");
    if (steering.hasAttribute("data-playing")) play(film);
    else film.pause();
    if (joinedLate) {
      api.get(film.getAttribute("data-position-url"), function (answer) {
        if (command === lastCommand && answer) film.currentTime = answer.position_s;
      });
    }
    joinedLate = false;
  }

  /* Sizes and moves the video so that `box`, which is in 0..1 of it, fills the stage. */
  function frame(film, box) {
    var stage = film.parentNode;
    var room = [stage.clientWidth, stage.clientHeight];
    var size = [film.videoWidth, film.videoHeight];
    function fitting(part) { return Math.min(room[0] / (part[2] - part[0]) / size[0], room[1] / (part[3] - part[1]) / size[1]); }
    var scale = Math.min(fitting(box), MOST_ZOOM * fitting(WHOLE));
    ["left", "top"].forEach(function (side, axis) {
      var length = size[axis] * scale;
      var centred = (room[axis] - length * (box[axis] + box[axis + 2])) / 2;
      film.style[side] = (length > room[axis] ? Math.min(0, Math.max(centred, room[axis] - length)) : (room[axis] - length) / 2) + "px";
      film.style[axis ? "height" : "width"] = length + "px";
    });
  }

  function share(root, seconds) {
    var from = number(root, "from");
    return Math.min(Math.max((seconds - from) / (number(root, "until") - from), 0), 1) * 100;
  }

  function slowStretch(root) {
    return (root.getAttribute("data-slow") || "0 0").split(" ").map(Number);
  }

  /* Puts each mark at its time. A label that would run into the one before it on its side of the line is left out. */
  function layOut(root) {
    var slowed = root.querySelector(".slowed");
    if (!slowed) return;
    var slow = slowStretch(root);
    var edges = {};
    slowed.style.left = share(root, slow[0]) + "%";
    slowed.style.right = 100 - share(root, slow[1]) + "%";
    api.all(".mark", root).sort(function (a, b) { return number(a, "at") - number(b, "at"); }).forEach(function (mark) {
      mark.style.left = share(root, number(mark, "at")) + "%";
      var side = mark.classList.contains("about-swap");
      var label = mark.firstChild.getBoundingClientRect();
      mark.firstChild.hidden = label.left < edges[side];
      if (label.width && !mark.firstChild.hidden) edges[side] = label.right;
    });
  }

  /* Shows what has happened by `now`. */
  function follow(root, now) {
    var shouted = "";
    api.all("[data-at]", root).forEach(function (element) {
      var since = now - number(element, "at");
      element.classList.toggle("past", since >= 0);
      if (element.matches(".mark.about-call") && since >= 0 && since < SHOUT_S) shouted = element.textContent;
    });
    var caption = root.querySelector(".shouted");
    if (caption.textContent !== shouted) caption.textContent = shouted;
    if (root.querySelector(".played")) root.querySelector(".played").style.width = share(root, now) + "%";
  }

  function direct(root, film) {
    var now = film.currentTime;
    var directed = part("steering").hasAttribute("data-directed") && root.hasAttribute("data-until");
    var shot = directed && JSON.parse(root.getAttribute("data-shots")).filter(function (each) { return each[0] <= now; }).pop();
    var slow = slowStretch(root);
    var rate = now >= slow[0] && now < slow[1] ? number(root, "slow-rate") : 1;
    var ended = film.ended || (directed && now >= number(root, "until"));
    if (directed && film.playbackRate !== rate) film.playbackRate = rate;
    if (ended) film.pause();
    frame(film, shot ? shot[1] : WHOLE);
    root.classList.toggle("slow", film.playbackRate < 1 && !film.paused);
    return ended || (!directed && film.paused);
  }

  function tick() {
    var root = part("replay");
    var film = video();
    var ready = Boolean(film && film.readyState && !film.error);
    var ended = !film || Boolean(film.error);
    cancelAnimationFrame(nextFrame);
    if (root !== lastRoot) layOut(root);
    lastRoot = root;
    document.body.classList.toggle("replaying", !root.hidden);
    if (root.hidden) return;
    if (ready) {
      steer(film);
      ended = direct(root, film);
    }
    follow(root, ready && !film.ended ? film.currentTime : ended ? Infinity : -1);
    root.classList.toggle("ready", ready);
    root.classList.toggle("unfilmed", !film || Boolean(film.error));
    document.body.classList.toggle("replay-ended", ended);
    nextFrame = requestAnimationFrame(tick);
  }

  return { changed: tick, isOn: function () { return !part("replay").hidden; } };
})();
