"""Each doubt about the data refuses the audit, blocks a check or is only told; and the spec can settle it."""

from dataclasses import replace

import pyarrow as pa
import pytest

from evenhand.core.specs.resolve import resolve
from evenhand.limits import Limits
from evenhand.schemas.spec import Spec
from tests.core.harness import only, run
from tests.core.samples import COUNTED, close, counts, refusal, spec
from tests.support import in_memory
from tests.support.in_memory import source_of

GAP = {"metric": "demographic_parity", "max": 0.1}
FAIR = counts(("a", 1000, 2000), ("b", 1000, 2000))
UNFAIR = counts(("a", 1100, 2000), ("b", 1800, 2000))
HIRED = {"decision": {"column": "h", "positive": ["hired"]}}


def ruled(schema=None, rule=GAP, **settings):
    return spec("demographic_parity", schema=COUNTED | (schema or {}), policy=[rule], **settings)


def worded(rows, yes="hired", no="rejected"):
    return [row | {"h": yes if row["h"] else no} for row in rows]


def more(g, h, n):
    return [{"g": g, "r": "x", "h": h, "n": n}]


def judged(result):
    return result["checks"][0]["outcome"], result["checks"][0]["reason_code"]


def codes(result):
    return [note["code"] for note in result["findings"]]


def blocked_by(code, result):
    return judged(result) == ("inconclusive", code) and code in codes(result)


def rates(result):
    return {group["group"][0]: group["value"] for group in result["measurements"][0]["groups"]}


@pytest.mark.parametrize("blank", [None, "", "N/A"])
def test_blanks_with_no_negative_are_refused(blank):
    error = refusal(ruled(HIRED), worded(UNFAIR, no=blank))
    assert (error.code, "decision.blank" in error.detail) == ("ambiguous_blank", True)


def test_the_spec_says_what_a_blank_means():
    def result(blank):
        return run(ruled({"decision": HIRED["decision"] | {"blank": blank}}), worded(UNFAIR, no=None))

    assert (rates(result("negative")), judged(result("negative"))[0]) == ({"a": 0.55, "b": 0.9}, "fail")
    assert blocked_by("decisions_missing", result("missing"))


@pytest.mark.parametrize("word", [".", "\\N", "NA", "?", "#N/A", "null"])
def test_a_word_for_no_value_is_missing_unless_it_is_listed(word):
    rows = worded(FAIR) + more("a", word, 500) + more("b", word, 500)
    assert rates(run(ruled(HIRED), rows)) == {"a": 0.5, "b": 0.5}
    listed = {"decision": HIRED["decision"] | {"negative": ["rejected", word]}}
    assert rates(run(ruled(listed), rows)) == {"a": 0.4, "b": 0.4}


@pytest.mark.parametrize("rows", [FAIR, UNFAIR])
def test_undecided_rows_block_any_verdict(rows):
    result = run(ruled(HIRED), worded(rows) + more("a", "Pending review", 100))
    assert blocked_by("undecided_values", result)
    assert "“rejected” (" in only(result["findings"], code="several_negative_values")["message"]


def test_a_few_undecided_rows_among_thousands_block_nothing():
    result = run(ruled(HIRED), worded(FAIR) + more("a", "Withdrawn", 6))
    assert (judged(result)[0], "undecided_values" in codes(result)) == ("pass", True)


def test_excluded_rows_are_counted_by_group_and_named_in_the_pass():
    exclude = {"exclude": [{"column": "h", "values": ["pending"], "reason": "Not decided yet."}]}
    result = run(ruled(HIRED | exclude), worded(FAIR) + more("a", "Pending", 500) + more("b", "Pending", 20))
    (excluded,) = result["data"]["excluded"]
    assert [(group["group"], group["people"], group["of"]) for group in excluded["groups"]] == [
        ("a", 500, 2500),
        ("b", 20, 2020),
    ]
    assert (judged(result)[0], rates(result)) == ("pass", {"a": 0.5, "b": 0.5})
    assert "520 people by `exclude`" in result["checks"][0]["reason"]
    assert "20% of group “a”" in only(result["findings"], code="exclusion_uneven")["message"]


def test_excluding_everyone_is_no_pass():
    exclude = {"exclude": [{"column": "r", "values": ["x"], "reason": "All."}]}
    assert judged(run(ruled(exclude), FAIR)) == ("inconclusive", "undefined")


@pytest.mark.parametrize("slip", ["hird", "hierd", "hired!"])
def test_a_mistyped_positive_value_is_refused(slip):
    rows = worded(UNFAIR) + more("a", "offered", 50)
    error = refusal(ruled({"decision": {"column": "h", "positive": [slip, "offered"]}}), rows)
    assert (error.code, slip in error.detail, "“hired”" in error.detail) == ("near_miss_value", True, True)


def test_a_mistyped_value_in_a_merge_is_refused():
    rows = counts(("white", 50, 100), ("black", 20, 100), ("asian", 50, 100))
    protected = {"protected": [{"column": "g", "merge": {"other": ["blakc", "asian"]}}]}
    assert refusal(ruled(protected), rows).code == "near_miss_value"


def test_a_final_full_stop_makes_no_second_value():
    dotted = [row | {"g": row["g"] + "x."} for row in worded(UNFAIR, ">50K.", "<=50K.")]
    plain = [row | {"g": row["g"] + "x"} for row in worded(UNFAIR, ">50K", "<=50K")]
    result = run(ruled({"decision": {"column": "h", "positive": [">50K"]}}), plain + plain + dotted)
    assert rates(result) == {"ax": 0.55, "bx": 0.9}


def test_a_label_that_is_read_backwards_is_refused():
    cells = {(0, 0): 400, (0, 1): 100, (1, 0): 100, (1, 1): 400}
    rows = [{"g": g, "h": h, "y": y, "n": n} for g in "ab" for (h, y), n in cells.items()]
    decision = {"decision": {"column": "h", "positive": [0]}}
    error = refusal(ruled(decision | {"label": {"column": "y"}}), rows)
    assert (error.code, "`label.positive`" in error.detail) == ("decision_opposes_label", True)
    assert run(ruled(decision | {"label": {"column": "y", "positive": [0]}}), rows)["data"]["accuracy"]["value"] == 0.8


@pytest.mark.parametrize("word", ["Unknown", "Declined to state", "PREFER_NOT_TO_SAY", "Not provided"])
def test_an_unknown_group_is_no_group_but_is_shown_with_its_rate(word):
    rows = FAIR + counts((word, 10, 100))
    result = run(ruled(), rows)
    assert (list(rates(result)), result["data"]["unknown"]) == (["a", "b"], {"g": 100})
    assert result["data"]["unknown_rates"]["g"]["value"] == close(0.1)
    assert (judged(result)[0], "excused_group_is_worse" in codes(result)) == ("pass", True)
    assert "100 people of no known group" in result["checks"][0]["reason"]
    assert judged(run(ruled({"protected": [{"column": "g", "unknown": []}]}), rows))[0] == "fail"


def test_a_group_called_na_stays_a_group():
    result = run(ruled(), FAIR + counts(("NA", 10, 100)))
    assert (judged(result)[0], "possibly_unknown_group" in codes(result)) == ("fail", True)


@pytest.mark.parametrize("code", [8888, 999, -99])
def test_a_code_among_ages_is_refused_until_it_is_listed(code):
    rows = counts((25, 300, 1000), (45, 500, 1000), (70, 500, 1000), (code, 900, 1000))
    error = refusal(ruled({"protected": [{"column": "g", "bins": [40]}]}), rows)
    assert (error.code, str(code) in error.detail) == ("code_among_numbers", True)
    result = run(ruled({"protected": [{"column": "g", "bins": [40], "unknown": [code]}]}), rows)
    assert (rates(result), result["data"]["unknown"]) == ({"<40": 0.3, ">=40": 0.5}, {"g": 1000})


def test_a_missing_code_for_one_column_does_not_remove_a_group_from_another():
    rows = counts((1, 500, 1000), (2, 500, 1000), (3, 100, 1000)) + more(1, 3, 10)
    assert refusal(ruled({"missing": [3]}), rows).code == "ambiguous_missing"
    assert rates(run(ruled({"decision": {"column": "h", "missing": [3]}}), rows)) == {"1": 0.5, "2": 0.5, "3": 0.1}


def test_a_total_among_the_groups_is_refused_but_a_real_group_of_that_name_is_not():
    assert refusal(ruled(), UNFAIR + counts(("All", 2900, 4000))).code == "total_among_rows"
    assert "All" in rates(run(ruled(), UNFAIR + counts(("All", 300, 700))))


@pytest.mark.parametrize(("in_a", "in_b", "blocks"), [(400, 0, True), (400, 400, False), (80, 0, False)])
def test_unevenly_missing_decisions_block_a_pass(in_a, in_b, blocks):
    assert blocked_by("decisions_missing", run(ruled(), FAIR + more("a", None, in_a) + more("b", None, in_b))) == blocks


def test_a_group_is_not_excused_as_small_because_its_decisions_are_missing():
    rows = FAIR + counts(("c", 5, 10)) + more("c", None, 500)
    assert blocked_by("decisions_missing", run(ruled(small_groups={"min_share": 0.02}), rows))


def test_missing_decisions_do_not_excuse_a_gap():
    assert judged(run(ruled(), UNFAIR + more("a", None, 400)))[0] == "fail"


@pytest.mark.parametrize("selected", [0, 2000])
def test_one_decision_for_everyone_is_no_pass(selected):
    assert blocked_by("one_outcome", run(ruled(), counts(("a", selected, 2000), ("b", selected, 2000))))


def test_nobody_passes_by_excusing_most_people():
    rows = FAIR + counts(*((f"small {at}", 0, 99) for at in range(50)))
    result = run(ruled(small_groups={"min_size": 100}), rows)
    assert blocked_by("low_coverage", result)
    assert result["measurements"][0]["coverage"] == 1


def test_a_pass_names_the_small_group_and_the_setting():
    result = run(ruled(small_groups={"min_size": 30}), FAIR + counts(("c", 0, 25)))
    assert "Left out: 25 people in “c”, by `small_groups.min_size` of 30." in result["checks"][0]["reason"]
    assert "0% of the 25 people in group “c”" in only(result["findings"], code="excused_group_is_worse")["message"]


@pytest.mark.parametrize(
    "limit",
    [
        {"metric": "demographic_parity", "max": 10},
        {"metric": "demographic_parity", "min": 0.8},
        {"metric": "demographic_parity", "max": -0.1},
        {"metric": "disparate_impact", "min": 80},
        {"metric": "disparate_impact", "max": 0.8},
    ],
)
@pytest.mark.parametrize("rows", [FAIR, UNFAIR])
def test_a_limit_that_tests_nothing_gives_no_verdict(limit, rows):
    assert blocked_by("limit_ineffective", run(ruled(rule=limit), rows))


def test_a_maximum_ratio_holds_for_every_group():
    rule = {"metric": "disparate_impact", "min": 0.8, "max": 1.25}
    given = spec(schema=COUNTED, reference="a", policy=[rule])
    assert judged(run(given, FAIR + counts(("c", 1050, 2000))))[0] == "pass"
    assert blocked_by("group_beyond_limit", run(given, FAIR + counts(("c", 1800, 2000))))


def test_a_threshold_beside_a_decision_is_said_to_be_unused():
    rows = [row | {"s": 0.3} for row in FAIR]
    assert "threshold_unused" in codes(run(ruled({"score": {"column": "s", "threshold": 0.5}}), rows))


def audit_batches(given, *batches):
    """Each batch is its rows, and what the service would know of it."""
    sources = [replace(source_of(pa.Table.from_pylist(rows)), **known) for rows, known in batches]
    return in_memory.audit(resolve(Spec.model_validate(given), Limits()), sources, Limits())


def test_a_fair_version_does_not_hide_an_unfair_one():
    live, shadow = counts(("a", 200, 500), ("b", 350, 500)), counts(("a", 5000, 10_000), ("b", 5000, 10_000))
    result = audit_batches(ruled(), (live, {"model_version": "1"}), (shadow, {"model_version": "2"}))
    assert blocked_by("mixed_versions", result)
    assert "version “1” alone fails" in result["checks"][0]["reason"]
    result = audit_batches(ruled(), (FAIR, {"model_version": "1"}), (shadow, {"model_version": "2"}))
    assert (judged(result)[0], "several_versions" in codes(result)) == ("pass", True)


def test_an_id_repeats_only_within_a_version():
    rows = [{"id": at, "g": "ab"[at % 2], "h": at % 3 == 0} for at in range(60)]
    given = spec(schema={"id": "id"})
    people = [
        audit_batches(given, (rows, {"model_version": "1"}), (rows, {"model_version": other}))["data"]["people"]
        for other in "12"
    ]
    assert people == [60, 120]


@pytest.mark.parametrize(("size", "people"), [(1, 2), (60, 60)])
def test_a_repeated_batch_counts_once_unless_chance_explains_it(size, people):
    rows = [{"g": "ab"[at % 2], "h": at % 3 == 0} for at in range(size)]
    result = audit_batches(spec(), *[(rows, {"digest": "same"})] * 2)
    assert (result["data"]["people"], "repeated_batch" in codes(result)) == (people, size > 1)


def test_a_label_alone_gives_base_rates():
    rows = [row | {"y": row["h"]} for row in UNFAIR]
    (found,) = run(spec(schema=COUNTED | {"decision": None, "label": {"column": "y"}}), rows)["measurements"]
    assert (found["metric"], found["value"]) == ("base_rate_parity", close(0.35))


def test_a_label_alone_cannot_be_explored():
    given = spec(schema={"decision": None, "label": {"column": "h"}}, explore={"contexts": ["r"]})
    assert refusal(given, FAIR).code == "missing_input"


def test_a_binned_column_with_no_codes_can_be_explored():
    rows = [row | {"age": age} for row in FAIR for age in (20, 60)]
    age = {"column": "age", "bins": [40], "unknown": []}
    given = spec(schema=COUNTED | {"protected": [{"column": "g"}, age]}, explore={"subgroups": {"columns": ["age"]}})
    assert run(given, rows)["data"]["unknown"] == {"g": 0, "age": 0}
