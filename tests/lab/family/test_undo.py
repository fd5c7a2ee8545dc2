"""People mend the score while the judge goes on watching a simulated family."""

from referee.game import Game, actions
from referee.game.events import Reason
from referee.judge import Hearing, Judge
from referee.lab.family.rates import Rates
from referee.lab.family.recording import Recording
from tests.judge.table import MODEL


def test_the_camera_rules_the_next_round_while_an_undone_one_waits_for_its_hand():
    recording, judge, game = Recording(1, Rates(no_set=0, calls_given=1)), Judge(MODEL), Game()
    for step in recording:
        for call in step.calls:
            game = game.after(actions.hear(game, call.t, call.call, call.sure, p_on=call.p_on, p_call=call.p_call))
        judge.see(step.observation)
        game = game.after(judge.decide(game, Hearing(until=recording.microphone.heard_until)))
        judge.stored()
        if game.undone and game.round.reading:
            break
        if not game.undone and game.playing and any(round_.reading for round_ in game.rounds):
            game = game.after(actions.undo(game, step.observation.t))
    assert [question.reason for question in game.questions].count(Reason.UNDONE) == 1
    assert game.round.reading.verdict == recording.family.rounds[game.round.number - 1].reading.verdict
