"""Totals and notes below the table of a sheet or a text file. They are not people."""

import math
import re
from collections import deque
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from evenhand.cells.notation import plain_numbers, without_units
from evenhand.cells.text import PLAIN_NUMBER, among, flags, trim
from evenhand.errors import ProblemError, quote
from evenhand.ingest.workbook import UNCOMPUTED
from evenhand.schemas.batch import MOST_FOOTER_ROWS, Layout, ReadOptions

SHORTEST_SENTENCE = 3
# Below so many rows, a person's figure may equal the sum of the others' by chance.
SURE_ROWS = 10
# A spreadsheet shows its figures rounded.
SUM_WITHIN = 0.002
MOST_FIGURES = 20
_REMOVE_TOTALS = "Remove every row of totals; or give `footer_rows`, which is 0 if the table ends in none."
_TOTAL = (
    r"((grand|sub)[ -]?)?totals?|total (général|general|geral)|totale|totaal|gesamt(ergebnis|summe)?|summe|合计|合計"
)
# These words may also be the name of a group.
_NO_SUM = r"average|avg|mean|median|minimum|maximum"
_SUMMARY = rf"all|overall|sum|count|{_NO_SUM}"
_PLAIN_LABEL = re.compile(rf"((?P<total>{_TOTAL})( ?\(.*\)| of \d.*)?|{_SUMMARY}) ?:?", re.IGNORECASE)
# A row that starts with 'Total' may be a sum ('Total applicants') or a real department ('Total Rewards').
_MAY_BE_TOTAL = re.compile(rf"({_TOTAL}|{_SUMMARY})([ :].*)?|.* totals?:?", re.IGNORECASE)
_HOLDS_TOTAL = rf"(?i)(^| )({_TOTAL})($|[ :])"
_ONLY_TOTAL = rf"(?i)^ *({_TOTAL}):? *$"
_FIGURE = re.compile(r"[\W\d]*|#[\w/]+[!?]?|[\d.,]+e[+-]\d+|n/?a|\d+ [a-z]+", re.IGNORECASE)
_NOTE = re.compile(
    r"((data )?sources?|(foot)?notes?|totals?|quelle|fuente|fonte|bron|(applied )?filters?)\b[^:,;\t]{0,20}:"
    r"|(report )?(generated|exported|printed|created|downloaded|prepared)( on| by| at| from|:| \d)"
    r"|(confidential|copyright|end of report|no filters applied)\b|©|[*†‡#]+ ?\w+ \w+|\(?\d[\d,]* (rows?|records?)\b",
    re.IGNORECASE,
)

Row = list[str | None]


def opens_a_note(text: str) -> bool:
    return _NOTE.match(text.lstrip(' "')) is not None


def without_footer(tables: Iterable[pa.Table], options: ReadOptions, layout: Layout) -> Iterator[pa.Table]:
    """The tables hold no empty row. The last may be short, so at least two are held back."""
    held: deque[pa.Table] = deque()
    passed = 0
    for table in filter(len, tables):
        held.append(table)
        while len(held) > 2 and sum(map(len, held)) - len(held[0]) > MOST_FOOTER_ROWS:
            passed += len(held[0])
            yield held.popleft()
    if not held:
        return
    last = pa.concat_tables(held)
    if options.footer_rows is None:
        data = last[: _rows_of_data(last, passed)]
        data = data[:-1] if _ends_in_bare_total(data, passed) else data
        _refuse_total_among(data, passed)
    else:
        # The reader has counted the notes that had too few cells to be rows.
        data = last[: max(len(last) - max(options.footer_rows - layout.footer_rows, 0), 0)]
    layout.footer_rows += len(last) - len(data)
    yield data


def _rows_of_data(table: pa.Table, passed: int) -> int:
    ending: list[Row] = []
    for place in range(len(table) - 1, max(len(table) - 1 - MOST_FOOTER_ROWS, 0), -1):
        row = _row(table, place)
        if len(row) < 2 or not (_labels(row) or _is_lone(row)):
            break
        ending.insert(0, row)
    if not ending:
        return len(table)
    start = len(table) - len(ending)
    above = _columns(table[:start])
    for place, row in enumerate(ending):
        alike = [other for other in ending if _labels(other) == _labels(row)]
        if _is_total(row, alike, above, passed + start + place + 1):
            _refuse_subtotals(row, _columns(table[: start + place]), passed)
            return start + place
        if _is_note(row, above):
            return start + place
    return len(table)


def _row(table: pa.Table, place: int) -> Row:
    return [cells[place].as_py().strip() or None for cells in table.columns]


def _columns(table: pa.Table) -> list[pa.Array]:
    return [trim(cells.combine_chunks()) for cells in table.columns]


def _is_lone(row: Row) -> bool:
    """One cell, or a heading such as `Source:` with one beside it."""
    filled = [cell for cell in row if cell]
    return len(filled) == 1 or (len(filled) == 2 and filled[0].endswith(":"))


def _labels(row: Row) -> dict[int, str]:
    """The cells that say `Total` or the like, if there are only figures beside them."""
    words = {column: cell for column, cell in enumerate(row) if cell and not _FIGURE.fullmatch(cell)}
    return words if all(map(_MAY_BE_TOTAL.fullmatch, words.values())) else {}


def _is_total(row: Row, alike: list[Row], above: list[pa.Array], number: int) -> bool:
    """`alike` holds the last rows that have its labels. Sorting puts a group called `Total` there too."""
    if not (labels := _labels(row)):
        return False
    plain = [_PLAIN_LABEL.fullmatch(label) for label in labels.values()]
    sums = not any(re.match(rf"(?i)({_NO_SUM})\b", label) for label in labels.values())
    if sums and any(_adds_up(rows, above, len(labels)) for rows in ([row], alike)):
        return all(plain) or _has_gap(row, above)
    gaps = all(_has_gap(other, above) for other in alike)
    for label in labels.values():
        if gaps and re.search(r"(?i)(sub[ -]?|(?<!grand) )totals?:?$", label):
            raise _total_among_rows(number, label)
    if any(_occurs(label, above[column]) for column, label in labels.items()):
        return False
    personal = len(alike) > 1 or any(map(_is_one_answer, row, above))
    if not (total := next((found[0] for found in plain if found and found["total"]), None)):
        return gaps and not personal and bool(_PLAIN_LABEL.fullmatch(labels.get(_first(above), "")))
    if gaps or not personal:
        return True
    if all(_occurs(cell, above[column]) for column, cell in enumerate(row) if cell and column not in labels):
        return False
    raise _total_among_rows(number, total)


def _is_one_answer(cell: str | None, cells: pa.Array) -> bool:
    """A 0 or 1 below a column of both, which is neither their sum nor their mean."""
    if cell not in ("0", "1") or set(cells.unique().drop_null()[:3].to_pylist()) != {"0", "1"}:
        return False
    return int(cell) != int(flags(pc.equal(cells, "1")).sum())


def _ends_in_bare_total(table: pa.Table, passed: int) -> bool:
    """A spreadsheet's AutoSum makes a row of sums with no label. `passed` more rows came before the table."""
    row = _row(table, len(table) - 1) if len(table) > 2 else []
    if len(row) < 2 or not all(_FIGURE.fullmatch(cell) for cell in row if cell):
        return False
    above, many = _columns(table[:-1]), len(table) > SURE_ROWS
    figures = [(cell, cells) for cell, cells in zip(row, above, strict=True) if cell][:MOST_FIGURES]
    # With subtotals among the rows, a column adds up to twice its total.
    times = {_times_over(cell, cells, passed) for cell, cells in figures}
    if _has_gap(row, above):
        found = times & ({1, 2} if many else {1})
    else:
        found = times if many and times in ({1}, {2}) else set()
    if found and not (many and 1 in found):
        detail = f"Row {passed + len(table)} has no label, and looks like a total of other rows. "
        raise ProblemError("total_among_rows", detail + _REMOVE_TOTALS, row=passed + len(table))
    return bool(found)


def _times_over(cell: str, cells: pa.Array, passed: int) -> int:
    """How many times over the column adds up to the cell, or 0 if that is no whole number."""
    if cell == UNCOMPUTED:
        return int(not _occurs(cell, cells))
    for mark in ".,":
        texts = without_units(plain_numbers(pa.concat_arrays([pa.array([cell]), cells.drop_null()]), mark))
        is_number = flags(pc.match_substring_regex(texts, PLAIN_NUMBER))
        numbers = texts.filter(is_number).cast(pa.float64()).to_numpy()
        if is_number[0] and len(numbers) > 2 and math.inf > numbers[0] > max(1, numbers[1:].max()):
            times = float(numbers[1:].sum() / numbers[0])
            # Of a long file only the last rows are in hand, and its total exceeds their sum.
            if 0 < times < 3 and (times < 1 if passed else abs(times - round(times)) < SUM_WITHIN):
                return 1 if passed else round(times)
    return 0


def _has_gap(row: Row, others: list[pa.Array]) -> bool:
    return any(not cell and not cells.null_count for cell, cells in zip(row, others, strict=True))


def _adds_up(rows: list[Row], others: list[pa.Array], labels: int) -> bool:
    """Each column with a margin doubles the count, of which the last rows hold one share."""
    for column, cells in enumerate(others):
        figures = [int(cell) for row in rows if re.fullmatch(r"[0-9]{1,15}", cell := row[column] or "")]
        if max(figures, default=0) > 1:
            counts = cells.filter(pc.match_substring_regex(cells, r"^[1-9]\d{0,11}$")).cast(pa.int64())
            if len(counts) > 1 and pc.sum(counts).as_py() in (sum(figures), sum(figures) * (2**labels - 1)):
                return True
    return False


def _is_note(row: Row, above: list[pa.Array]) -> bool:
    """One cell, which is unlike those above it. Otherwise it is a person of whom little is known."""
    column = _first(above)
    if not (text := row[column]) or not _is_lone(row) or _occurs(text, above[column]):
        return False
    most_gaps = pc.max(pc.count_substring(above[column], " ")).as_py() or 0
    longer = len(row) > 2 and len(text.split()) >= max(SHORTEST_SENTENCE, 2 * most_gaps + 2)
    return opens_a_note(text) or longer


def _first(above: list[pa.Array]) -> int:
    return next((column for column, cells in enumerate(above) if cells.null_count < len(cells)), 0)


def _occurs(text: str, cells: pa.Array) -> bool:
    return bool(pc.any(among(pc.utf8_lower(cells), [text.lower()])).as_py())


def _refuse_subtotals(total: Row, above: list[pa.Array], passed: int) -> None:
    labels = _labels(total)
    for column, cells in enumerate(above):
        found = flags(pc.match_substring_regex(cells, _HOLDS_TOTAL if column in labels else _ONLY_TOTAL))
        if column in labels:
            found = found | flags(pc.equal(cells, labels[column]))
        if found.any():
            raise _total_among_rows(passed + int(found.argmax()) + 1, cells[int(found.argmax())].as_py())


def _refuse_total_among(table: pa.Table, passed: int) -> None:
    """One that opens the table, or has more than notes below it."""
    places = flags(pc.match_substring_regex(table[0], _ONLY_TOTAL)).nonzero()[0].tolist()
    if len(places) != 1 or len(table) < 2 or not (labels := _labels(row := _row(table, places[0]))):
        return
    others = _columns(pa.concat_tables([table[: places[0]], table[places[0] + 1 :]]))
    if _has_gap(row, others) or _adds_up([row], others, 1):
        raise _total_among_rows(passed + places[0] + 1, labels[0])


def _total_among_rows(row: int, label: str) -> ProblemError:
    detail = f"Row {row} holds {quote(label)} and looks like a total of other rows. {_REMOVE_TOTALS}"
    return ProblemError("total_among_rows", detail, row=row)
