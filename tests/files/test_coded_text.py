"""A large Parquet file's text stays coded while it is read. It must give what the same cells written out do."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from evenhand.ingest.typed import FEWEST_CODED_ROWS, read_parquet
from evenhand.limits import Limits
from tests.files.harness import cells, converted, parquet, read, refusal

ROWS = 3 * FEWEST_CODED_ROWS
VALUES = {
    "group": ["a", " a", "b", "", None, "NA"],
    "amount": ["1,5", "2", "", None],
    "day": ["31/01/2026", "01/02/2026", None],
    "answer": ['{"hired": "yes"}', '{"hired": "no"}', None],
}


def table(kind):
    random = np.random.default_rng(0)
    # Sorted, so that each row group has another dictionary.
    picks = {name: random.integers(0, len(own), ROWS) for name, own in VALUES.items()}
    picks["day"].sort()
    return pa.table({name: pa.array(own).take(picks[name]).cast(kind) for name, own in VALUES.items()})


@pytest.mark.parametrize("options", [{}, {"footer_rows": 2}, {"columns": "day,answer.hired"}], ids=str)
@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())], ids=str)
def test_it_is_stored_and_described_as_plain_text_is(kind, options, tmp_path):
    coded = parquet(table(kind), row_group_size=FEWEST_CODED_ROWS)
    (tmp_path / "coded").write_bytes(coded)
    assert all(map(pa.types.is_dictionary, next(read_parquet(tmp_path / "coded", Limits())).schema.types))
    written_out = parquet(table(pa.string()), use_dictionary=False)
    with converted(coded, written_out, **options) as (ours, plain):
        assert ours.rows == plain.rows < ROWS
        assert (ours.columns, ours.time_ranges) == (plain.columns, plain.time_ranges)
        assert pq.read_table(ours.path).equals(pq.read_table(plain.path))


def test_a_repeated_column_must_agree():
    first = table(pa.string())["group"]
    assert read(parquet({"g": first, "G": first})).rows < ROWS
    assert refusal(read, parquet({"g": first, "G": first[::-1]})).code == "duplicate_column"


@pytest.mark.parametrize("limit", [{"max_upload_bytes": 10**7}, {"max_cell_bytes": 999}], ids=str)
def test_codes_do_not_carry_long_texts_past_a_limit(limit):
    file = parquet({"g": pa.DictionaryArray.from_arrays(np.zeros(ROWS, np.int32), ["x" * 1000])})
    assert refusal(read, file, limits=Limits(**limit)).members["limit"] == f"EVENHAND_{next(iter(limit)).upper()}"


@pytest.mark.parametrize("encoding", [None, "PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
@pytest.mark.parametrize(
    "values", [["a"] * ROWS, [None] * ROWS, [None] * (ROWS - 2) + ["a", "b"]], ids=["one", "none", "few"]
)
def test_a_column_that_is_small_for_another_reason_is_read_too(values, encoding):
    given = {"g": pa.array(values, pa.string()), "h": np.ones(ROWS, int)}
    options = {"use_dictionary": False, "column_encoding": {"g": encoding}} if encoding else {}
    assert cells(parquet(given, row_group_size=50_001, **options))["g"] == values
