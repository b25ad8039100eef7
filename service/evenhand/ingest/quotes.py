"""The ways of quoting that Arrow's CSV reader does not know, and the slip that it does not notice."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from evenhand.errors import ProblemError


@dataclass
class Quotes:
    delimiter: str
    # Spark writes a quote within quotes as \".
    escape: str | None
    # A space comes between the delimiter and a quote, as in `a, "b, c"`.
    spaced: bool = False
    # Any run of spaces parts two cells.
    aligned: bool = False
    seen: bool = False
    may_hide_rows: bool = False

    def for_arrow(self, lines: str) -> str:
        self.seen = self.seen or '"' in lines
        if self.aligned and re.search(r"(?m)^ |  | \r?$", lines):
            lines = re.sub(r'(?m)("[^"]*")|^ +| +(?=\r?$)|( ) +', r"\1\2", lines)
        if not self.escape and "\\" in lines and '\\"' in lines:
            lines = self._doubled(lines)
        if self.escape:  # A backslash that escapes nothing is part of the text.
            lines = re.sub(r'\\[\\"]?', lambda found: found[0].ljust(2, "\\"), lines)
        return lines.replace(f'{self.delimiter} "', f'{self.delimiter}"') if self.spaced else lines

    def _doubled(self, lines: str) -> str:
        """The first \\" may come below the lines that were sniffed. These cells can be read in no other way."""
        end = re.escape(self.delimiter) + r"\r\n"
        cell = rf'(?<![^{end}])"(?:[^"\\\r\n]|\\.)*+"(?![^{end}])'
        telling = re.compile(rf'\\"[^"{end}]')

        def doubled(found: re.Match[str]) -> str:
            if not telling.search(found[0]):
                return found[0]
            return re.sub(r'\\([\\"])', lambda escaped: '""' if escaped[1] == '"' else "\\", found[0])

        return re.sub(cell, doubled, lines)

    def unquoted(self, cells: pa.Array, width: int) -> pa.Array:
        """Arrow keeps the quotes of a cell that has a space before them."""
        if not self.seen:
            return cells
        if not self.may_hide_rows:
            lines = cells.filter(pc.match_substring_regex(cells, r"[\r\n]"))
            self.may_hide_rows = bool(
                pc.any(pc.greater_equal(pc.count_substring(lines, self.delimiter), width - 1)).as_py()
            )
        if not pc.any(pc.starts_with(cells, ' "')).as_py():
            return cells
        return pc.replace_substring_regex(cells, r'^ "([^"]*)"\s*$', r"\1")

    def require_paired(self, lines: Iterable[str], lines_above: int) -> None:
        """Two stray quotes make one cell of all the rows between them. Then the second is not at a cell's end."""
        reader = csv.reader(lines, delimiter=self.delimiter, escapechar=self.escape, strict=True)
        sound = 0
        try:
            for _ in reader:
                sound = reader.line_num
        except csv.Error:
            raise unclosed_quote(lines_above + sound + 1) from None


def unclosed_quote(line: int | None = None) -> ProblemError:
    where = f" in line {line}" if line else ""
    detail = f"A double quote{where} opens a cell and does not close it. Close or remove it; or the file is cut off."
    return ProblemError("unclosed_quote", detail)
