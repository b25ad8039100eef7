"""Files that people send by mistake, each with its name and the way to a format that is read."""

import re

from evenhand.errors import ProblemError

SEND = "Send CSV, TSV, JSON, JSON Lines, Parquet, Arrow or xlsx, plain or gzipped."
_SAVE = "Open it in a spreadsheet, and save it as CSV or xlsx."
_NO_TABLE = f"It holds no table that can be read. {SEND}"
# The first characters of formats that we do not read. A binary file's bytes are taken as Latin-1.
_OPENINGS = (
    (r"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd", "packed with bzip2, xz or zstd", "Unpack it, or use gzip."),
    (r"7z\xbc\xaf|Rar!\x1a|.{257}ustar[ \x00]", "a 7z, RAR or tar archive", "Send the file that is in it."),
    (r"<stata_dta>|[\x66-\x73][\x01\x02]\x01", "a Stata file", "In Stata, run `export delimited using rows.csv`."),
    (r"\$FL[23]", "an SPSS file", "In SPSS, choose File, Export, CSV Data."),
    (r"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}", "a SAS file", "In SAS, run PROC EXPORT with DBMS=CSV."),
    (r"RD[XAB][23]\n|X\n\x00\x00", "an R data file", "In R, run `write.csv(rows, 'rows.csv')`."),
    (r"(?i:\s*(%[^\n]*\n\s*)*@relation\s)", "Weka's ARFF", "In Weka's Explorer, choose Save, and the type CSV."),
    (r"\x80[\x02-\x05]", "a Python pickle", "Write the frame with `to_parquet`."),
    (
        r"\x93NUMPY|\x89HDF|FEA1",
        "NumPy's format, HDF5 or Feather 1",
        "Load it in pandas, and write it with `to_parquet`.",
    ),
    (r"Obj\x01|ORC[\x00-\x08\x0b\x0e-\x1f]", "Avro or ORC", "Write it as Parquet."),
    (r"SQLite format 3\x00", "an SQLite database", "Export the table as CSV."),
    (r"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP", "a picture", _NO_TABLE),
    (r"(?i:\s*(<[?!][^>]*>\s*)*<svg[\s>])", "an SVG picture", _NO_TABLE),
    (r"\s*```\w*\s*[\[{]", "JSON between Markdown's lines of ```", "Remove those lines."),
    (r"\s*((//[^\n]*\n|/\*.*?\*/)\s*)++[\[{]", "JSON under a comment, which JSON does not allow", "Remove it."),
    (r"%PDF-|\{\\rtf", "a PDF or RTF document", _NO_TABLE),
    (r"(?i:\s*<(\?xml|!doctype|!--|(html|head|meta|body|div|table)[\s>]))", "HTML or XML", f"{_SAVE} {SEND}"),
)
# What a zip archive holds, where it is a document.
_MEMBERS = (
    ("word/", "a Word document", _NO_TABLE),
    ("ppt/", "a PowerPoint file", _NO_TABLE),
    ("Index/", "a Numbers file", _SAVE),
)


def refuse_other_format(opening: str) -> None:
    for pattern, name, advice in _OPENINGS:
        if re.match(pattern, opening, re.DOTALL):
            raise _unsupported(name, advice)


def other_archive(members: list[str]) -> ProblemError:
    for start, name, advice in _MEMBERS:
        if any(member.startswith(start) for member in members):
            return _unsupported(name, advice)
    return _unsupported("a zip archive", "Send the file that is in it, or gzip that.")


def not_text() -> ProblemError:
    return _unsupported("not text: it holds bytes such as NUL", f"{SEND} If it is text, give `encoding`.")


def running_text() -> ProblemError:
    return _unsupported("running text, such as a letter, and no table", f"{SEND} If it is a table, give `delimiter`.")


def _unsupported(name: str, advice: str) -> ProblemError:
    return ProblemError("unsupported_format", f"The file is {name}. {advice}", 415)
