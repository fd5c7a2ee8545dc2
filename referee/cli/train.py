"""`referee train`: one command for each model that the referee ships."""

import typer
from typer.core import TyperGroup

from referee.lab.detector.command import detector
from referee.lab.hearing.command import hearing
from referee.lab.judge.command import judge
from referee.lab.ranks.command import ranks


class _DetectorByDefault(TyperGroup):
    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        names_no_model = not args or (args[0].startswith("-") and args[0] != "--help")
        return super().parse_args(ctx, ["detector", *args] if names_no_model else args)


train_app = typer.Typer(cls=_DetectorByDefault, help="Train one of the referee's models. With no name, the detector.")
train_app.command()(detector)
train_app.command()(hearing)
train_app.command()(ranks)
train_app.command()(judge)
