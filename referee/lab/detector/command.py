"""`referee train detector`: train the card detector."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from referee.errors import RefereeError


def detector(
    run: Annotated[Path, typer.Option(metavar="DIR", help="For the checkpoint and cards.onnx.")] = Path("runs/cards"),
    steps: Annotated[int, typer.Option(min=1, help="Batches of 16 scenes.")] = 16_000,
    seed: int = 0,
    photos: Annotated[Path | None, typer.Option(metavar="DIR", help="Real photos, with a labels.json.")] = None,
    textures: Annotated[Path | None, typer.Option(metavar="DIR", help="Photos of table tops.")] = None,
    start: Annotated[
        Path | None, typer.Option(metavar="FILE", exists=True, help="A cards-float.onnx to improve.")
    ] = None,
) -> None:
    """Train the card detector on synthetic scenes. Run it again to go on from where it stopped."""
    import numpy as np

    from referee.cards.detector import Detector
    from referee.lab.detector.batches import Batches
    from referee.lab.detector.photos import read_photos
    from referee.lab.detector.surfaces import misleading
    from referee.media.decode.pictures import pictures_in, read_picture

    try:
        from referee.lab.detector import train as training
    except ModuleNotFoundError as error:
        raise RefereeError(f"Training needs {error.name}. In the checkout, run: pip install '.[train]'") from error

    table_tops = [read_picture(path) for path in pictures_in(textures)] if textures else []
    if start:
        table_tops += misleading(Detector(start), np.random.default_rng(seed))
    batches = Batches(seed, read_photos(photos) if photos else [], table_tops)
    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task("Training", total=steps)
        model = training.train(
            batches,
            run,
            steps,
            seed,
            lambda step, loss: bar.update(task, completed=step, description=f"Loss {loss:.0f}"),
            start,
        )
    typer.echo(f"The detector is {model}. Copy it and cards-float.onnx into models/ to play with it.")
