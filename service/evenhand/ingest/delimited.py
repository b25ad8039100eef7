"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.csv as arrow_csv

from evenhand.errors import ProblemError
from evenhand.ingest.footer import opens_a_note
from evenhand.ingest.header import ROWS_LOOKED_AT, Header, find_header, without_repeats
from evenhand.ingest.other_formats import running_text
from evenhand.ingest.problems import cell_too_long, too_many_columns
from evenhand.ingest.quotes import Quotes, unclosed_quote
from evenhand.limits import Limits
from evenhand.schemas.batch import MOST_FOOTER_ROWS, Layout, ReadOptions

DELIMITERS = ",;\t|"
SNIFFED_CHARACTERS = 20_000
SNIFFED_LINES = 100
WORDS_IN_A_CLAUSE = 3
# Arrow reads an unclosed quote to the end of the file without a word. This last row shows whether it did.
END = "\x1e\x03end"
_SIMPLE_WORDS = re.compile(r"[\w.-]+")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n?', re.IGNORECASE)


def read_delimited(text: TextIO, options: ReadOptions, limits: Limits, layout: Layout) -> Iterator[pa.Table]:
    # Arrow reads the file in blocks, and fails on a row that is longer than one.
    block = max(limits.max_cell_bytes, 2**20) + 2**16
    head = text.read(block)
    lines = io.StringIO(head, newline="").readlines()
    if len(head) == block and not (lines := lines[:-1]):
        raise cell_too_long(limits)
    if declared := _DECLARED.fullmatch(lines[0]):
        head, lines[0] = "\n" + head[len(lines[0]) :], "\n"
    quotes = _dialect(lines, options.delimiter or (declared[1] if declared else None), limits)
    layout.delimiter = delimiter = quotes.delimiter
    header, lines_above = _header(lines, quotes, options, limits)
    layout.header_row, layout.label_rows = header.row, header.label_rows
    quotes.spaced = delimiter != " " and f"{delimiter} " in lines[max((header.row or 1) - 1, 0)]
    ending = "\n" + delimiter.join([END] * len(header.names)) + "\n"
    first = head[sum(map(len, lines[:lines_above])) :] + text.readline(block)
    piece = min(max(2**17, 2**12 * len(header.names)), block)
    body = map(quotes.for_arrow, chain([first], iter(lambda: text.read(piece) + text.readline(block), ""), [ending]))
    ended = False
    for table in without_repeats(_parse(body, header, quotes, block, limits, options.footer_rows, layout), header):
        ended = bool(len(table)) and table[0][-1].as_py() == END
        yield table[:-1] if ended else table
    if quotes.may_hide_rows or not ended:
        text.seek(0)
        quotes.require_paired(map(quotes.for_arrow, islice(text, lines_above, None)), lines_above)
    if not ended:
        raise unclosed_quote()


def _dialect(lines: list[str], given: str | None, limits: Limits) -> Quotes:
    csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.max_cell_bytes, 2**22))
    sample = ""
    for number, line in enumerate(islice(filter(str.strip, lines), SNIFFED_LINES)):
        if number > 5 and len(sample) > SNIFFED_CHARACTERS:
            break
        sample += line[:SNIFFED_CHARACTERS]
    found, escape = _plain_dialect(sample) or _sniffed_dialect(sample)
    delimiter = given or found
    # R's header has no cell for the names of the rows.
    widths = [len(row) for row in csv.reader(map(str.strip, sample.splitlines()), delimiter=" ", skipinitialspace=True)]
    in_columns = len(set(widths[1:])) == 1 and widths[0] > 1 and widths[1] - widths[0] in (0, sample.startswith('"'))
    if in_columns and delimiter in (" ", "", None):
        return Quotes(" ", escape, aligned=True)
    if not given and _is_running_text(list(csv.reader(sample.splitlines(), delimiter=delimiter or ","))):
        raise running_text()
    return Quotes(delimiter or ",", escape)


def _plain_dialect(sample: str) -> tuple[str, None] | None:
    """The sniffer is slow to load. Lines that hold only simple words, and equally many of one separator, need none."""
    marks = {_SIMPLE_WORDS.sub("", line) for line in sample.splitlines()}
    only = marks.pop() if len(marks) == 1 else ""
    return (only[0], None) if len(set(only)) == 1 and only[0] in DELIMITERS else None


def _sniffed_dialect(sample: str) -> tuple[str | None, str | None]:
    """The separator, and the character that escapes a quote."""
    import clevercsv

    if not (dialect := clevercsv.Sniffer().sniff(sample, delimiters=list(DELIMITERS))):
        return None, None
    return dialect.delimiter, "\\" if dialect.escapechar == "\\" and '\\"' in sample else None


def _is_running_text(rows: list[list[str]]) -> bool:
    """Sentences have many words between their commas, and no fixed number of commas."""
    if len(set(map(len, rows))) == 1 and len(rows[0]) > 1:
        return False
    words = [len(cell.split()) for row in rows for cell in row if cell]
    wordy = sum(words) >= WORDS_IN_A_CLAUSE * len(words)
    terse = [
        len(row) for row in rows if len(row) > 1 and all(0 < len(cell.split()) < WORDS_IN_A_CLAUSE for cell in row)
    ]
    widths = Counter(len(row) for row in rows if len(row) > 1 and row[-1])
    return wordy and len(terse) < 3 and max(widths.values(), default=0) < 0.7 * len(rows)


def _header(lines: list[str], quotes: Quotes, options: ReadOptions, limits: Limits) -> tuple[Header, int]:
    delimiter = quotes.delimiter
    readable = map(quotes.for_arrow, lines) if quotes.aligned else lines
    reader = csv.reader(readable, delimiter=delimiter, escapechar=quotes.escape, skipinitialspace=delimiter != " ")
    rows, line_after = [], [0]
    for row in islice(reader, (options.header_row or 0) + ROWS_LOOKED_AT):
        if len(row) > limits.max_columns:
            raise too_many_columns(limits)
        rows.append(row)
        line_after.append(reader.line_num)
    # Between commas, one cell too many may be the rest of a decimal number. R puts its row names in quotes.
    quoted = lines[line_after[-2]].startswith('"') and lines[0].startswith('"')
    header = find_header(rows, options, "any" if quoted else "numbers" if delimiter != "," else None)
    return header, line_after[header.rows_above]


def _parse(
    body: Iterator[str],
    header: Header,
    quotes: Quotes,
    block: int,
    limits: Limits,
    footer_rows: int | None,
    layout: Layout,
) -> Iterator[pa.Table]:
    delimiter, escape = quotes.delimiter, quotes.escape
    ragged: list[ProblemError] = []
    # A line that reads as a note is one only if no row follows it.
    notes: list[ProblemError] = []
    skipped = rows = rows_above_notes = 0

    def on_ragged(row: Any) -> str:
        nonlocal skipped, rows_above_notes
        if not row.text.strip(f' \t"\x1a{delimiter}'):
            skipped += 1
            return "skip"
        most_notes = footer_rows if footer_rows is not None else MOST_FOOTER_ROWS if opens_a_note(row.text) else 0
        if END not in row.text and len(notes) < most_notes:
            rows_above_notes = rows_above_notes if notes else row.number - skipped - 1
            notes.append(_ragged(row, row.number - skipped, delimiter))
            skipped += 1
            return "skip"
        ragged.append(unclosed_quote() if END in row.text else _ragged(row, row.number - skipped, delimiter))
        return "error"

    places = [str(place) for place in range(len(header.names))]
    reading = arrow_csv.ReadOptions(column_names=places, block_size=block, use_threads=False)
    parsing = arrow_csv.ParseOptions(
        delimiter=delimiter, escape_char=escape or False, newlines_in_values=True, invalid_row_handler=on_ragged
    )
    converting = arrow_csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string()), check_utf8=False)
    try:
        for part in arrow_csv.open_csv(_Utf8(body), reading, parsing, converting):
            rows += part.num_rows
            yield pa.Table.from_arrays([quotes.unquoted(cells, len(places)) for cells in part.columns], header.names)
    except pa.ArrowInvalid:
        raise (ragged[0] if ragged else cell_too_long(limits)) from None
    if notes and rows - 1 > rows_above_notes:  # The last row is our END marker.
        raise notes[0]
    layout.footer_rows = len(notes)


def _ragged(row: Any, number: int, delimiter: str) -> ProblemError:
    detail = (
        f"Row {number} under the header has {row.actual_columns} cells, but the header has {row.expected_columns}, "
        f"reading {delimiter!r} as the separator. Put quotes around cells that hold it, and remove any note below the "
        "table; or give `delimiter`, `header_row` or `footer_rows`."
    )
    return ProblemError("ragged_rows", detail, row=number)


class _Utf8(io.RawIOBase):
    """Pieces of whole lines as the stream of bytes that Arrow reads."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self._waiting, self._in_quotes = pieces, b"", False

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        """Arrow holds 32 reads in hand, so they are short; but it lets no row span more than two of them."""
        while not self._waiting or (self._in_quotes and len(self._waiting) < size):
            if (piece := next(self._pieces, None)) is None:
                break
            self._waiting += piece.encode()
            self._in_quotes ^= '"' in piece and piece.count('"') % 2 == 1
        taken, self._waiting = self._waiting[:size], self._waiting[size:]
        return taken
