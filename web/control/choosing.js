/* Works the forms that extend choosing.html, and then goes back to the page that follows the game. */
(function () {
  "use strict";

  var POLL_MS = 300;
  var choose = document.getElementById("choose");
  // The laptop's window that shows the scoreboard goes back to it.
  var home = document.referrer === location.origin + "/" ? "/" : "/control";

  function typed(form, attribute) {
    var names = {};
    api.all("[" + attribute + "]", form).forEach(function (input) {
      if (input.value.trim()) names[input.getAttribute(attribute)] = input.value;
    });
    return names;
  }

  api.on("submit", "#choose", function (form, event) {
    var body = api.stamped({ leave: Boolean(form.querySelector("[data-leave]")) });
    event.preventDefault();
    if (form.elements.chosen) body.chosen = Number(form.elements.chosen.value);
    else body.names = { players: typed(form, "data-player"), teams: typed(form, "data-team") };
    api.post(form.dataset.url, body, function () { location.assign(home); });
  });

  api.live(choose.dataset.leavingUrl, choose, null, POLL_MS);

  api.on("click", "#back", function (link, event) {
    if (!document.referrer) return;
    event.preventDefault();
    history.back();
  });
})();
