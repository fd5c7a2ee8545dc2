"""The end of a round: who shouts what, and who puts their cards out when."""

from __future__ import annotations

from referee.game.events import Reading
from referee.game.rules import Call
from referee.judge.ending.wording import LOOKING, SAY_IT_AGAIN
from referee.lab.family.dealing import Plan
from referee.lab.family.people import Activity, Family, Player
from referee.lab.family.playing import play, start_a_swap, take_what_is_needed
from referee.lab.family.showing import Showing

QUICKEST_ANSWER_S = 0.9  # half a second to hear the call, and the rest to move
LONGEST_WAIT_S = 16.0  # for the referee, after the hand has been shown


def play_a_round(family: Family, plan: Plan) -> Activity:
    rng, shower = family.rng, plan.shower
    mid_swap = bool(plan.needed) and family.does("mid_swap", marked=False)
    late_swap = bool(plan.needed) and not mid_swap and family.does("late_swap")
    yield from play(family, plan, left_to_take=mid_swap or late_swap)
    if mid_swap:
        family.round.habits.add("mid_swap")
        yield from take_what_is_needed(family, plan, give_back=False)
    yield rng.uniform(0, 1.5) if mid_swap else family.about(12 if family.does("lull") else 1.5, 0.7)
    while shower.busy:
        yield 0.2
    yield from _call_and_show(family, plan, late_swap)


def _call_and_show(family: Family, plan: Plan, late_swap: bool) -> Activity:
    rng, shower, round_ = family.rng, plan.shower, family.round
    word = rng.choice([Call.ON, Call.ON, Call.OFF])
    caller = family.players[shower.seat.partner if word is Call.ON else rng.choice(shower.seat.team.opponents.seats)]
    round_.stopped, round_.reading = family.t, Reading(word, shower.seat, shower.has_set, tuple(shower.hand))
    round_.shown_has_set = shower.has_set
    if shower.cards_open:
        shower.faces[0].handful.shown, round_.first_out = True, family.t
    showing, out = Showing(family, shower, shown=True), {shower}

    def put_out(player: Player, after_s: float, at_once: bool = False) -> None:
        if player not in out:
            out.add(player)
            family.start(Showing(family, player, shown=False).put_out(at_once), after_s)

    if shower.has_set and family.does("hand_before_call"):
        family.start(_shout(family, word), rng.uniform(0, 2.5))
        yield rng.uniform(0, 0.5)
    else:
        lead_s = 0.6  # so that the caller's cards can land a little before the shout
        family.start(_shout(family, word), lead_s)
        if not caller.busy and family.does("slap"):
            put_out(caller, lead_s + rng.triangular(-0.5, 0.9, 0.2), at_once=True)
        yield lead_s
        round_.stopped = family.t
        _stir(family, plan, caller)
        if late_swap:
            yield rng.uniform(0.05, 1.5)
            yield from take_what_is_needed(family, plan)
            round_.shown_has_set = shower.has_set
        yield (QUICKEST_ANSWER_S + family.about(family.answer_s - QUICKEST_ANSWER_S, 0.6)) * (0.4 if late_swap else 1)
        if family.does("argument"):
            yield rng.triangular(0.5, 8, 2)
        if family.does("dropped_early"):
            put_out(family.anyone(but=shower), 0)
            yield family.about(1.2, 0.45)
    yield from showing.put_out()
    round_.readable = family.t
    if family.does("others_throw_in"):
        for player in rng.sample(family.others(shower), rng.randint(1, 3)):
            put_out(player, family.about(1.6, 0.6))
    yield family.about(3.6, 0.35)
    if family.does("hint_followed", marked=False):
        yield from _help_the_referee(family, showing, word)


def _shout(family: Family, word: Call) -> Activity:
    family.shout(word, "ends the round", counts=True)
    if family.does("tie"):
        yield family.rng.uniform(0.02, 0.2)
        family.shout(word.flipped, "at the same moment")
    elif family.does("retort"):
        yield 0.3 + family.about(0.7, 0.6)
        family.shout(word.flipped, "too late")
    if family.does("repeated_call"):
        yield 0.5 + family.about(0.9, 0.7)
        family.shout(word, "again", counts=True)


def _stir(family: Family, plan: Plan, caller: Player) -> None:
    """What else goes on just after the call."""
    rng = family.rng
    if family.chance(0.5):
        pointing_at = caller.chair.edge + (plan.shower.chair.edge - caller.chair.edge) * rng.uniform(0.15, 0.5)
        family.table.reach(caller.seat, pointing_at + caller.chair.inward, family.about(1.5))
    if family.does("swaps_through_call"):
        for _ in range(rng.randint(1, 2)):
            start_a_swap(family, plan, after_s=rng.uniform(0, 1.8))
    if family.discards and family.does("discards_pushed"):
        family.start(_push_discards(family), rng.uniform(0.3, 3))


def _push_discards(family: Family) -> Activity:
    player, by = family.anyone(), family.near(0, 1.1)
    family.table.reach(player.seat, family.discards[0].at, 0.5)
    yield 0.4
    family.discards = [
        family.table.move(face, family.near(face.at + by, 0.25), player.seat) for face in family.discards
    ]
    family.tell("the discards are pushed aside", family.discards)


def _help_the_referee(family: Family, showing: Showing, word: Call) -> Activity:
    """Wait for the TV to give the result, and do what it asks, once."""
    done = {None, LOOKING}
    while not family.scored and family.t < family.round.readable + LONGEST_WAIT_S:
        if (hint := family.hint) not in done:
            done.add(hint)
            yield family.about(1.2)
            if family.scored:
                return
            if hint == SAY_IT_AGAIN:
                family.shout(word, "as the TV asks", counts=True)
            else:
                showing.lay_again()
            yield 3
        yield 0.5
