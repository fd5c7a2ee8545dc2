"""Train the three networks on the same scenes, calibrate the two that name ranks, and export them."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import Any

import torch
from scipy.optimize import minimize_scalar
from torch.nn import functional

from referee.cards.deck.indices import RANK, SUIT
from referee.cards.deck.ranks import RANKS
from referee.lab.detector.scenes import Sources
from referee.lab.fitting import DEVICE, Pool, export, fit
from referee.lab.plan import Plan
from referee.lab.quantise import quantise
from referee.lab.ranks.examples import IGNORED, examples
from referee.lab.ranks.networks import Finder, GlyphReader, Reader

LEARNING_RATE = 0.004
PER_NEW_SCENE = 6  # For this many windows in a batch, one new scene is painted.
CROPS_PER_WINDOW, GLYPHS_PER_WINDOW = 3, 5
BATCHES_IN_POOL = 200
LABEL_SMOOTHING = 0.004  # No picture is then proof, which leaves room for what painted scenes lack.
CALIBRATION_SCENES = 300
BANDS = (0.5, 0.9, 0.98, 1.01)


def train(sources: Sources, held_out: Sources, plan: Plan) -> str:
    """Write the models into the plan's folder, and say how they do on the `held_out` packs."""
    torch.manual_seed(plan.seed)
    reader, finder, glyph_reader = networks = torch.nn.ModuleList([Reader(), Finder(), GlyphReader()])
    sizes = [plan.batch * share for share in (CROPS_PER_WINDOW, 1, GLYPHS_PER_WINDOW)]
    pools = [Pool(BATCHES_IN_POOL * size) for size in sizes]

    def loss(painted: Any) -> Any:
        for pool, names in zip(pools, (("crops", "kinds"), ("windows", "maps"), ("glyphs", "names")), strict=True):
            pool.add(*(painted[name] for name in names))
        (crops, kinds), (windows, maps), (glyphs, names) = map(Pool.draw, pools, sizes)
        crops = crops.flip(1, 2) if torch.rand(()) < 0.5 else crops
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=plan.half):
            read, found, spelt = reader(_input(crops)), finder(_input(windows)), glyph_reader(_input(glyphs))
        misread = functional.cross_entropy(read.float(), kinds, label_smoothing=LABEL_SMOOTHING)
        return misread + _finder_loss(found.float(), maps.float()) + _glyph_loss(spelt.float(), names)

    fit(networks, partial(examples, sources, plan.seed, plan.batch // PER_NEW_SCENE), loss, LEARNING_RATE, plan)
    unseen = examples(held_out, plan.seed + 1, CALIBRATION_SCENES, 0)
    cards, indices = (
        _calibrate(reader, slice(None), unseen["crops"], unseen["kinds"]),
        _calibrate(glyph_reader, RANK, unseen["glyphs"], unseen["names"][:, 0]),
    )
    any_size = {"picture": {2: "height", 3: "width"}, "answer": {2: "rows", 3: "columns"}}
    for network, name, pictures, axes in (
        (reader, "ranks", unseen["crops"], {}),
        (finder, "ranks-finder", unseen["windows"], any_size),
        (glyph_reader, "ranks-index", unseen["glyphs"], {}),
    ):
        exported, samples = plan.run / f"{name}-float.onnx", pictures[:: len(pictures) // 100 + 1]
        export(network, _input(torch.from_numpy(samples[:1])), exported, "answer", axes)
        quantise(exported, plan.run / f"{name}.onnx", samples, lambda node: node.startswith("/head"))
    return f"On packs that were held out:\nCards: {cards}\nIndices: {indices}"


def _input(pictures: Any) -> Any:
    return pictures.permute(0, 3, 1, 2) / 255


def _finder_loss(found: Any, maps: Any) -> Any:
    on_index, counts = maps[:, 0] == 1, maps[:, 0] != IGNORED
    presence = functional.binary_cross_entropy_with_logits(found[:, 0], on_index.float(), reduction="none")
    vectors = functional.smooth_l1_loss(found[:, 1:], maps[:, 1:], reduction="none", beta=0.1).sum(1)
    return (presence * counts + 0.6 * vectors * on_index).sum() / (on_index.sum() + 1)


def _glyph_loss(spelt: Any, names: Any) -> Any:
    ranks = functional.cross_entropy(spelt[:, RANK], names[:, 0], label_smoothing=LABEL_SMOOTHING)
    suits = functional.cross_entropy(spelt[:, SUIT], names[:, 1], ignore_index=IGNORED, reduction="none")
    return ranks + 0.2 * suits.mean()


def _calibrate(network: Any, outputs: slice, pictures: Any, truth: Any) -> str:
    """Divide the network's `outputs` by the temperature that suits `pictures` best, and say how true its odds are."""
    with torch.no_grad():
        log_odds = torch.cat([network(_input(part))[:, outputs] for part in torch.from_numpy(pictures).split(64)])
        temperature = _temperature(log_odds, torch.from_numpy(truth))
        network.head.weight[outputs] /= temperature
        network.head.bias[outputs] /= temperature
    chances, named = (log_odds / temperature).softmax(1)[:, : len(RANKS)].max(1)
    right, has_rank = named == torch.from_numpy(truth), int((truth < len(RANKS)).sum())
    bands = {low: right[(chances >= low) & (chances < high)] for low, high in pairwise(BANDS)}
    told = ", ".join(f"from {low}: {band.sum()} right of {len(band)}" for low, band in bands.items())
    return f"{has_rank} with a rank, temperature {temperature:.2f}. By probability, {told}."


def _temperature(log_odds: Any, truth: Any) -> float:
    """Never below 1, since real cards are no easier than painted ones."""
    return float(minimize_scalar(lambda t: functional.cross_entropy(log_odds / t, truth).item(), bounds=(1, 4)).x)
