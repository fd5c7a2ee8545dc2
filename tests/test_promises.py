"""Every released command, flag, route and Python name still exists. CHANGELOG.md says why any has gone."""

import inspect
import pkgutil
from importlib.metadata import version
from pathlib import Path

import typer

from referee.cli import app
from referee.game import Game
from referee.pipeline.equipment import Equipment, EquipmentOptions
from referee.server.app import create_app
from tests.commands import referee


def released(name):
    return (Path(__file__).parent / "fixtures" / "released" / name).read_text(encoding="utf-8").splitlines()


def test_commands_and_their_flags():
    for line in released("commands.txt"):
        _, *words = line.split()
        command = typer.main.get_command(app)
        for word in words:
            if word.startswith("--"):
                assert any(word in parameter.opts for parameter in command.params), line
            else:
                command = command.commands[word]


def test_training_with_no_model_named_trains_the_detector():
    assert "--textures" in referee("train", "--steps", "1", "--help").stdout


def test_routes(runtime):
    rules = create_app(runtime, Equipment(runtime, EquipmentOptions())).url_map.iter_rules()
    assert set(released("routes.txt")) <= {f"{method} {rule.rule}" for rule in rules for method in rule.methods}


def test_python_names_take_their_arguments_in_order_and_need_no_more():
    for line in released("python.txt"):
        name, *arguments = line.split()
        _, of_game, attribute = name.partition(":Game.")
        found = getattr(Game(), attribute) if of_game else pkgutil.resolve_name(name)
        if arguments:
            parameters = [p for p in inspect.signature(found).parameters.values() if p.name != "self"]
            assert [parameter.name for parameter in parameters[: len(arguments)]] == arguments, name
            assert all(added.default is not added.empty for added in parameters[len(arguments) :]), name


def test_version():
    assert referee("--version").stdout == f"referee {version('lights-on-referee')}\n"
