"""Where a JSON object keeps its rows: under a name, in columns, or as a model server's payload does."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from evenhand.cells.text import PLAIN_NUMBER
from evenhand.errors import ProblemError, quote
from evenhand.ingest.json_cursor import LongList, LongObject, as_object

LISTS, OBJECTS = (list, LongList), (dict, LongObject)
SHAPES = "Send a list of objects, one object to a line, an object of columns, or a model server's payload."
# These names mark a payload even on one of many lines. The others could be the columns of an ordinary row there.
PAYLOAD_ROWS = ("dataframe_records", "instances", "ndarray")
OTHER_ROWS = ("data", "rows", "records", "items", "results", "inputs")
ENVELOPES = ("request", "response", "data", "dataframe_split")
_TIME_NAME = re.compile(r"time|date|(^|_)(ts|at)$", re.IGNORECASE)

Row = dict[str, Any]


class Part(NamedTuple):
    """Some of the columns of every row."""

    name: str
    length: int
    rows: Iterable[Any]
    # Whether it goes beside other parts, as a response goes beside its request.
    joins: bool = False


def rows_of(document: Any, names: list[str] | None) -> Iterable[Any]:
    """The rows of a file that is one object. `names` is for rows that are lists."""
    if isinstance(document, dict) and (parts := list(_parts(document, names, PAYLOAD_ROWS + OTHER_ROWS))):
        return _side_by_side(parts)
    if isinstance(document, LongObject) or _holds_rows_by_name(document):
        return (row for _, row in document.items())
    return _side_by_side(list(_columns({name: cells for name, cells in document.items() if name != "schema"})))


def is_payload(line: Any) -> bool:
    return isinstance(line, dict) and any(_parts(line, None, PAYLOAD_ROWS))


def rows_of_payload(line: Any, names: list[str] | None) -> Iterator[Row]:
    """One line of a server's log. Its time belongs to each of its rows, while its id names none of them."""
    if not isinstance(line, dict) or not (parts := list(_parts(line, names, PAYLOAD_ROWS))):
        raise ProblemError("invalid_json", "The first line is a model server's payload, but a later one holds no rows.")
    times = {name: value for name, value in line.items() if isinstance(value, str) and _TIME_NAME.search(name)}
    return (times | as_row(row) for row in _side_by_side(parts))


def rows_of_inference(body: Any, is_request: bool, names: list[str] | None) -> list[Row]:
    """A request or a response, in protocol V1 or V2. `names` is for the one input that has so many values."""
    first, second = ("instances", "inputs") if is_request else ("predictions", "outputs")
    document = body if isinstance(body, dict) else {}
    if not is_request and isinstance(answers := document.get(first), list) and answers:
        return [{first: answer[0] if isinstance(answer, list) and len(answer) == 1 else answer} for answer in answers]
    held = document.get(first) or document.get(second)
    if (
        isinstance(held, list)
        and held
        and all(isinstance(one, dict) and {"name", "shape", "data"} <= one.keys() for one in held)
    ):
        parts = []
        for tensor in held:
            length, rows = _tensor(name := str(tensor["name"]), tensor["shape"], tensor["data"])
            width = math.prod(map(int, tensor["shape"][1:]))
            named = is_request and (len(held) == 1 or len(names or ()) == width > 1)
            parts.append(Part(name, length, _named(name, rows, names if named else None), joins=True))
    else:
        parts = list(
            _parts_under(first if first in document else second, {first: held, second: held}, names, (first, second))
        )
    if not parts or not (found := [as_row(row) for row in _side_by_side(parts)]):
        detail = f"The body has no rows under `{first}`, as in protocol V1, nor tensors under `{second}`, as in V2."
        raise ProblemError("unknown_protocol", detail)
    return found


def as_row(row: Any) -> Row:
    if row is not None and not isinstance(row, dict):
        raise ProblemError("invalid_json", f"One of the rows is not an object. {SHAPES}")
    return row or {}


def as_list(row: Any) -> list[Any]:
    if not isinstance(row, list):
        raise ProblemError("invalid_json", f"One of the rows is not a list, as the first is. {SHAPES}")
    return row


def _parts(document: Row, names: list[str] | None, holders: Sequence[str]) -> Iterator[Part]:
    parts = [part for name in document for part in _parts_under(name, document, names, holders)]
    yield from parts
    response = document.get("response")
    answers = (response if isinstance(response, dict) and "predictions" in response else document).get("predictions")
    if isinstance(answers, LISTS) and parts:
        yield Part("predictions", len(answers), ({"predictions": answer} for answer in answers), joins=True)
    elif isinstance(answers, LISTS) and "data" in holders and isinstance(_first(answers), dict):
        yield Part("predictions", len(answers), answers)


def _parts_under(name: str, document: Row, names: list[str] | None, holders: Sequence[str]) -> Iterator[Part]:
    held, header = document[name], document.get("columns") or document.get("names")
    header = list(header) if isinstance(header, LISTS) else names
    if isinstance(held, dict):
        if name == "response":
            inner = _parts({key: held[key] for key in held if key != "predictions"}, None, holders)
            yield from (part._replace(joins=True) for part in inner)
        elif name == "tensor" and "values" in held:  # Seldon sends a tensor so.
            length, rows = _tensor(name, held.get("shape"), held["values"])
            yield Part(name, length, _named(name, rows, header))
        elif name in ENVELOPES and (parts := list(_parts(held, names, [*holders, *["data"] * ("split" in name)]))):
            yield from parts
        elif name in holders and held and all(isinstance(cells, LISTS) for cells in held.values()):
            yield from _columns(held)
    elif isinstance(held, LISTS) and len(held):
        first = _first(held)
        if name in ("inputs", "outputs") and isinstance(first, dict) and {"name", "shape", "data"} <= first.keys():
            for tensor in map(as_row, held):  # The Open Inference Protocol (V2) lists tensors.
                length, rows = _tensor(column := str(tensor.get("name")), tensor.get("shape"), tensor.get("data"))
                yield Part(column, length, _named(column, rows, None), joins=True)
        elif name in holders and isinstance(first, dict):
            yield Part(name, len(held), held)
        elif name in holders and (name in PAYLOAD_ROWS or (name in ("data", "rows") and isinstance(first, list))):
            yield Part(name, len(held), _named(name, held, header))


def _first(items: Iterable[Any]) -> Any:
    return next(iter(items), None)


def _named(name: str, rows: Iterable[Any], header: list[Any] | None) -> Iterator[Row]:
    """With no header, a payload's row is one cell, and a path such as `instances.0` reaches into it."""
    names = ["" if column is None else str(column) for column in header or ()]
    for row in rows:
        cells = row if isinstance(row, list) else [row]
        if not names and name not in ("data", "rows"):
            yield {name: cells[0] if len(cells) == 1 else cells}
        elif len(cells) == len(names):
            yield as_object(list(zip(names, cells, strict=True)))
        else:
            detail = f"A row of {quote(name)} has {len(cells)} cells, but {len(names)} are named. List each "
            raise ProblemError(
                "ragged_rows", detail + "column under `columns`, or give `names`; write null for no value."
            )


def _tensor(name: str, shape: Any, data: Any) -> tuple[int, Iterator[list[Any]]]:
    """The number of rows, which is the first of the shape's sizes, and the values of each."""
    sizes = [int(size) for size in shape if str(size).isdecimal()] if isinstance(shape, list) else []
    if not sizes or len(sizes) < len(shape) or sum(1 for _ in _flat(data)) != math.prod(sizes) or 0 in sizes[1:]:
        raise ProblemError("ragged_rows", f"Tensor {quote(name)} does not hold as many values as its `shape` says.")
    values, width = _flat(data), math.prod(sizes[1:])
    return sizes[0], (list(islice(values, width)) for _ in range(sizes[0]))


def _flat(data: Any) -> Iterator[Any]:
    if not isinstance(data, LISTS):
        return iter([data])
    return chain.from_iterable(map(_flat, data)) if isinstance(_first(data), LISTS) else iter(data)


def _columns(document: Row) -> Iterator[Part]:
    """Each is a list, or maps pandas' index to the values."""
    index = next((cells for cells in document.values() if isinstance(cells, OBJECTS)), {}).items()
    for name, cells in document.items():
        if isinstance(cells, LISTS):
            yield Part(name, len(cells), _under(name, cells), joins=True)
        elif isinstance(cells, OBJECTS) and all(a[0] == b[0] for a, b in zip(index, cells.items(), strict=False)):
            yield Part(name, len(cells.items()), _under(name, (cell for _, cell in cells.items())), joins=True)
        else:
            raise _ragged(name)


def _under(name: str, cells: Iterable[Any]) -> Iterator[Row]:
    return ({name: cell} for cell in cells)


def _side_by_side(parts: list[Part]) -> Iterable[Any]:
    if len(tables := [part for part in parts if not part.joins]) > 1:
        raise ProblemError("invalid_json", f"{quote(tables[1].name)} is a second list of rows. {SHAPES}")
    if len({part.length for part in parts}) > 1:
        raise _ragged(min(parts, key=lambda part: part.length).name)
    if len(parts) == 1:
        return parts[0].rows
    together = zip(*(part.rows for part in parts), strict=True)
    return (as_object([pair for row in rows for pair in as_row(row).items()]) for rows in together)


def _ragged(name: str) -> ProblemError:
    return ProblemError("ragged_rows", f"{quote(name)} does not have a value for each row. {SHAPES}", column=name)


def _holds_rows_by_name(document: Row) -> bool:
    """Tells pandas' orient="index", in which each member is a row, from its default, in which each is a column."""
    name, first = next(iter(document.items()), ("", None))
    if not isinstance(first, dict) or all(key.isdigit() for key in first):
        return False
    if name.isdigit():
        return True
    members = islice(document.values(), len(first) + 1)
    alike = [member for member in members if isinstance(member, dict) and member.keys() == first.keys()]
    # A column holds one type, and a row often several. Failing that, a table is longer than it is wide.
    mixed_rows, mixed_columns = (
        sum(len({_kind(value) for value in values if value is not None}) > 1 for values in lines) / len(lines)
        for lines in ([member.values() for member in alike], [[member[key] for member in alike] for key in first])
    )
    return len(alike) > 1 and (mixed_rows, len(alike)) > (mixed_columns, len(first))


def _kind(value: Any) -> type:
    return float if isinstance(value, str) and re.match(PLAIN_NUMBER, value) else type(value)
