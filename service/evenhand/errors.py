"""The one exception tree."""

import re
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from itertools import islice
from typing import Any, Self

LONGEST_QUOTE = 80
# Controls would drive a terminal or break XML, and overrides would turn the text after them round.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\ud800-\udfff\ufffe\uffff]")


class EvenhandError(Exception):
    """Base of every error that Evenhand raises on purpose."""


class ProblemError(EvenhandError):
    """A refusal with a stable `code` and a `detail` that says what to change (RFC 9457)."""

    def __init__(self, code: str, detail: str, status: int = 422, **members: Any) -> None:
        super().__init__(code, detail, status)
        self.code = code
        self.detail = detail
        self.status = status
        self.members = {name: value for name, value in members.items() if value is not None}

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"

    def to_json(self) -> dict[str, Any]:
        title = HTTPStatus(self.status).phrase
        fixed = {"type": "about:blank", "title": title, "status": self.status, "code": self.code}
        return {**fixed, "detail": self.detail, **self.members}

    @classmethod
    def from_json(cls, body: Mapping[str, Any]) -> Self:
        return cls(**{name: value for name, value in body.items() if name not in ("type", "title")})


def not_found(noun: str, name: str) -> ProblemError:
    return ProblemError("not_found", f"There is no {noun} {quote(name)} in this project.", 404)


def visible(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def shorten(text: str) -> str:
    """A user's text for a message: short, on one line, and otherwise as it was typed."""
    short = text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…"
    return visible(short).replace("\n", "\\n").replace("\t", "\\t")


def quote(value: object) -> str:
    return f"'{shorten(str(value))}'"


def quote_some(values: Iterable[object], most: int = 12) -> str:
    quoted = [quote(value) for value in islice(values, most + 1)]
    return ", ".join(quoted[:most]) + (", …" if len(quoted) > most else "")


def disk_full() -> ProblemError:
    return ProblemError("disk_full", "The service's disk is full. Nothing was stored; try again later.", 507)
