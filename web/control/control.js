/* The phone's page. Most of its buttons need no script: see data-post in api.js. */
(function () {
  "use strict";

  var SEAT_KEY = "lights-on-seat";
  var POLL_MS = 300; // half as often as the TV, since there are more phones and each polls at once after its own tap
  var PAIRING_POLL_MS = 2000;
  var seat = "";
  var stopPairing;
  var filledIn = {};

  try {
    seat = localStorage.getItem(SEAT_KEY) || "";
  } catch (blocked) { /* the seat is then forgotten with the page */ }

  function showSeat() {
    var chooser = document.getElementById("caller");
    if (chooser.value !== seat) chooser.value = seat;
    api.all(".call").forEach(function (button) {
      var body = JSON.parse(button.getAttribute("data-body"));
      body.caller = seat || null;
      button.setAttribute("data-body", JSON.stringify(body));
    });
  }

  /* A new call fills in what nobody has chosen yet, and opens the form if no camera will read the hand.
     A corrected word replaces the chosen one, and what was entered for a call that came to nothing is cleared. */
  function fillInCall() {
    var form = document.getElementById("hand");
    var standing = document.querySelector("[data-part=standing-call]");
    if (!form || (form === filledIn.form && standing === filledIn.standing)) return;
    var before = form === filledIn.form ? filledIn.standing.dataset : {};
    filledIn = { form: form, standing: standing };
    if (before.word && (!standing.dataset.word || before.lapsed !== standing.dataset.lapsed)) {
      form.reset();
      forgetChoices(form, "input");
      handForm.complain(form, "");
    } else if (before.word && before.word !== standing.dataset.word) {
      forgetChoices(form, "[name=call]");
    }
    suggest(form, "call", standing.dataset.call);
    suggest(form, "shown_by", standing.dataset.shower);
    if (standing.hasAttribute("data-needs-a-hand")) form.parentNode.open = true;
  }

  function forgetChoices(form, selector) {
    api.all(selector, form).forEach(function (input) { input.removeAttribute("data-chosen"); });
  }

  function suggest(form, name, value) {
    var inputs = api.all("[name=" + name + "]", form);
    if (inputs.some(function (input) { return input.hasAttribute("data-chosen"); })) return;
    inputs.forEach(function (input) { input.checked = input.value === value; });
  }

  function redrawn() {
    showSeat();
    fillInCall();
    document.body.classList.toggle("sees", document.querySelector("[data-part=standing-call]").hasAttribute("data-sees"));
  }

  /* While a camera reads the hands, the form for entering one is among the fixes too. */
  function showFixes(shown) {
    document.getElementById("fixes").hidden = !shown;
    document.getElementById("fix-it").setAttribute("aria-expanded", shown);
    document.body.classList.toggle("fixing", shown);
  }

  api.on("click", "#fix-it", function () { showFixes(document.getElementById("fixes").hidden); });
  api.on("click", ".corrections button", function () { showFixes(false); });

  api.on("click", "#hand input", function (input) { input.setAttribute("data-chosen", ""); });

  api.on("change", "#caller", function (chooser) {
    seat = chooser.value;
    showSeat();
    chooser.blur(); // or it would swallow the keys for the calls
    try {
      localStorage.setItem(SEAT_KEY, seat);
    } catch (blocked) { /* as above */ }
  });

  api.on("submit", "#hand", function (form, event) {
    event.preventDefault();
    var hand = handForm.read(form);
    if (!hand) return;
    hand.round = Number(form.querySelector("[name=round]:checked").value);
    api.post("/api/hand", api.stamped(hand), function () { window.scrollTo(0, 0); }, function (problem) {
      handForm.complain(form, problem);
    });
  });

  document.getElementById("phones").addEventListener("toggle", function () {
    if (stopPairing) stopPairing();
    stopPairing = this.open && api.live("/pairing", document.getElementById("pairing"), null, PAIRING_POLL_MS);
  });

  api.live("/control/parts", document.querySelector("main"), redrawn, POLL_MS);
  redrawn();
})();
