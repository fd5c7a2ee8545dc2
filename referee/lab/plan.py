"""How long a model is trained on painted scenes, and the options that say so."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from referee.errors import RefereeError

RunOption = Annotated[Path, typer.Option(metavar="DIR", help="For the checkpoint and the trained model.")]
StepsOption = Annotated[int, typer.Option(min=1, help="Stop after this many batches.")]
MinutesOption = Annotated[float | None, typer.Option(min=0.01, help="Stop after this long, if that is sooner.")]
BatchOption = Annotated[int, typer.Option(min=8, help="Scenes in a batch.")]
PaintersOption = Annotated[int, typer.Option(min=0, help="Processes that paint scenes, besides the one that trains.")]
HalfOption = Annotated[bool, typer.Option("--half", help="Use bfloat16, which is faster on GPUs and some CPUs.")]
PhotosOption = Annotated[Path | None, typer.Option(metavar="DIR", help="Real photos, with a labels.json.")]
TexturesOption = Annotated[Path | None, typer.Option(metavar="DIR", help="Photos of table tops.")]
PacksOption = Annotated[Path | None, typer.Option(metavar="DIR", help="Sheets of real packs, and fonts.")]


@dataclass(frozen=True)
class Plan:
    run: Path
    steps: int
    minutes: float | None
    batch: int
    painters: int
    seed: int
    half: bool

    @property
    def checkpoint(self) -> Path:
        return self.run / "checkpoint.pt"

    def share_done(self, steps: int, spent_s: float) -> float:
        return max(steps / self.steps, spent_s / 60 / self.minutes if self.minutes else 0)


@contextmanager
def training_extra() -> Iterator[None]:
    """Import the packages that only training needs within this."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise RefereeError(f"Training needs {error.name}. In the checkout, run: pip install '.[train]'") from error
