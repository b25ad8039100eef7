"""The quick way to canonical JSON gives the bytes of the library."""

import rfc8785
from hypothesis import example, given
from hypothesis import strategies as st

from evenhand.core.judging.digest import canonical

TEXTS = st.text() | st.sampled_from(["1.0,", "-0]", "1e-07", 'a"b', "Málaga", "\U0001f600", "\uff21"])
LEAVES = st.none() | st.booleans() | st.integers(-(2**53) + 1, 2**53 - 1) | TEXTS
LEAVES |= st.floats(allow_nan=False, allow_infinity=False)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=12)


@given(st.dictionaries(TEXTS, VALUES, max_size=4))
@example({"1.0": [1.0, -0.0, 10.0, 1.05, -0.5, 1e-5, -1.5e-6, 1e-7, 1e16, 1.2e20, 1e21, 5e-324, 100, "-0.0", True]})
@example({"\U0001f600": 1, "\uff21": 2})
def test_any_json_is_spelled_as_the_library_spells_it(value):
    assert canonical(value) == rfc8785.dumps(value)
