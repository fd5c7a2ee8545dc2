"""Moving a game from one data folder into another, and rounds from one game into the next."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from referee.game import events as ev
from referee.game.next_game import hand_on
from referee.game.state import Game
from referee.store.folder import Store
from referee.store.games import Origin


def take_judged_game(source: Store, game_id: int, target: Store, video_name: str) -> int:
    """Move a game that was judged from one uploaded video into `target`, whole or not at all. Returns its id there."""
    clips = [target.clips.take(source.clips, clip) for clip in source.clips.of_game(game_id).values()]

    def copied(event: ev.Event, new_id: int) -> ev.Event:
        if isinstance(event, ev.Gesture) and event.thumbnail is not None:
            jpeg = source.games.thumbnail(game_id, event.thumbnail)
            return replace(event, thumbnail=target.games.keep_thumbnail(new_id, jpeg) if jpeg else None)
        return event

    def enter() -> int:
        recording, new_id = target.games.begin_recording(video_name), target.games.begin(Origin.JUDGE)
        log = [copied(event, new_id) for event in source.games.load(game_id).log]
        target.games.append(new_id, recording, Game(), log)
        for clip in clips:
            target.clips.enter(new_id, clip.model_copy(update={"recording": recording, "uploaded": True}))
        return new_id

    try:
        new_id = target.together(enter)
    except BaseException:
        for clip in clips:
            target.clips.erase(clip)
        raise
    for clip in clips:
        target.clips.keep(clip)
    return new_id


def hand_on_rounds(store: Store, game_id: int, origin: Origin, recording: int, t: float) -> int:
    """Begin a game with the spare rounds of a won game, and with their clips and thumbnails. Returns its id."""
    games, entries = store.games, store.games.entries(game_id)
    won = Game(event for _, event in entries)
    winners = won.names.team(won.score.winner) if won.score.winner else ""

    def move() -> int:
        new_id = games.begin(origin)
        handed_on, copies = hand_on(won, t, new_id)
        games.append(game_id, recording, won, [handed_on])
        log = [(entries[at][0], event) for at, event in copies.items()]
        log = [(log[0][0], ev.Agreed(0, won.names, won.house, won.deck)), *log, (recording, ev.TookOver(t, winners))]
        new = Game()
        for clock, run in groupby(log, key=itemgetter(0)):
            new = games.append(new_id, clock, new, [event for _, event in run])
        for event in copies.values():
            if isinstance(event, ev.Gesture) and event.thumbnail is not None:
                games.move_thumbnail(event.thumbnail, new_id)
        for clip_id, clip in store.clips.of_game(game_id).items():
            if (number := clip.round - len(won.counted_rounds)) > 0:
                store.clips.move(clip_id, new_id, clip.model_copy(update={"round": number}))
        return new_id

    return store.together(move)
