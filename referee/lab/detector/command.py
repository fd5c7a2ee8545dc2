"""`referee train detector`: train the card detector."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from referee.lab import plan


def detector(
    run: plan.RunOption = Path("runs/cards"),
    steps: plan.StepsOption = 16_000,
    minutes: plan.MinutesOption = None,
    batch: plan.BatchOption = 16,
    painters: plan.PaintersOption = 1,
    seed: int = 0,
    photos: plan.PhotosOption = None,
    textures: plan.TexturesOption = None,
    packs: plan.PacksOption = None,
    half: plan.HalfOption = False,
    start: Annotated[
        Path | None, typer.Option(metavar="FILE", exists=True, help="A cards-float.onnx to improve.")
    ] = None,
) -> None:
    """Train the card detector on painted scenes. Run it again to go on from where it stopped."""
    from referee.lab.detector.scenes import Sources

    with plan.training_extra():
        from referee.lab.detector.train import train

    sources = Sources.read(photos, textures, packs)
    model = train(sources, plan.Plan(run, steps, minutes, batch, painters, seed, half), start)
    typer.echo(f"The detector is {model}. Copy it and cards-float.onnx into models/ to play with it.")
