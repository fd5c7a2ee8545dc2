"""Weighs options by their named features. The weights are fitted to simulated games by `referee train judge`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Features = dict[str, float]
"""By name. One that does not apply is left out, and counts as 0."""
Array = NDArray[np.float32]


class Choice(StrEnum):
    """The things that the judge weighs, each with a network of its own."""

    LINK = "link"
    """Whether two cards belong to one hand."""
    OWNER = "owner"
    """Which player, if any, has put a group of cards out in view as their own."""
    SET = "set"
    """Whether that player has four of a kind."""
    CLEARING = "clearing"
    """Whether the centre is being cleared."""
    ROW = "row"
    """Whether the centre has been dealt afresh."""
    DEAL = "deal"
    """Whether that was for the next round, and not new lights, by the look of the table alone."""
    ENDING = "ending"
    """How the round has ended, if it has."""


@dataclass(frozen=True)
class Network:
    """An option's log odds: a weighted sum of its features, plus two small hidden layers for their interactions."""

    features: tuple[str, ...]
    weights: Mapping[str, Array]

    def scores(self, rows: Array) -> Array:
        weights = self.weights
        first = np.maximum(rows @ weights["first"] + weights["first_bias"], 0)
        second = np.maximum(first @ weights["second"] + weights["second_bias"], 0)
        return np.asarray(rows @ weights["linear"] + second @ weights["last"] + weights["bias"])

    def odds(self, described: Sequence[Features]) -> NDArray[np.float64]:
        scores = self.scores(as_rows(described, self.features))
        return np.asarray(np.exp(scores.clip(-50, 50), dtype=np.float64))


def as_rows(described: Sequence[Features], names: tuple[str, ...]) -> Array:
    """(options, names)."""
    zeros, in_order = _zeros(names), itemgetter(*names)
    values = chain.from_iterable([in_order(zeros | features) for features in described])
    return np.fromiter(values, np.float32, len(described) * len(names)).reshape(len(described), len(names))


@cache
def _zeros(names: tuple[str, ...]) -> Features:
    return dict.fromkeys(names, 0.0)


class Model:
    """A conditional logit for each `Choice`. The options come with their features so that a trainer can label them."""

    def __init__(self, networks: Mapping[Choice, Network]) -> None:
        self.networks = networks

    def one_of(self, choice: Choice, options: Sequence[object], described: Sequence[Features]) -> list[float]:
        """The probability of each of some rival options. What they lack of 1 is the probability that none is true."""
        odds = self.networks[choice].odds(described)
        return list((odds / (1 + odds.sum())).tolist())

    def each(self, choice: Choice, options: Sequence[object], described: Sequence[Features]) -> list[float]:
        """The probability of each of some options that do not exclude each other."""
        odds = self.networks[choice].odds(described)
        return list((odds / (1 + odds)).tolist())

    @staticmethod
    def read(path: Path) -> Model:
        with np.load(path) as file:
            arrays = {tuple(name.split(".")): file[name] for name in file.files}
        networks = {}
        for choice in Choice:
            weights = {name: array for (owner, name), array in arrays.items() if owner == choice}
            networks[choice] = Network(tuple(weights.pop("features").tolist()), weights)
        return Model(networks)

    def write(self, path: Path) -> None:
        arrays: dict[str, Any] = {}
        for choice, network in self.networks.items():
            named = {"features": np.array(network.features), **network.weights}
            arrays |= {f"{choice}.{name}": array for name, array in named.items()}
        with path.open("wb") as file:
            np.savez_compressed(file, **arrays)
