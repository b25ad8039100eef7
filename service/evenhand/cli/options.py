"""Options that several commands take."""

from typing import Annotated

import typer

from evenhand.errors import ProblemError, quote

Reading = Annotated[
    list[str] | None,
    typer.Option(
        "--read",
        metavar="K=V",
        help="How to read FILE: encoding, delimiter, header_row, label_rows, footer_rows, names, decimal, date_order "
        "or sheet. "
        "Repeatable.",
    ),
]


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    for pair in given or []:
        if "=" not in pair[1:]:
            raise ProblemError("invalid_request", f"{option} takes KEY=VALUE, not {quote(pair)}.")
    return dict(pair.split("=", 1) for pair in given or [])
