"""`referee train hearing`: train a network that hears the calls."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from referee.lab.hearing.options import KokoroVoicesOption, SoundOption, needing_extra

CALIBRATION_SCENES = 6000


def hearing(
    run: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="For the network.")] = Path("runs/hearing"),
    large: Annotated[bool, typer.Option("--large", help="Train the network that hears possible calls again.")] = False,
    steps: Annotated[int, typer.Option(min=1, help="Batches of 32 scenes.")] = 10_000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    sound: SoundOption = None,
    kokoro_voices: KokoroVoicesOption = None,
    start: Annotated[
        Path | None, typer.Option(metavar="FILE", exists=True, dir_okay=False, help="A network to improve.")
    ] = None,
) -> None:
    """Retrain Whisper's encoder to hear calls at a noisy table, and calibrate its odds."""
    from rich.progress import track

    with needing_extra("train"):
        import torch

        from referee.hearing.model import Size
        from referee.lab.hearing import weights
        from referee.lab.hearing.corpus import TAKES, speak_corpus
        from referee.lab.hearing.fit import fit
        from referee.lab.hearing.network import new_network
        from referee.lab.hearing.scenes import Material, Scene, SceneMaker
        from referee.lab.hearing.splits import Split, read_real_sound
        from referee.lab.hearing.studio import Studio

        def scenes(split: Split) -> Iterator[Scene]:
            real = read_real_sound(sound, split)
            corpus = track(speak_corpus(studio, split, seed), f"Speaking the {split} set", sum(TAKES[split].values()))
            return iter(SceneMaker(Material(list(corpus), real), seed))

        run.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(seed)
        size, studio = Size.LARGE if large else Size.SMALL, Studio(kokoro_voices, seed)
        network = new_network(weights.read(start) if start else weights.whispers(size))
        training, tuning = scenes(Split.TRAINING), scenes(Split.TUNING)
        losses = list(track(fit(network, training, steps), "Training", steps))[-100:]
        held_out = track(islice(tuning, CALIBRATION_SCENES), "Calibrating", CALIBRATION_SCENES)
        weights.write_calibrated(network, size, held_out, run)
    typer.echo(f"The last loss was {sum(losses) / len(losses):.2f}. To play with it, add `--speech-model {run}`.")
