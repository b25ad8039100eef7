import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.examples import SMALL_ROWS, SMALL_SPEC


def test_the_same_name_makes_the_next_version_unless_nothing_changed(api):
    named = {"name": "hiring", **SMALL_SPEC}
    answers = [api.post("/v1/specs", json=body) for body in (named, named | {"seed": 0}, named | {"seed": 1}, named)]
    assert [(answer.status_code, answer.json()["version"]) for answer in answers] == [
        (201, 1),
        (200, 1),
        (201, 2),
        (201, 3),
    ]
    assert answers[0].json()["sha256"] == answers[3].json()["sha256"] != answers[2].json()["sha256"]
    assert api.audit(spec_name="hiring", rows=SMALL_ROWS)["spec_version"] == 3
    assert [spec["version"] for spec in api.listed("/v1/specs", name="hiring")] == [3, 2, 1]


def test_a_stored_spec_has_its_defaults_written_out_and_can_be_posted_again(sqlite_api):
    stored = sqlite_api.created("/v1/specs", json={"name": "n", "preset": "four_fifths", **SMALL_SPEC})
    spec = stored["spec"]
    assert (spec["confidence"], spec["conditioning"]["weights"], spec["policy"][0]["min"]) == (0.95, "size", 0.8)
    again = sqlite_api.post("/v1/specs", json=spec)
    assert (again.status_code, again.json()["id"]) == (200, stored["id"])


def test_an_inline_spec_never_becomes_a_version_of_its_name(api):
    audit = api.audit(spec={"name": "hiring", **SMALL_SPEC}, rows=SMALL_ROWS)
    assert (audit["spec_name"], audit["spec_version"], api.listed("/v1/specs", name="hiring")) == (None, None, [])


def test_versions_posted_at_once_are_numbered_without_gaps(api):
    with ThreadPoolExecutor(6) as pool:
        made = pool.map(
            lambda seed: api.created("/v1/specs", json={"name": "n", "seed": seed, **SMALL_SPEC}), range(12)
        )
    assert sorted(spec["version"] for spec in made) == list(range(1, 13))


@pytest.mark.parametrize(
    ("schema", "field", "says"),
    [
        ({"score": {"column": "s", "threshold": [0.3, 0.5]}}, "score.threshold", "`sweep`"),
        ({"decision": "hired"}, "decision", "an object"),
        ({"protected": [{"column": "age", "bins": 3}]}, "protected.0.bins", "a list"),
        ({"protected": [{"column": "age", "bins": [25, "old"]}]}, "protected.0.bins.1", "a number"),
        ({"positive_is": "good"}, "positive_is", "'favourable' or 'adverse'"),
    ],
)
def test_a_wrong_field_is_named_once_and_in_plain_words(sqlite_api, schema, field, says):
    spec = {"name": "s", "context_schema": SMALL_SPEC["context_schema"] | schema}
    (error,) = sqlite_api.post("/v1/specs", json=spec).json()["errors"]
    assert (error["field"], says in error["message"]) == (f"context_schema.{field}", True), error
    assert not re.search(r"float|literal|Quantiles|valid dict|instance", error["message"])
