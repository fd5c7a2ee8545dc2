"""Seeded evenings of random play, corrections, reviews and restarts. The TV, Review and the rulebook must agree."""

import random
import re
from collections import Counter
from dataclasses import replace

import pytest

from referee.game import Award, Call, Reading, Seat, Team, actions
from referee.game import events as ev
from referee.pipeline.runtime import Runtime
from referee.store.games import Origin

MOVES = 120
# From the rulebook: by the call and whether the hand is a set, the card and whether the shown player's team gets it.
RULEBOOK = {
    ("on", True): ("plugs", True),
    ("on", False): ("broken", True),
    ("off", True): ("broken", True),
    ("off", False): ("broken", False),
}


class Evening:
    """The family presses through the routes, and the camera acts through the scorekeeper."""

    def __init__(self, app, seed):
        self.app, self.client, self.random = app, app.test_client(), random.Random(seed)

    @property
    def runtime(self):
        return self.app.extensions["referee"].runtime

    @property
    def game(self):
        return self.runtime.scorekeeper.game

    def tv(self, *fields):
        score = self.client.get("/api/score").json
        return [score[field] for field in fields or ("game", "teams", "winner", "dealer", "questions", "disputed")]

    def post(self, path, **body):
        """Whether it changed the game. A refusal must change nothing."""
        before = self.game
        status = self.client.post(path, json=body).status_code
        assert status == 200 or (status == 400 and self.game is before)
        return self.game is not before

    def any(self, options):
        return self.random.choice(list(options))

    def hand(self):
        return {"call": self.any(["on", "on", "off"]), "shown_by": self.any(Seat), "has_set": self.any([True, False])}

    def reading(self):
        return Reading(self.any(Call), self.any(Seat), self.any([True, False]))

    def camera(self):
        keeper, round_ = self.runtime.scorekeeper, self.game.playing
        if round_:
            answers = (self.reading(), self.reading(), ev.NoScore.REPLAY)
            seen = [ev.Ruling(0, round_.number, answers[0]), ev.Question(0, round_.number, ev.Reason.NO_HAND, answers)]
            keeper.act(lambda game, t: [self.any(seen)])
        elif not self.game.settled or self.runtime.game_night.dealt_again():
            keeper.act(actions.deal)

    def press(self):
        self.post(
            self.any(["/api/countdown", "/api/call", "/api/call/dismiss", "/api/new-lights"]), call=self.any(Call)
        )

    def decide(self):
        number = self.random.randint(1, len(self.game.rounds) or 1)
        review = f"/review/{self.runtime.scorekeeper.game_id}/{number}/end"
        count = {"team": self.any(Team), "award": self.any(Award), "count": self.any(range(4))}
        path, body = self.any(
            [
                *[("/api/hand", self.hand())] * 3,
                *[(review, {"finding": "overturned", "hand": self.hand()})] * 2,
                (review, {"finding": self.any(["upheld", "replay", "inconclusive"])}),
                ("/api/answer", {"round": number, "choice": self.any(range(3))}),
                ("/api/void", {}),
                ("/api/dispute", {"round": number}),
                ("/api/score/correct", count),
                ("/api/dealer", {"dealer": self.any(Seat)}),
            ]
        )
        fields = ("teams", "winner", "questions", "disputed")
        before, game_id = self.tv(*fields), self.tv("game")
        if self.post(path, **body) and self.tv("game") == game_id and self.random.random() < 0.3:
            after = self.tv()
            assert self.post("/api/undo")
            assert self.tv(*fields) == before
            assert self.post("/api/redo")
            assert self.tv() == after

    def take_back(self):
        self.post(self.any(["/api/undo", "/api/undo", "/api/redo"]))

    def restart(self):
        before = self.tv()
        parts = self.app.extensions["referee"]
        self.app.extensions["referee"] = replace(parts, runtime=Runtime(self.runtime.store, Origin.PLAY))
        assert self.tv() == before

    def change_games(self):
        self.post(self.any(["/api/new-game", "/api/carry-on"]), chosen=self.any(self.runtime.store.games.page(9)).id)

    def move(self):
        keeper = self.runtime.scorekeeper
        in_doubt = self.game.in_doubt and keeper.game_id
        moves = {
            self.decide: 10,
            self.camera: 6,
            self.press: 3,
            self.take_back: 4,
            self.restart: 1,
            self.change_games: 0.5,
        }
        self.random.choices(list(moves), moves.values())[0]()
        assert in_doubt in (False, self.runtime.scorekeeper.game_id) or keeper.load(in_doubt).settled

    def check_the_rulebook(self):
        game_id, teams, winner = self.tv("game", "teams", "winner")
        stored = self.runtime.store.games.load(game_id)
        assert (stored.rounds, stored.score) == (self.game.rounds, self.game.score)
        assert not any(round_.in_play for round_ in stored.rounds[:-1])
        assert all(0 <= count <= 3 for team in Team for count in teams[team].values())
        assert winner in ({t for t in Team if teams[t]["plugs"] == 3 or teams[t.opponents]["broken"] == 3} or {None})
        if not any(isinstance(event, ev.ScoreCorrected) for _, event in stored.newest_first()):
            cards = Counter()
            for reading in filter(None, (round_.reading for round_ in stored.counted_rounds)):
                card, own = RULEBOOK[reading.call, reading.has_set]
                cards[reading.shown_by.team if own else reading.shown_by.team.opponents, card] += 1
            assert teams == {team: {card: min(cards[team, card], 3) for card in ("plugs", "broken")} for team in Team}

    def check_review(self):
        if self.game.rounds:
            game_id, teams, winner = self.tv("game", "teams", "winner")
            page = self.client.get(f"/review/{game_id}/1/case").text
            shown = re.findall(r"</svg>\s*(\d+)</span>", page[page.index('class="standings"') :])
            assert shown == [str(teams[team][card]) for team in Team for card in ("plugs", "broken")]
            assert ('class="won"' in page) == bool(winner) == self.runtime.store.games.info(game_id).finished


@pytest.mark.parametrize("seed", range(4))
def test_the_tv_review_and_the_rulebook_always_agree(app, seed):
    evening = Evening(app, seed)
    for _ in range(MOVES):
        evening.move()
        evening.check_the_rulebook()
        evening.check_review()
