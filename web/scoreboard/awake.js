/* Keeps a screensaver off the scoreboard. ES5, like the rest of the TV's page. */
(function () {
  "use strict";

  var RETRY_MS = 5000; // the browser lets go of the lock whenever the page is hidden
  var ADVICE_MS = 20000;
  var advice = document.getElementById("may-sleep");
  var lock, hasAdvised;

  /* Browsers offer the lock only to a secure page, which a TV that reads the scoreboard over the network lacks. */
  function hold() {
    if (document.hidden || (lock && !lock.released)) return;
    if (!navigator.wakeLock) return advise();
    navigator.wakeLock.request("screen").then(function (granted) {
      lock = granted;
      advice.hidden = true;
    }, advise);
  }

  function advise() {
    if (hasAdvised) return;
    hasAdvised = true;
    advice.hidden = false;
    setTimeout(function () { advice.hidden = true; }, ADVICE_MS);
  }

  document.addEventListener("click", hold); // Safari grants the first lock only just after a tap
  setInterval(hold, RETRY_MS);
  hold();
})();
