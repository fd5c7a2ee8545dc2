"""Rulings, questions and corrections in sentences that a child can read."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from referee.game import events as ev
from referee.game.decks import BOX, DeckSpec
from referee.game.events import Finding, Names, NoScore, Outcome, Question, Reading, Reason
from referee.game.round import Round
from referee.game.rules import BUBBLE, HAND_SIZE, Award, Call, HouseRules, Verdict, is_set
from referee.game.state import Game

_NUMBERS = {1: "one", 2: "two", 3: "three", 4: "four"}

_QUESTIONS = {
    Reason.UNCLEAR_HAND: "I can't read {player}'s cards. Are they four of a kind?",
    Reason.NO_CALL: "{player} showed a hand, but I missed the call. On or off?",
    Reason.NO_HAND: "I can't see a hand. Who showed, and was it four of a kind?",
    Reason.UNCLEAR_CALL: "I'm not sure which call counts. On or off?",
    Reason.TIE: "Two calls at the same time! Which came first?",
    Reason.TWO_HANDS: "I see more than one hand. Whose counts?",
    Reason.WRONG_PLAYER: "That call was not about {player}'s hand. What counts?",
    Reason.LATE_SWAP: "{player} swapped after the call. Does the swap count?",
    Reason.WHOSE_HAND: "Whose cards are these?",
    Reason.UNDONE: "The result of round {round} was undone. Enter the right hand.",
}

_NO_SCORE = {
    NoScore.PLAY_ON: "Nobody called: play on",
    NoScore.REPLAY: "Play the round again",
    NoScore.VOID: "No score this round",
}

_CORRECTIONS = (ev.Unscored, ev.Reviewed, ev.Flipped, ev.Disputed, ev.ScoreCorrected, ev.DealerCorrected)

_GESTURES = {
    "touch_nose": "Touching the nose",
    "touch_mouth": "Touching the mouth or chin",
    "touch_ear": "Touching an ear",
    "touch_head": "Touching the head",
    "touch": "Touching the face or head",
    "lean": "Leaning sideways",
    "repeated_movement": "A move of their own",
}


def gesture_words(gesture: str) -> str:
    return _GESTURES.get(gesture, gesture.replace("_", " ").capitalize())


def call_words(call: Call) -> str:
    return f"Lights {call}!"


def award_words(verdict: Verdict, names: Names) -> str:
    return f"A {_card_words(verdict, names)}"


def win_words(game: Game) -> str | None:
    """Why the game was won, such as "Three plugs for Tinsel"."""
    card = game.score.deciding_card
    return f"Three {_card_words(card, game.names, plural=True)}" if card else None


def believed_cards(reading: Reading) -> ev.Cards:
    """A reading's cards, or none if the table's answer shows that the referee misread them."""
    if len(reading.cards) != HAND_SIZE:
        return reading.cards
    possible = {is_set(reading.cards, HouseRules(wild_bubbles=wild)) for wild in (False, True)}
    return reading.cards if possible & {reading.has_set, None} else ()


def reason_words(reading: Reading, names: Names, deck: DeckSpec = BOX) -> str:
    """Why a round ended as it did, such as "North had four red bulbs. Caught!"."""
    player, reading = names.player(reading.shown_by), replace(reading, cards=believed_cards(reading))
    if reading.has_set:
        cheer = "The signal worked!" if reading.call is Call.ON else "Caught!"
        return f"{player} had {_set_words(reading, deck)}. {cheer}"
    most = max(Counter(filter(None, reading.cards)).values(), default=0)
    if most > 1 and None not in reading.cards:
        return f"{player} had only {_NUMBERS[most]} of a kind, not four."
    return f"{player} did not have four of a kind."


def question_words(question: Question, names: Names) -> str:
    # Readings of the hand on the table come after any of hands that were not seen.
    player = names.player(question.readings[-1].shown_by) if question.readings else ""
    return _QUESTIONS[question.reason].format(player=player, round=question.round)


def asked_call(round_: Round) -> Call | None:
    """The call that every answer to a round's question takes for granted, if somebody surely made it."""
    question, made = round_.question, {call.call for call in round_.calls if call.sure}
    assumed = {r.call for r in question.readings} if question and question.reason is not Reason.UNDONE else set()
    return assumed.pop() if len(assumed) == 1 and assumed <= made else None


def asked_call_words(round_: Round) -> str | None:
    call = asked_call(round_)
    return f"The call was “{call_words(call)}”" if call else None


def answer_words(question: Question, answer: Outcome, names: Names, call_is_known: bool = True) -> str:
    """A short label that says only what sets `answer` apart from the question's other answers."""
    if isinstance(answer, NoScore):
        return _NO_SCORE[answer]
    if question.reason is Reason.UNDONE:
        return f"It was right: {_card_words(answer.verdict, names)}"
    readings = question.readings
    parts = []
    if len({other.call for other in readings}) > 1 or not call_is_known:
        parts.append(call_words(answer.call))
    if question.reason is Reason.WHOSE_HAND and len({other.has_set for other in readings}) == 1:
        return " ".join([*parts, f"{names.player(answer.shown_by)}'s"])
    if len({other.shown_by for other in readings}) > 1:
        parts.append(f"{names.player(answer.shown_by)}:")
    if question.reason is Reason.LATE_SWAP:
        parts.append("Count the swap" if answer.cards == readings[0].cards else "Judge the hand before it")
    elif len({other.has_set for other in readings}) > 1 or not parts or parts[-1].endswith(":"):
        parts.append("Four of a kind" if answer.has_set else "Not four of a kind")
    return " ".join(parts)


def undo_words(game: Game) -> str | None:
    """What an undo would take back, such as "plug for Tinsel"."""
    return None if game.last_decision is None else _step_words(game, game.last_decision)


def redo_words(game: Game) -> str | None:
    """What a redo would put back."""
    return None if game.last_undo is None else _step_words(game, game.last_undo)


def void_words(game: Game) -> str:
    """What a void would give up."""
    reading = game.round.reading if game.round else None
    number = f"round {max(len(game.rounds), 1)}"
    return f"{number}, with its {_card_words(reading.verdict, game.names)}" if reading else number


def latest_words(game: Game) -> str | None:
    """What the latest correction did, until the next ruling."""
    for at, event in game.newest_first():
        if isinstance(event, ev.Undone):
            redone = isinstance(game.log[event.position], ev.Undone)
            asks = f" Enter the right hand for round {event.question.round}." if event.question else ""
            return f"{'Redone' if redone else 'Undone'}: {_step_words(game, at)}.{asks}"
        absorbed = any(isinstance(following, ev.Absorbed) for following in game.log[at + 1 : at + 2])
        if absorbed:
            return f"Done: {_step_words(game, at)}. The score was corrected for that already, so it counts once."
        if isinstance(event, ev.Ruling):
            break
        if isinstance(event, _CORRECTIONS) or (isinstance(event, ev.Lapsed) and event.dismissed):
            return f"Done: {_step_words(game, at)}."
    return None


def correction_warning(game: Game, round_: Round) -> str | None:
    """To be read before `round_` is decided again."""
    made = [_change_words(each.card, each.change, game.names) for each in game.corrections_since(round_)]
    if not made:
        return None
    return (
        f"The score has been corrected by hand since this round: {', and '.join(made)}. "
        "If your decision does the same, it takes that correction's place and counts once."
    )


def leaving_words(game: Game) -> str | None:
    """The question to ask before a game leaves the TV, or None if nothing would be given up."""
    if game.settled or not game.begun:
        return None
    if game.disputed:
        why = f"Round {game.disputed[-1]} is still disputed."
    else:
        why = "An open question could still decide this game." if game.in_doubt else "This game is not finished."
    return f"{why} Leave it? You can carry it on later from Review."


def _step_words(game: Game, position: int) -> str:
    names = game.names
    match game.log[position]:
        case ev.Undone(position=taken_back):
            return _step_words(game, taken_back)
        case ev.Ruling(reading=reading):
            return _card_words(reading.verdict, names)
        case ev.Called(call=word):
            return f"the call “{call_words(word)}”"
        case ev.Flipped(call=word):
            return f"call changed to “{call_words(word)}”"
        case ev.Lapsed() | ev.Unscored(how=NoScore.PLAY_ON):
            return "“Nobody called”"
        case ev.Unscored(round=number, how=NoScore.VOID):
            return f"round {number} voided"
        case ev.Unscored(round=number) | ev.Reviewed(round=number, finding=Finding.REPLAY):
            return f"round {number} to be played again"
        case ev.Reviewed(round=number, reading=Reading() as reading):
            return f"round {number} overturned to a {_card_words(reading.verdict, names)}"
        case ev.Reviewed(round=number):
            return f"round {number} left as it stands"
        case ev.Disputed(round=number):
            return f"round {number} disputed"
        case ev.ScoreCorrected(team=team, award=award, change=change):
            return _change_words(Verdict(award, team), change, names)
        case ev.DealerCorrected(dealer=dealer):
            return f"dealer changed to {names.player(dealer)}"
        case other:
            return other.name.replace("_", " ")


def _card_words(card: Verdict, names: Names, plural: bool = False) -> str:
    return f"{'plug' if card.award is Award.PLUG else 'broken bulb'}{'s' if plural else ''} for {names.team(card.team)}"


def _change_words(card: Verdict, change: int, names: Names) -> str:
    count = _NUMBERS.get(abs(change), abs(change))
    return f"{count} {'more' if change > 0 else 'fewer'} {_card_words(card, names, plural=abs(change) > 1)}"


def _set_words(reading: Reading, deck: DeckSpec) -> str:
    kinds = set(reading.cards)
    if len(kinds) == 1 and (kind := reading.cards[0]):
        return f"four {deck.kind(kind).plural}"
    return "four of a kind, with wild bubbles" if BUBBLE in kinds and None not in kinds else "four of a kind"
