"""The option that names the model to run."""

from typing import Annotated

import typer

from kikite.model import Model, load

BUNDLED_NAME = "bundled"

ModelName = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="MODEL", help="A model folder or hub name; else the bundled model."
    ),
]


def load_named(name: str) -> Model:
    """Where leaving the option out means another model, the bundled one needs a name."""
    return load(None if name == BUNDLED_NAME else name)
