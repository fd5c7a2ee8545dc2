"""Games with clips, for the tests of review. Every frame of a clip says when it was taken."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from referee.game import Call, Reading, Seat
from referee.game import events as ev
from referee.judge.explanation import Explanation
from referee.judge.observations import Layout, Observation, SeenCard, State
from referee.store.clips import Clip, ClipHand
from referee.store.observations import Moment, write_observations
from referee.table.geometry import Table
from tests.media.films import SIZE_WH, film

YELLOWS = Reading(Call.ON, Seat.NORTH, True, ("yellow",) * 4)
WHY = "Four cards came down together, just after the call."
START_S, HAND_FROM_S, HAND_CLEAR_S = 100, 102, 102.3
TIME_BARS = ((0, 0.5), (1, 0.5), (1, 1), (0, 1))
BLUE_PATCH = ((0.7, 0.05), (0.95, 0.05), (0.95, 0.45), (0.7, 0.45))
"""The centre and the hand. The red and green patches beside the blue one stand for what must stay hidden."""
HAND_AREA = (0.7, 0.05, 0.95, 0.45)
UNEVEN_FRAMES_S = [0, 0.1, 0.2, 0.5, 0.7, *(n / 10 for n in range(10, 30))]


def add(runtime, *events):
    runtime.scorekeeper.act(lambda game, t: events)


def play_round(runtime, reading=YELLOWS):
    number = len(runtime.scorekeeper.game.rounds) + 1
    t = number * START_S
    add(
        runtime,
        ev.Dealt(t - 10, number, runtime.scorekeeper.game.next_dealer),
        ev.Swap(t + 0.5, number, Seat.WEST, "purple", "bubble", began=t),
        ev.Gesture(t + 1, number, Seat.NORTH, "touch_nose", end=t + 1.4, confidence=0.9),
        ev.Called(t + 1.5, number, reading.call, heard=True),
        ev.Ruling(t + 2.5, number, reading, why=WHY, hand=ev.HandSeen(HAND_AREA, t + 2, t + 2.3)),
    )


def win(runtime):
    while not runtime.scorekeeper.game.score.winner:
        play_round(runtime)


def card(number, at, kind, **fields):
    return SeenCard(number, State.RESTING, at, START_S, kind, **{"confidence": 1} | fields)


def moment(clip_s, roles, shown_by=None, **fields):
    """`roles` are by card. The whole picture is the table, and a card is a fifth of its height."""
    layout = Layout((80 / 9, 5), (0, 0.5, 1, 1), dict.fromkeys(Seat, (0.5, 0)))
    seen = Observation(START_S + clip_s, layout, tuple(roles), **fields)
    by_id = {each.id: role for each, role in roles.items()}
    return Moment(Explanation(seen, by_id, shown_by), Table.whole_picture(SIZE_WH))


@cache
def _film():
    with TemporaryDirectory() as folder:
        return film(Path(folder, "clip.mp4"), times=UNEVEN_FRAMES_S).read_bytes()


def keep_clip(runtime, number=1, moments=(), **changes):
    """Returns the address of its video."""
    path = runtime.store.clips.new_path()
    path.write_bytes(_film())
    clip = Clip(
        round=number,
        recording=runtime.clock.recording,
        file=path.name,
        start=START_S,
        end=START_S + 3,
        moment=101.5,
        size_wh=SIZE_WH,
        has_sound=True,
        waveform=[0, 0.5, 0, 0.5, 0, 0.5],
        centre=TIME_BARS,
        table=((0, 0), (1, 0), (1, 1), (0, 1)),
        hands=[ClipHand(quad=BLUE_PATCH, began=HAND_FROM_S, clear=HAND_CLEAR_S)],
    )
    game_id = runtime.scorekeeper.game_id
    if moments:
        write_observations(runtime.store.clips.observations_path(clip), moments)
    runtime.store.clips.add(game_id, clip.model_copy(update=changes))
    return f"/review/{game_id}/clips/{max(runtime.store.clips.of_game(game_id))}.mp4"
