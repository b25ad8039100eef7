"""Many rows of categories are counted by their distinct rows, which must change nothing."""

import numpy as np
import pyarrow as pa
import pytest

from evenhand.core.counting.distinct_rows import FEWEST_ROWS
from evenhand.errors import ProblemError
from tests.core.harness import run

ROWS = 2 * FEWEST_ROWS
SCHEMA = {
    "decision": {"column": "d"},
    "label": {"column": "y"},
    "protected": [{"column": "g"}],
    "contexts": [{"column": "c"}],
}
FORMS = {
    "plain": lambda cells: cells,
    "dictionary": lambda cells: cells.dictionary_encode(),
    "text coded, and the rest sliced": lambda cells: (
        cells.dictionary_encode(null_encoding="encode")
        if cells.type == pa.string()
        else pa.concat_arrays([cells[:3], cells])[3:]
    ),
    "empty cells in the dictionary": lambda cells: cells.dictionary_encode(null_encoding="encode"),
}


def columns():
    random = np.random.default_rng(0)
    values = {"g": ["a", "A ", "b", "unknown", None], "c": [1.0, 2.5, None], "d": ["yes", "no", ""], "y": [True, False]}
    return {name: pa.array(own).take(random.integers(0, len(own), ROWS)) for name, own in values.items()}


@pytest.mark.parametrize("form", FORMS)
def test_the_result_is_that_of_reading_row_by_row(form):
    given = columns()
    row_by_row = run({"context_schema": SCHEMA | {"count": "n"}}, given | {"n": np.ones(ROWS, int)})
    found = run({"context_schema": SCHEMA}, {name: FORMS[form](cells) for name, cells in given.items()})
    assert found["measurements"] == row_by_row["measurements"]
    assert found["findings"] == row_by_row["findings"]
    assert found["data"]["rows"] == found["data"]["people"] == ROWS
    assert found["data"]["missing"]["c"] == given["c"].null_count


@pytest.mark.parametrize("form", FORMS)
def test_an_error_names_the_first_wrong_row(form):
    decisions = ["yes", "no"] * (ROWS // 2)
    decisions[40_000], decisions[50_000], decisions[60_000] = "perhaps", "maybe", "perhaps"
    given = columns() | {"d": pa.array(decisions)}
    with pytest.raises(ProblemError, match="Row 40001 of column 'd' holds 'perhaps'"):
        run({"context_schema": SCHEMA}, {name: FORMS[form](cells) for name, cells in given.items()})
