"""What people can do to a game. Each function returns the events to add to its log, or says why it cannot."""

from __future__ import annotations

from referee.errors import RefereeError
from referee.game import events as ev
from referee.game import undoing
from referee.game.calls import SAME_CALL_S
from referee.game.decks import DeckSpec
from referee.game.events import Finding, NoScore, Reading
from referee.game.round import CHANGES_THE_RESULT, Round
from referee.game.rules import (
    AWARDS_TO_END,
    HAND_SIZE,
    NEVER_IN_A_HAND,
    Award,
    Call,
    Hand,
    HouseRules,
    Verdict,
    is_set,
    may_call_on,
)
from referee.game.seats import Seat, Team
from referee.game.state import Game

DISPUTE_LOOKS_BACK_S = 20.0  # long enough to notice a wrong score and reach a button
SAME_DISPUTE_S = 3.0  # several people reach for the button at once
_GAME_OVER = "This game is over. Start a new one."
_ABOUT_THE_WORD = (ev.Reason.NO_CALL, ev.Reason.UNCLEAR_CALL, ev.Reason.TIE)

undo, redo = undoing.undo, undoing.redo


def agree(game: Game, t: float, names: ev.Names, house: HouseRules, deck: DeckSpec | None = None) -> list[ev.Event]:
    """Set the names, the house rules and, if given, the deck. Ruled rounds and a finished game stay as they are."""
    agreed = (names, house, deck or game.deck)
    return [] if game.score.winner or (game.names, game.house, game.deck) == agreed else [ev.Agreed(t, *agreed)]


def read_hand(call: Call, shown_by: Seat, hand: Hand, house: HouseRules) -> Reading:
    """The reading for four cards that a person has entered."""
    if len(hand) != HAND_SIZE or NEVER_IN_A_HAND.intersection(hand) or (has_set := is_set(hand, house)) is None:
        raise RefereeError("A hand is four face-up bulbs. Choose all four.")
    return Reading(call, shown_by, has_set, tuple(hand))


def deal(game: Game, t: float, cards: ev.Cards = ()) -> list[ev.Event]:
    """Start the next round."""
    return [_next_deal(game, t, cards)]


def call(game: Game, t: float, word: Call, caller: Seat | None = None, *, watched: bool = False) -> list[ev.Event]:
    """A pressed call. It answers an open "on or off?", and otherwise belongs to the open round.

    With no open round it starts one, unless the table is `watched`: then it is for the camera to say that one began.
    """
    if watched and game.round and not game.open_round:
        raise RefereeError("This round is over. If I missed the deal, show the hand or enter it under Control.")
    opening, number = _opened(game, t)
    pressed = ev.Called(t, number, word, caller)
    if game.open_round is None:
        return [*opening, pressed]
    if (question := game.open_round.question) and (answered := _answered_by(game, pressed, question)):
        return answered
    repeated = any(
        old.pressed and old.call is word and t - old.t < SAME_CALL_S and caller in (None, old.caller)
        for old in game.open_round.reports
    )
    return [] if repeated else [pressed]


def hear(
    game: Game, onset: float, word: Call, sure: bool = True, *, p_on: float | None = None, p_call: float | None = None
) -> list[ev.Event]:
    """A call from the microphone or a calls file. It counts only if it was made during the open round."""
    round_ = game.open_round
    if round_ is None or onset < round_.began:
        return []
    return [ev.Called(onset, round_.number, word, sure=sure, heard=True, p_on=p_on, p_call=p_call)]


def correct_call(game: Game, t: float, word: Call) -> list[ev.Event]:
    return [ev.Flipped(t, _called(game).number, word)]


def dismiss_call(game: Game, t: float) -> list[ev.Event]:
    round_ = _called(game)
    return [ev.Lapsed(t, round_.number, until=round_.calls[-1].t, dismissed=True)]


def new_lights(game: Game, t: float) -> list[ev.Event]:
    """Count a new row that no camera saw."""
    opening, number = _opened(game, t)
    return [*opening, ev.NewLights(t, number, by_person=True)]


def rounds_wanting_a_hand(game: Game) -> list[int]:
    """The rounds that an entered hand could settle, the likeliest first. One of them may not have been dealt yet."""
    undone = [question.round for question in game.questions if question.reason is ev.Reason.UNDONE]
    asked = [question.round for question in reversed(game.questions)]
    round_ = game.open_round
    current = [] if game.settled else [round_.number if round_ else len(game.rounds) + 1]
    called = current if round_ and round_.calls else []
    expected = current if round_ or not game.score.winner else []
    return list(dict.fromkeys([*called, *undone, *expected, *asked, *current]))


def rule_by_hand(game: Game, t: float, reading: Reading, round_number: int | None = None) -> list[ev.Event]:
    """Settle a round: by default one with a call, or else one that was undone, the open one, or a new one."""
    wanting = rounds_wanting_a_hand(game)
    if not wanting:
        raise RefereeError(_GAME_OVER)
    number = wanting[0] if round_number is None else round_number
    if number not in wanting:
        raise RefereeError(f"Round {number} is not waiting for a hand.")
    ruling = ev.Ruling(t, number, reading, by_person=True)
    if number > len(game.rounds):
        return [_next_deal(game, t, implied=True), ruling]
    round_ = _round(game, number)
    _check_caller(round_, reading, game.names)
    return [ruling] if round_.in_play else _counted_once(game, ruling)


def can_void(game: Game) -> bool:
    return (game.playing_on or not game.score.winner) and not (game.round and isinstance(game.round.outcome, NoScore))


def void(game: Game, t: float, round_number: int | None = None) -> list[ev.Event]:
    """Give up the latest round, with its ruling if it has one, or else the next round, whose deal nobody saw."""
    round_ = game.round
    if round_ is None or (round_number == round_.number + 1 and not game.open_round):
        return [_next_deal(game, t, implied=True), ev.Unscored(t, len(game.rounds) + 1, NoScore.VOID)]
    if round_number not in (None, round_.number):
        raise RefereeError(f"Round {round_number} is not the latest. Change an earlier round in Review.")
    if not can_void(game):
        raise RefereeError(_GAME_OVER if game.score.winner else f"Round {round_.number} has no score already.")
    voided = ev.Unscored(t, round_.number, NoScore.VOID)
    return [voided] if round_.in_play else _counted_once(game, voided)


def answer(game: Game, t: float, round_number: int, choice: int) -> list[ev.Event]:
    """Answer a round's open question with the answer at index `choice`."""
    question = _round(game, round_number).question
    if question is None:
        raise RefereeError("That question has been answered already.")
    if not 0 <= choice < len(question.answers):
        raise RefereeError("That is not one of the question's answers.")
    chosen = question.answers[choice]
    if isinstance(chosen, Reading):
        return _counted_once(game, ev.Ruling(t, round_number, chosen, by_person=True, hand=question.hand))
    too_late_to_play_on = chosen is NoScore.PLAY_ON and round_number < len(game.rounds)
    return _counted_once(game, ev.Unscored(t, round_number, NoScore.VOID if too_late_to_play_on else chosen))


def round_to_dispute(game: Game, t: float) -> int | None:
    """The latest round or, just after its deal and before any call, the one before it."""
    round_ = game.round
    if round_ is None:
        return None
    just_dealt = round_.in_play and not round_.calls and t - round_.began < DISPUTE_LOOKS_BACK_S
    not_played = round_.in_play and game.settled
    return max(round_.number - 1, 1) if just_dealt or not_played else round_.number


def dispute(game: Game, t: float, round_number: int | None = None) -> list[ev.Event]:
    """Ask for a review of a round. Each dispute is logged, since each keeps the moments before it."""
    number = round_to_dispute(game, t) if round_number is None else round_number
    if number is None:
        raise RefereeError("No round has been played yet, so there is nothing to dispute.")
    repeated = _round(game, number).disputed and any(
        isinstance(old, ev.Disputed) and old.round == number and abs(t - old.t) < SAME_DISPUTE_S
        for _, old in game.newest_first()
    )
    return [] if repeated else [ev.Disputed(t, number)]


def findings_allowed(round_: Round) -> list[Finding]:
    """How a review of `round_` can end. Where no first ruling stands, upholding could only close a dispute."""
    ruling_stands = round_.outcome is not None and round_.finding not in CHANGES_THE_RESULT
    allowed = {
        Finding.UPHELD: ruling_stands or (round_.disputed and not round_.question),
        Finding.OVERTURNED: True,
        Finding.REPLAY: round_.outcome is not NoScore.REPLAY or round_.disputed,
        Finding.INCONCLUSIVE: ruling_stands or round_.disputed,
    }
    return [finding for finding in Finding if allowed[finding]]


def review(game: Game, t: float, round_number: int, finding: Finding, reading: Reading | None = None) -> list[ev.Event]:
    if (finding is Finding.OVERTURNED) != (reading is not None):
        raise RefereeError("To overturn a ruling, and only then, give the right call, seat and hand.")
    round_ = _round(game, round_number)
    if finding not in findings_allowed(round_):
        if round_.outcome is None:
            raise RefereeError(f"Round {round_number} has no ruling yet. Answer its question, or give the hand.")
        raise RefereeError(f"Round {round_number} has been decided again already. To change that, overturn it.")
    return _counted_once(game, ev.Reviewed(t, round_number, finding, reading))


def correct_score(game: Game, t: float, team: Team, award: Award, count: int) -> list[ev.Event]:
    """Set how many of `award` a team has."""
    if not 0 <= count <= AWARDS_TO_END:
        raise RefereeError(f"A team can have 0 to {AWARDS_TO_END} of each.")
    card = Verdict(award, team)
    change = count - game.score.counts.get(card, 0)
    return [ev.ScoreCorrected(t, team, award, change - game.score.surplus.get(card, 0))] if change else []


def correct_dealer(game: Game, t: float, dealer: Seat) -> list[ev.Event]:
    return [] if dealer is game.dealer else [ev.DealerCorrected(t, dealer)]


def reveal_signals(game: Game, t: float) -> list[ev.Event]:
    if not game.settled:
        raise RefereeError("Signals stay secret until the game is over.")
    return [] if game.signals_revealed else [ev.SignalsRevealed(t)]


def hide_signals(game: Game, t: float) -> list[ev.Event]:
    return [ev.SignalsHidden(t)] if game.signals_revealed else []


def _round(game: Game, number: int) -> Round:
    if not 1 <= number <= len(game.rounds):
        raise RefereeError(f"This game has no round {number}.")
    return game.rounds[number - 1]


def _called(game: Game) -> Round:
    if not (game.open_round and game.open_round.calls):
        raise RefereeError("No call is waiting for a hand.")
    return game.open_round


def _next_deal(game: Game, t: float, cards: ev.Cards = (), implied: bool = False) -> ev.Dealt:
    if game.settled:
        raise RefereeError(_GAME_OVER)
    return ev.Dealt(t, len(game.rounds) + 1, game.next_dealer, cards, implied, game.win_in_doubt)


def _opened(game: Game, t: float) -> tuple[list[ev.Event], int]:
    """The number of the open round, after any events that are needed to start one."""
    if game.open_round:
        return [], game.open_round.number
    return [_next_deal(game, t, implied=True)], len(game.rounds) + 1


def _check_caller(round_: Round, reading: Reading, names: ev.Names) -> None:
    """Refuse a hand that the known caller cannot have called on, unless the referee has asked about just that."""
    callers = [call.caller for call in round_.calls if call.caller and call.call is reading.call]
    asked = round_.question is not None and round_.question.reason is ev.Reason.WRONG_PLAYER
    if asked or not callers or any(may_call_on(caller, reading.call, reading.shown_by) for caller in callers):
        return
    hands = " or ".join(f"{names.player(seat)}'s" for seat in Seat if may_call_on(callers[0], reading.call, seat))
    raise RefereeError(
        f"{names.player(callers[0])} called “{reading.call}”, so the hand that counts is {hands}. "
        "If someone else called, take that call back first."
    )


def _counted_once(game: Game, decision: ev.RoundEvent) -> list[ev.Event]:
    """`decision` on an earlier result, and what stops it from repeating a correction or taking a count past three."""
    old, new = (each.rounds[decision.round - 1] for each in (game, game.after([decision])))
    taken, given = (round_.reading.verdict if round_.reading else None for round_ in (old, new))
    events: list[ev.Event] = [decision]
    for card, sign in ((given, 1), (taken, -1)) if given != taken else ():
        same = [made for made in game.corrections_since(old) if made.card == card and made.change * sign > 0]
        events += [ev.Absorbed(decision.t, made.position) for made in same[:1]]
    if given and game.after(events).score.counts.get(given, 0) > AWARDS_TO_END:
        events.append(ev.CountsCapped(decision.t))
    return events


def _answered_by(game: Game, pressed: ev.Called, question: ev.Question) -> list[ev.Event]:
    """What a pressed word makes of a question about the word: a ruling, or a smaller question. Otherwise nothing."""
    left = [
        reading
        for reading in question.readings
        if reading.call is pressed.call
        and (pressed.caller is None or may_call_on(pressed.caller, reading.call, reading.shown_by))
    ]
    if question.reason not in _ABOUT_THE_WORD or not left:
        return []
    if len({reading.verdict for reading in left}) == 1:
        return _counted_once(game, ev.Ruling(pressed.t, question.round, left[0], by_person=True, hand=question.hand))
    reason = ev.Reason.WHOSE_HAND if len({reading.shown_by for reading in left}) > 1 else ev.Reason.UNCLEAR_HAND
    return [pressed, ev.Question(pressed.t, question.round, reason, (*left, NoScore.REPLAY), hand=question.hand)]
