"""Cells that hold an object or a list, and the dotted paths into them, such as `output.labels.0`."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.text import decoded, flags, is_text, name_key

# As JSON, Python and PostgreSQL write them. A list of bare numbers is left out, since [18, 25] may name a band of ages.
_NESTED = r"""(?s)^\s*(\{\s*["'}]|\{.*,.*\}$|\[\s*(["'{\[\]]|true|false|null))"""
# An object with more names than this is a lookup table, whose names are data.
MOST_NAMES = 200
DEEPEST = 8

# The cells of one level: typed by Arrow, or parsed from JSON.
Level: TypeAlias = pa.Array | list[Any]
_parse = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None).decode


def holds_nested(cells: pa.Array) -> bool:
    if not is_text(cells.type):
        return bool(pa.types.is_nested(cells.type))
    bracketed = pc.or_(pc.ends_with(cells, "}"), pc.ends_with(cells, "]"))
    return bool(pc.any(pc.match_substring_regex(cells.filter(bracketed), _NESTED)).as_py())


def split_path(path: str, names: Iterable[str]) -> tuple[str, str] | None:
    """The longest of `names` that the path starts with, and the rest of the path."""
    by_key = {name_key(name): name for name in names}
    found = [(by_key[key], rest) for key, rest in _splits(path) if rest and key in by_key]
    return found[-1] if found else None


def paths_in(cells: Level, depth: int = DEEPEST) -> Iterator[str]:
    """The paths to the members of objects. Lists are not entered, since they may be of any length."""
    level = _opened(cells)
    if depth and len(names := _names(level)) <= MOST_NAMES:
        for name in names:
            inner = list(paths_in(_member(level, name), depth - 1))
            yield from [f"{name}.{path}" for path in inner] or [name]


def reach(cells: Level, paths: Iterable[str]) -> dict[str, pa.Array]:
    """The cells at each path. A path that no row has may be left out."""
    wanted: dict[str, dict[str, str]] = {}
    for path in paths:
        for key, rest in _splits(path):
            wanted.setdefault(key, {})[rest] = path
    if not wanted:
        return {}
    level, found = _opened(cells), dict[str, pa.Array]()
    for name in dict.fromkeys([*_names(level), *filter(_is_place, wanted)]):
        if (rests := wanted.get(name_key(name))) and (member := _member(level, name)) is not None:
            inner = reach(member, filter(None, rests)) | ({"": _as_cells(member)} if "" in rests else {})
            for rest, values in inner.items():
                # Rows may spell one name in different letter cases.
                earlier = found.get(rests[rest])
                alike = earlier is not None and earlier.type == values.type == pa.string()
                found[rests[rest]] = pc.coalesce(earlier, values) if alike else values
    return found


def _splits(path: str) -> Iterator[tuple[str, str]]:
    """Every way to cut off a first step, since a name may hold dots itself."""
    steps = path.split(".")
    return ((name_key(".".join(steps[:at])), ".".join(steps[at:])) for at in range(1, len(steps) + 1))


def _is_place(step: str) -> bool:
    return step.isdecimal() and len(step) < 9


def _opened(cells: Level) -> Level:
    if isinstance(cells, list):
        return [_parsed(cell) if isinstance(cell, str) else cell for cell in cells]
    cells = decoded(cells)
    return _opened(cells.to_pylist()) if is_text(cells.type) else cells


def _parsed(text: str) -> Any:
    try:
        return _parse(text) if text.endswith(("}", "]")) else None
    except (ValueError, RecursionError):
        return None


def _names(level: Level) -> list[str]:
    if isinstance(level, list):
        return list(dict.fromkeys(chain.from_iterable(cell for cell in level if isinstance(cell, dict))))
    return list(dict.fromkeys(level.type.names)) if pa.types.is_struct(level.type) else []


def _member(level: Level, name: str) -> Level | None:
    place = int(name) if _is_place(name) else None
    if isinstance(level, list):
        return [cell.get(name) if isinstance(cell, dict) else _item(cell, place) for cell in level]
    if pa.types.is_struct(level.type):
        return level.flatten()[level.type.names.index(name)] if name in level.type.names else None
    if not (pa.types.is_list(level.type) or pa.types.is_large_list(level.type)) or place is None:
        return None
    has_it = flags(pc.greater(pc.list_value_length(level), place))
    return pc.list_element(level.filter(has_it), place).take(pa.array(np.cumsum(has_it) - 1, mask=~has_it))


def _item(cell: Any, place: int | None) -> Any:
    return cell[place] if isinstance(cell, list) and place is not None and place < len(cell) else None


def _as_cells(level: Level) -> pa.Array:
    if not isinstance(level, list):
        return level.cast(pa.string()) if is_text(level.type) else level
    try:
        return pa.array(level, pa.string())
    except (pa.ArrowException, UnicodeError):
        return pa.array([None if cell is None else _text(cell) for cell in level], pa.string())


def _text(cell: Any) -> str:
    # JSON can spell half of a surrogate pair, which is no character.
    return (cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)).encode(errors="replace").decode()
