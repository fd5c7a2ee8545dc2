"""One seeded game, as what the judge would be told, frame by frame."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from random import Random

from referee.game.events import Called
from referee.game.score import tally
from referee.judge.observations import Observation, SeenCard
from referee.lab.family.asides import fidget, lean
from referee.lab.family.calling import play_a_round
from referee.lab.family.camera import Camera
from referee.lab.family.dealing import gather, stack_the_pile
from referee.lab.family.microphone import Microphone
from referee.lab.family.optics import Optics
from referee.lab.family.people import Activity, Family
from referee.lab.family.rates import Rates
from referee.lab.family.table import Face

FRAME_S = 2 / 15
IDLE_FRAME_S = 0.5


@dataclass(frozen=True, slots=True)
class Step:
    observation: Observation
    calls: list[Called]
    """Heard or pressed since the step before."""
    restarted: bool
    """The card stage has started again, and remembers nothing."""


class Recording:
    """Set `family.hint` and `family.scored` between steps, and the players will see them on their TV."""

    def __init__(self, seed: int, rates: Rates, emphasis: float = 1) -> None:
        self._rng = Random(f"{seed} camera")
        self.family = family = Family(Random(f"{seed} people"), rates, emphasis)
        self.microphone = Microphone(family, Random(f"{seed} microphone"))
        self.faces: dict[SeenCard, Face] = {}
        """What each card that has been reported truly was."""
        self._optics = Optics.drawn(self._rng)
        self._frame_s = self._rng.uniform(0.25, 1) if family.does("overload") else FRAME_S
        self._camera = self._new_camera()
        self._outage: tuple[float, str] = (inf, "")
        self._over = False
        self._furnish()
        family.lasting_habits = set(family.round.habits)
        self._joined_late = family.does("joined_late")
        family.start(self._game(), all_game=True)

    def __iter__(self) -> Iterator[Step]:
        family, t, told = self.family, 0.0, 0.0
        if self._joined_late:
            while family.round.began == inf:
                family.run_until(t := t + 1)
            self._camera = self._new_camera()
        while not self._over:
            t, restarted = t + self._frame_s, False
            if t >= self._outage[0]:
                restarted, self._outage = self._outage[1] == "restart", (inf, "")
                family.tell(f"(the camera {'restarts' if restarted else 'sees nothing'} for a few seconds)")
                family.run_until(t := t + self._rng.uniform(1, 6))
                self._camera = self._new_camera() if restarted else self._camera
                self._camera.resume()
            family.run_until(t)
            calls = self.microphone.listen()
            if self._camera.look() or calls or restarted or t - told >= IDLE_FRAME_S:
                told = t
                yield Step(self._camera.observation(), calls, restarted)

    def _new_camera(self) -> Camera:
        return Camera(self.family, self._optics, self._rng, self.faces)

    def _furnish(self) -> None:
        family, rng = self.family, self.family.rng
        for player in rng.sample(family.others(None), 2) if family.does("snacks") else ():
            spot = player.chair.spot(rng.uniform(0.8, 2.5), rng.choice([-3.3, 3.3]))
            family.kept.append(family.table.lay(None, spot, family.askew(1, 1), None))
        for player in rng.sample(family.others(None), rng.randint(1, 2)) if family.does("low_camera") else ():
            family.start(lean(family, player), all_game=True)
        family.start(fidget(family), all_game=True)

    def _game(self) -> Activity:
        family, rng = self.family, self.family.rng
        yield rng.uniform(0.5, 3)
        while True:
            for outage in ("gap", "restart"):
                if family.does(outage):
                    self._outage = (family.t + rng.uniform(0, 25), outage)
            patch = family.near(family.anyone().chair.spot(2), 1), rng.uniform(1, 2)
            self._camera.naming.glare = patch if family.does("glare") else None
            yield from play_a_round(family, stack_the_pile(family))
            yield from gather(family)
            if tally((round_.reading.verdict, 1) for round_ in family.rounds if round_.reading).winner:
                self._over = True
                return
            family.next_round()
            family.round.habits.update(["leftover"] * len(family.row))
