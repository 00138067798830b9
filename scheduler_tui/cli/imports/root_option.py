"""`--root`, which the scan, the imports and the hand-back share."""

from typing import Annotated

import typer

Root = Annotated[
    str | None,
    typer.Option("--root", metavar="DIR", help="The machine whose files are in this folder."),
]
