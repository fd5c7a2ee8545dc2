/* Talking to the referee. ES5, because a TV's browser is never updated. */
var api = (function () {
  "use strict";

  var POLL_MS = 150; // with the request itself, a change is on the screen within 0.3 s
  var RETRY_MS = 1000;
  var POLL_TIMEOUT_MS = 4000;
  var TOAST_MS = 5000;
  var DOUBLE_TAP_MS = 700;
  var SAME_SPOT_PX = 40; // about a fingertip
  var SCREEN = String(Math.random()).slice(2);
  var toastTimer;
  var lastTap = {};
  var lastClick, lastPostingClick;
  var pollers = [];

  function all(selector, root) {
    return Array.prototype.slice.call((root || document).querySelectorAll(selector));
  }

  /* Listens on the document, so that it also works for elements that arrive later. */
  function on(type, selector, handle) {
    document.addEventListener(type, function (event) {
      var target = event.target.closest && event.target.closest(selector);
      if (target) handle(target, event);
    });
  }

  function toast(message) {
    var element = document.getElementById("toast");
    element.textContent = message;
    element.className = "shown";
    clearTimeout(toastTimer);
    toastTimer = setTimeout(function () { element.className = ""; }, TOAST_MS);
  }

  /* The answer as an object if it is JSON, and otherwise as text. */
  function bodyOf(xhr) {
    return /json/.test(xhr.getResponseHeader("Content-Type")) ? JSON.parse(xhr.responseText) : xhr.responseText;
  }

  function problemOf(xhr) {
    return xhr.status ? bodyOf(xhr).error || "The referee refused that." : "The referee is not answering.";
  }

  /* done(answer) on success. Otherwise failed(message, status), which by default shows a toast. */
  function send(method, url, body, done, failed) {
    var xhr = new XMLHttpRequest();
    xhr.open(method, url);
    xhr.onloadend = function () {
      if (method === "POST") pollNow();
      if (xhr.status < 200 || xhr.status >= 300) (failed || toast)(problemOf(xhr), xhr.status);
      else if (done) done(bodyOf(xhr));
    };
    if (body) xhr.setRequestHeader("Content-Type", "application/json");
    xhr.send(body ? JSON.stringify(body) : null);
  }

  function get(url, done, failed) { send("GET", url, null, done, failed); }

  function post(url, body, done, failed) {
    if (lastTap.what && lastTap.what.indexOf(url) !== 0) lastTap = {};
    lastPostingClick = lastClick;
    send("POST", url, body || {}, done, failed);
  }

  /* Calls changed(answer) whenever the answer differs, and returns a function that stops it.
     With options.picture the answer is a Blob, or null while there is none. It rests while options.paused() is true. */
  function poll(url, changed, everyMs, options) {
    var etag, last, timer, busy, stopped;
    options = options || {};

    function ask() {
      if (busy || stopped) return;
      clearTimeout(timer);
      if (options.paused && options.paused()) {
        timer = setTimeout(ask, everyMs || POLL_MS);
        return;
      }
      busy = true;
      var xhr = new XMLHttpRequest();
      xhr.open("GET", url);
      xhr.timeout = POLL_TIMEOUT_MS;
      if (options.picture) xhr.responseType = "blob";
      if (etag) xhr.setRequestHeader("If-None-Match", etag);
      xhr.onloadend = function () {
        busy = false;
        if (stopped) return;
        timer = setTimeout(ask, xhr.status && xhr.status < 400 ? everyMs || POLL_MS : RETRY_MS);
        document.body.classList.toggle("disconnected", xhr.status === 0);
        if (options.picture) return changed(xhr.status === 200 ? xhr.response : null);
        if (xhr.status >= 400) toast(problemOf(xhr));
        if (xhr.status !== 200) return;
        etag = xhr.getResponseHeader("ETag");
        if (xhr.responseText === last) return;
        last = xhr.responseText;
        changed(bodyOf(xhr));
      };
      xhr.send();
    }

    pollers.push(ask);
    ask();
    return function () {
      stopped = true;
      pollers.splice(pollers.indexOf(ask), 1);
    };
  }

  function pollNow() {
    pollers.forEach(function (ask) { ask(); });
  }

  /* Keeps `root` filled with the HTML at `url`, whose top-level elements each have a data-part name.
     Only parts that differ are replaced, so that the rest keep their focus, their input and their animations. */
  function live(url, root, changed, everyMs) {
    var drawn = {};
    all("[data-part]", root).forEach(function (part) { drawn[part.getAttribute("data-part")] = part.outerHTML; });
    return poll(url, function (html) {
      var fresh = document.createElement("template"); // which loads no picture of a part that is then not used
      var before = latestDecision();
      fresh.innerHTML = html;
      all("[data-part]", fresh.content).forEach(function (part) {
        var name = part.getAttribute("data-part");
        var old = root.querySelector("[data-part=" + name + "]");
        if (drawn[name] === part.outerHTML) return;
        drawn[name] = part.outerHTML;
        if (old) old.parentNode.replaceChild(part, old);
        else root.appendChild(part);
      });
      var now = latestDecision();
      if (now.said && now.game === before.game && (now.said !== before.said || now.revision !== before.revision)) toast(now.said);
      if (changed) changed();
    }, everyMs);
  }

  /* The game and the revision that this screen shows, and what its latest correction did, if the page carries them. */
  function latestDecision() {
    var stamp = document.querySelector("[data-revision]");
    return stamp ? { game: stamp.dataset.game, revision: stamp.dataset.revision, said: stamp.dataset.said } : {};
  }

  /* Adds to a body what this screen shows, so that the referee can refuse a tap that comes too late. */
  function stamped(body) {
    var shown = latestDecision();
    if (shown.game) {
      body.game = Number(shown.game);
      body.revision = Number(shown.revision);
      body.screen = SCREEN;
    }
    return body;
  }

  /* The page can redraw between the halves of a double tap, so the second would carry a fresh revision. */
  function isDoubleTap(what) {
    var repeated = what === lastTap.what && Date.now() - lastTap.at < DOUBLE_TAP_MS;
    if (!repeated) lastTap = { what: what, at: Date.now() };
    return repeated;
  }

  /* A redraw can also move another button under the finger. */
  function isOnTheSameSpot() {
    var first = lastPostingClick;
    return Boolean(first && lastClick) && lastClick.at - first.at < DOUBLE_TAP_MS &&
      Math.abs(lastClick.x - first.x) < SAME_SPOT_PX && Math.abs(lastClick.y - first.y) < SAME_SPOT_PX;
  }

  document.addEventListener("click", function (event) {
    lastClick = event.detail ? { x: event.clientX, y: event.clientY, at: Date.now() } : null; // a key gives no detail
  }, true);

  /* <button data-post="/api/x" data-body='{"a": 1}' data-confirm="Sure?"> needs no script of its own. */
  on("click", "[data-post]", function (button, event) {
    var url = button.getAttribute("data-post");
    var body = button.getAttribute("data-body") || "{}";
    var question = button.getAttribute("data-confirm");
    if (event.detail > 1 || isOnTheSameSpot() || isDoubleTap(url + (button.getAttribute("data-key") || body))) return;
    if (!question || window.confirm(question)) post(url, stamped(JSON.parse(body)));
  });

  /* <button data-key="u"> is pressed by that key. Of two, the later is the one that lies on top. */
  document.addEventListener("keydown", function (event) {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("textarea, select, input:not([type=radio])")) return;
    // An AZERTY keyboard's number row gives digits only with Shift, so go by its place.
    var key = /^Digit/.test(event.code) ? event.code.slice(-1) : (event.key || "").toLowerCase();
    var button = all("[data-key]").filter(function (each) { return each.getAttribute("data-key") === key; }).pop();
    if (!button) return;
    event.preventDefault();
    button.click();
  });

  document.addEventListener("visibilitychange", pollNow); // a phone that slept catches up at once

  /* <img data-optional> leaves no hole if there turns out to be no such picture. */
  document.addEventListener("error", function (event) {
    if (event.target.hasAttribute && event.target.hasAttribute("data-optional")) event.target.hidden = true;
  }, true);

  // A page is hidden until all its scripts have run, modules included, so that nothing can be pressed in vain.
  document.documentElement.classList.add("loading");
  document.addEventListener("DOMContentLoaded", function () { document.documentElement.classList.remove("loading"); });

  return { all: all, on: on, toast: toast, get: get, post: post, poll: poll, live: live, stamped: stamped };
})();
