"""Fits a conditional logit by maximum likelihood, with Adam, in NumPy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar

from referee.judge.model import Array, Choice, Model, Network
from referee.lab.judge.teacher import Example


class Shape(NamedTuple):
    widths: tuple[int, int]
    decay: float
    """Of the hidden layers over the whole fit, so that what a weighted sum can do is left to it."""


SHAPES = {
    Choice.LINK: Shape((24, 12), 1.0),
    Choice.OWNER: Shape((96, 40), 2.0),
    Choice.SET: Shape((48, 24), 1.0),
    Choice.CLEARING: Shape((32, 16), 2.0),
    Choice.ROW: Shape((48, 24), 3.0),
    Choice.DEAL: Shape((16, 8), 6.0),
    Choice.ENDING: Shape((96, 40), 10.0),
}
EPOCHS, LEAST_STEPS = 8, 1500
LOG_CHANCES = ("owner", "cards_agree", "word", "arm")  # these features begin with the weight that Bayes gives them
BATCH = 128
HELD_OUT = 0.08
RATE = 4e-3
DROPOUT = 0.08
BLUR = 0.06  # noise on each feature, in its standard deviations, since real tables are never quite like simulated ones


def fit_model(examples: Mapping[Choice, Sequence[Example]]) -> Model:
    return Model({choice: fit(examples[choice], SHAPES[choice]) for choice in Choice})


def fit(examples: Sequence[Example], shape: Shape) -> Network:
    """The last few examples, which are of other games, are held out to set how sure the network is."""
    features = tuple(sorted(set().union(*{example.features for example in examples})))
    examples = [example.widened(features) for example in examples]
    split = round(len(examples) * (1 - HELD_OUT))
    network = Network(features, _descend(examples[:split], features, shape))
    sharpness = _best_sharpness(network, examples[split:])
    outputs = {name: network.weights[name] * np.float32(sharpness) for name in ("linear", "last", "bias")}
    return Network(features, {**network.weights, **outputs})


def _best_sharpness(network: Network, examples: Sequence[Example]) -> float:
    scores = network.scores(np.concatenate([example.rows for example in examples], dtype=np.float32))
    true, sizes = np.concatenate([example.true for example in examples]), np.array([len(e.true) for e in examples])
    starts, shares = np.cumsum(sizes) - sizes, _shares(examples)

    def surprise(sharpness: float) -> float:
        odds = np.exp((sharpness * scores).clip(-60, 60), dtype=np.float64)
        of_truth = np.where(np.add.reduceat(true, starts), np.add.reduceat(odds * true, starts), 1)
        return float((np.log1p(np.add.reduceat(odds, starts)) - np.log(of_truth)) @ shares)

    return float(minimize_scalar(surprise, bounds=(0.5, 2), options={"xatol": 0.01}).x)


def _shares(examples: Sequence[Example]) -> NDArray[np.float64]:
    weights = np.array([example.met_in.weight for example in examples], float)
    return np.asarray(weights / weights.sum())


def _descend(examples: Sequence[Example], features: tuple[str, ...], shape: Shape) -> dict[str, Array]:
    inputs, rng = len(features), np.random.default_rng(0)
    sample = np.concatenate([example.rows for example in examples[:: 1 + len(examples) // 5000]], dtype=np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0).clip(0.2)
    weights = _first_weights(inputs, shape.widths, rng)
    weights["linear"] += spread * np.isin(features, LOG_CHANCES)
    momentum, variance = ({name: np.zeros_like(array) for name, array in weights.items()} for _ in range(2))
    steps = max(LEAST_STEPS, EPOCHS * len(examples) // BATCH)
    decay = shape.decay / (RATE * steps)
    for step, drawn in enumerate(rng.choice(len(examples), (steps, BATCH), p=_shares(examples)), 1):
        batch = [examples[n] for n in drawn]
        sizes = np.array([len(example.true) for example in batch])
        rows = (np.concatenate([example.rows for example in batch], dtype=np.float32) - mean) / spread
        rows += np.repeat(rng.standard_normal((BATCH, inputs), np.float32) * BLUR, sizes, axis=0)
        true = np.concatenate([example.true for example in batch])
        rate = RATE * min(step / 100, 1 - step / steps + 0.01)
        for name, gradient in gradients(weights, rows, true, sizes, _thinned(sizes, shape.widths[0], rng)).items():
            momentum[name] += 0.1 * (gradient - momentum[name])
            variance[name] += 0.005 * (gradient**2 - variance[name])
            scale = np.sqrt(variance[name] / (1 - 0.995**step)) + 1e-8
            weights[name] -= (
                (3 if name == "linear" else 1)
                * rate
                * (momentum[name] / scale + decay * weights[name] * (name in ("first", "second", "last")))
            )
    for name, bias in (("first", "first_bias"), ("linear", "bias")):
        weights[name] = (weights[name].T / spread).T
        weights[bias] = weights[bias] - mean @ weights[name]
    return weights


def gradients(
    weights: Mapping[str, Array], rows: Array, true: NDArray[np.bool_], sizes: NDArray[np.int_], kept: Array
) -> dict[str, Array]:
    """Of the mean negative log likelihood. `sizes` says how many of `rows` are each example's options.

    Each example has one more option, with a score of 0, which is true if no other is. Several may be true.
    """
    first = np.maximum(rows @ weights["first"] + weights["first_bias"], 0) * kept
    second = np.maximum(first @ weights["second"] + weights["second_bias"], 0)
    scores = rows @ weights["linear"] + second @ weights["last"] + weights["bias"]
    odds, starts = np.exp(scores.clip(-60, 60), dtype=np.float64), np.cumsum(sizes) - sizes
    believed = odds / np.repeat(1 + np.add.reduceat(odds, starts), sizes)
    wanted = odds * true / np.repeat(np.add.reduceat(odds * true, starts) + 1e-300, sizes)
    to_scores = ((believed - wanted) / len(sizes)).astype(np.float32)
    to_second = np.outer(to_scores, weights["last"]) * (second > 0)
    to_first = to_second @ weights["second"].T * (first > 0) * kept
    return {
        "linear": to_scores @ rows,
        "bias": to_scores.sum(keepdims=True),
        "last": to_scores @ second,
        "second": first.T @ to_second,
        "second_bias": to_second.sum(axis=0),
        "first": rows.T @ to_first,
        "first_bias": to_first.sum(axis=0),
    }


def _first_weights(inputs: int, widths: tuple[int, int], rng: np.random.Generator) -> dict[str, Array]:
    shapes = {"first": (inputs, widths[0]), "second": widths, "last": (widths[1],)}
    zeros = {"first_bias": widths[0], "second_bias": widths[1], "linear": inputs, "bias": 1}
    random = {name: (rng.standard_normal(shape) / shape[0] ** 0.5).astype(np.float32) for name, shape in shapes.items()}
    return random | {name: np.zeros(size, np.float32) for name, size in zeros.items()}


def _thinned(sizes: NDArray[np.int_], width: int, rng: np.random.Generator) -> Array:
    """A dropout mask. The options of one example share theirs, so that they are still compared like for like."""
    kept = (rng.random((len(sizes), width), np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
    return np.repeat(kept, sizes, axis=0)
