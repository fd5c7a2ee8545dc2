"""Train the rank reader and the index finder on the same scenes, calibrate them, and export them."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from torch.nn import functional

from referee.cards.deck.indices import PRESENCE, RANK, SUIT, VECTORS
from referee.lab.detector.scenes import Sources
from referee.lab.fitting import DEVICE, STEPS_IN_POOL, Pool, export, fit
from referee.lab.plan import Plan
from referee.lab.quantise import quantise
from referee.lab.ranks.examples import IGNORED, examples
from referee.lab.ranks.networks import Finder, Reader

LEARNING_RATE = 0.003
SHOWINGS = 5  # How often a scene is learnt from, on average.
CROPS_PER_SCENE = 8
LABEL_SMOOTHING = 0.004  # No picture is then proof, which leaves room for what painted scenes lack.
CALIBRATION_BATCHES = 50


def train(sources: Sources, held_out: Sources, plan: Plan) -> str:
    """Write both models into the plan's folder, and say how they were calibrated."""
    torch.manual_seed(plan.seed)
    reader, finder, new = Reader(), Finder(), plan.batch // SHOWINGS
    scenes, crops = Pool(STEPS_IN_POOL * new), Pool(STEPS_IN_POOL * new * CROPS_PER_SCENE)

    def loss(painted: Any) -> Any:
        scenes.add(painted["scenes"], painted["maps"])
        crops.add(painted["crops"], painted["kinds"])
        (pictures, maps), (cards, kinds) = scenes.draw(plan.batch), crops.draw(plan.batch * CROPS_PER_SCENE)
        cards = cards.flip(1, 2) if torch.rand(()) < 0.5 else cards
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=DEVICE.type == "cuda"):
            found, read = finder(_input(pictures)), reader(_input(cards))
        misread = functional.cross_entropy(read.float(), kinds, label_smoothing=LABEL_SMOOTHING)
        return misread + _finder_loss(found.float(), maps.float())

    fit(torch.nn.ModuleList([reader, finder]), partial(examples, sources, plan.seed, new), loss, LEARNING_RATE, plan)
    unseen = [examples(held_out, plan.seed + 1, new, step) for step in range(CALIBRATION_BATCHES)]
    reader_t, finder_t = _calibrate(reader, finder, unseen)
    for model, name, key, output, axes in (
        (reader, "ranks", "crops", "kinds", {}),
        (finder, "ranks-indices", "scenes", "maps", {"picture": {2: "height", 3: "width"}, "maps": {2: "y", 3: "x"}}),
    ):
        pictures, exported = np.concatenate([batch[key] for batch in unseen[:8]]), plan.run / f"{name}-float.onnx"
        export(model, _input(torch.from_numpy(pictures[:1])), exported, output, axes)
        quantise(exported, plan.run / f"{name}.onnx", pictures, lambda node: node.startswith("/head"))
    return f"On packs that they never saw, the temperatures are {reader_t:.2f} and {finder_t:.2f}."


def _input(pictures: Any) -> Any:
    return pictures.permute(0, 3, 1, 2) / 255


def _finder_loss(found: Any, maps: Any) -> Any:
    on_index, counts = maps[:, 0] == 1, maps[:, 0] != IGNORED
    presence = functional.binary_cross_entropy_with_logits(found[:, PRESENCE], on_index.float(), reduction="none")
    ranks = functional.cross_entropy(
        found[:, RANK], maps[:, 1].long(), reduction="none", label_smoothing=LABEL_SMOOTHING
    )
    suits = functional.cross_entropy(found[:, SUIT], maps[:, 2].long(), reduction="none")
    vectors = functional.smooth_l1_loss(found[:, VECTORS], maps[:, 3:], reduction="none", beta=0.1).sum(1)
    return (presence * counts + (ranks + 0.2 * suits + 0.4 * vectors) * on_index).sum() / (on_index.sum() + 1)


@torch.no_grad()  # type: ignore[untyped-decorator]
def _calibrate(reader: Any, finder: Any, unseen: list[dict[str, Any]]) -> tuple[float, float]:
    """Divide each model's log-odds by the temperature that suits `unseen` best, and return the two temperatures."""
    reader.to(DEVICE), finder.to(DEVICE)
    read, kinds, found, ranks = [], [], [], []
    for batch in unseen:
        tensors = {name: torch.from_numpy(array).to(DEVICE) for name, array in batch.items()}
        on_index = tensors["maps"][:, 0] == 1
        read.append(reader(_input(tensors["crops"])))
        kinds.append(tensors["kinds"])
        found.append(finder(_input(tensors["scenes"]))[:, RANK].permute(0, 2, 3, 1)[on_index])
        ranks.append(tensors["maps"][:, 1][on_index].long())
    temperatures = _temperature(torch.cat(read), torch.cat(kinds)), _temperature(torch.cat(found), torch.cat(ranks))
    for head, part, temperature in zip((reader.head, finder.head), (slice(None), RANK), temperatures, strict=True):
        head.weight[part] /= temperature
        head.bias[part] /= temperature
    reader.cpu(), finder.cpu()
    return temperatures


def _temperature(log_odds: Any, truth: Any) -> float:
    """Never below 1, since real cards are no easier than painted ones."""
    return float(minimize_scalar(lambda t: functional.cross_entropy(log_odds / t, truth).item(), bounds=(1, 4)).x)
