/* The TV's page. The server draws it; this swaps in what has changed, fits it to the screen and plays the sounds. */
(function () {
  "use strict";

  var SHRINK = 0.95;
  var SMALLEST = 0.3;
  var PAIRING_POLL_MS = 2000;
  var KEYS_MS = 5000;
  var main = document.querySelector("main");
  var pairing = document.getElementById("pairing");
  var lastSound = soundNow();
  var lastSpeech = speechNow();
  var keysTimer, stopPairing;

  function part(name) {
    return main.querySelector("[data-part=" + name + "]");
  }

  /* A TV cannot scroll, so a box marked data-fit shrinks its contents, which are sized in em, until they fit. */
  function fit() {
    api.all("[data-fit]").forEach(function (box) {
      var contents = box.firstElementChild;
      for (var scale = 1; scale > SMALLEST; scale *= SHRINK) {
        contents.style.fontSize = scale + "em";
        if (contents.offsetHeight <= box.clientHeight + 1 && contents.offsetWidth <= box.clientWidth + 1) break;
      }
    });
  }

  function soundNow() {
    return part("sound").getAttribute("data-sound") + " " + part("sound").getAttribute("data-about");
  }

  function sound() {
    var muted = part("sound").hasAttribute("data-muted");
    document.body.classList.toggle("silenced", !muted && sounds.blocked());
    if (soundNow() !== lastSound && !muted) sounds.play(part("sound").getAttribute("data-sound"));
    lastSound = soundNow();
  }

  function speechNow() {
    return { text: part("sound").getAttribute("data-speech"), revision: part("stamp").getAttribute("data-revision") };
  }

  /* Only a new decision is spoken, and not one that a reload or a new name brings up again. */
  function speak() {
    var now = speechNow();
    if (!now.text || part("sound").hasAttribute("data-muted") || replay.isOn()) speech.stop();
    else if (now.text !== lastSpeech.text && now.revision !== lastSpeech.revision) {
      speech.say(now.text, Number(part("sound").getAttribute("data-speech-s")));
    }
    lastSpeech = now;
  }

  /* The row of keys is for whoever sits at the computer, and is not shown to a room that is only watching. */
  function showKeys() {
    document.body.classList.add("handled");
    clearTimeout(keysTimer);
    keysTimer = setTimeout(function () { document.body.classList.remove("handled"); }, KEYS_MS);
  }

  function showPairing(shown) {
    if (stopPairing) stopPairing();
    pairing.hidden = !shown;
    stopPairing = shown && api.live("/pairing", pairing, null, PAIRING_POLL_MS);
  }

  function changed() {
    if (soundNow() !== lastSound) showPairing(false); // the game has moved on, and needs the screen
    fit();
    sound();
    speak();
    replay.changed();
  }

  api.on("click", "#show-pairing", function () { showPairing(pairing.hidden); });
  pairing.addEventListener("click", function (event) { if (event.target.matches("#pairing, #pairing > p")) showPairing(false); });
  document.addEventListener("keydown", function (event) { if (event.key === "Escape") showPairing(false); });
  ["keydown", "mousemove", "touchstart"].forEach(function (type) { document.addEventListener(type, showKeys); });
  ["load", "error"].forEach(function (type) { main.addEventListener(type, fit, true); }); // a picture has come, or will not
  window.addEventListener("resize", fit);
  if (document.fonts) document.fonts.addEventListener("loadingdone", fit);
  sounds.onUnblocked(sound);

  api.live("/tv/parts", main, changed);
  changed();
})();
