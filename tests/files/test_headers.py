"""Telling names from people at the top of a table, and in files that were joined."""

import pytest

from tests.files.harness import cells, read, refusal, workbook

PEOPLE = [[number, "fm"[number % 2], ["yes", "no", "no"][number % 3], 20 + number] for number in range(1, 25)]
NAMES = ["id", "sex", "hired", "years"]
WORDS = [[sex, ["White", "Black"][number % 4 // 2], hired] for number, sex, hired, _ in PEOPLE]


def as_csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.fixture(params=[as_csv, lambda rows: workbook(S=rows)], ids=["csv", "xlsx"])
def saved(request):
    return request.param


@pytest.mark.parametrize(
    "rows",
    [
        PEOPLE,
        WORDS,
        [["f", "yes"], ["m", "no"]] * 10,
        [[f"Person {chr(65 + at)}", f"p{at}@example.com", f"2026-03-{at + 10}"] for at in range(12)],
        [[39, "Clerk", "Male", "<=50K"], [50, "Clerk", "Female", ">50K"], [38, "Cook", "Male", "<=50K"]],
    ],
    ids=lambda rows: str(rows[0]),
)
def test_a_file_with_no_header_needs_names(saved, rows):
    problem = refusal(read, saved(rows))
    assert (problem.code, "`names`" in problem.detail, str(rows[0][1]) + "," in problem.detail) == (
        "header_not_found",
        True,
        False,
    )
    assert read(saved(rows), names=",".join("abcd"[: len(rows[0])])).rows == len(rows)


@pytest.mark.parametrize(
    "rows",
    [
        [["sex", "hired"], *[["f", "hired"], ["m", "rejected"]] * 10],
        [["name", "hired"], *([f"Person {chr(65 + at)}", ["hired", "rejected"][at % 2]] for at in range(12))],
        [["dept", 2024, 2025], *([f"Dept {chr(65 + at)}", 10 + at, 20 + at] for at in range(12))],
        [["team", 0, 1], *([chr(65 + at), at, at % 3] for at in range(12))],
        [NAMES, [0, "x", "pending", "unknown"], *PEOPLE],
        [["race", "applicants", "selected"], ["Native", "<5", "*"], *([f"R{at}", 50 + at, at] for at in range(8))],
    ],
    ids=lambda rows: str(rows[:2]),
)
def test_a_header_that_is_a_little_like_its_rows_is_still_one(saved, rows):
    batch = read(saved(rows))
    assert ([column.name for column in batch.columns], batch.rows) == (list(map(str, rows[0])), len(rows) - 1)


def test_a_header_that_a_person_could_repeat_drops_nobody():
    rows = [["male", "hired"], *[["male", "hired"], ["male", "rejected"], ["female", "hired"]] * 5]
    assert read(as_csv(rows), header_row=1).rows == 15


@pytest.mark.parametrize(("names", "people"), [(NAMES, PEOPLE), (["Q1", "Q2", "Q3"], WORDS)], ids=["numbers", "words"])
def test_a_surveys_questions_are_no_person(saved, names, people):
    questions = ["Response number", "What is your sex?", "Were you hired?", "Years of work"][-len(names) :]
    ids = [f'{{"ImportId":"QID{at}"}}' for at in range(len(names))]
    for labels in ([questions], [questions, ids]):
        assert cells(saved([names, *labels, *people])) == cells(saved([names, *people]))
        assert read(saved([names, *labels, *people])).layout.label_rows == len(labels)


@pytest.mark.parametrize(
    "rows",
    [
        [["", "X1", "X2", "Y"], NAMES, *PEOPLE],
        [["Hiring report", "March", "Prepared by HR"], ["sex", "race", "hired"], *WORDS],
        [["Hiring report", "March", "Prepared by HR"], ["a", "b", "c"], *WORDS],
    ],
    ids=lambda rows: str(rows[:2]),
)
def test_of_two_rows_of_names_the_user_chooses(saved, rows):
    problem = refusal(read, saved(rows))
    assert (problem.code, "`header_row=2`" in problem.detail) == ("header_not_found", True)
    assert cells(saved(rows), header_row=2) == cells(saved(rows[1:]))
    assert cells(saved(rows), label_rows=1) == cells(saved([rows[0], *rows[2:]]))
    assert read(saved(rows), label_rows=0).rows == len(rows) - 1


@pytest.mark.parametrize(
    "above", [[["Hiring", "March", "HR", ""]], [["Hiring", "March", "HR", "Draft"], ["", "", "", ""]]]
)
def test_a_wide_title_that_is_set_apart_is_skipped_above_words(saved, above):
    rows = [["sex", "race", "hired", "site"], *([*row, "Leeds"] for row in WORDS)]
    assert cells(saved(above + rows)) == cells(saved(rows))


def test_joined_files_may_repeat_their_header_in_another_case(saved):
    assert cells(saved([NAMES, *PEOPLE, [name.upper() for name in NAMES], *PEOPLE])) == cells(
        saved([NAMES, *PEOPLE, *PEOPLE])
    )


@pytest.mark.parametrize("second", [["id", "hired", "sex", "years"], NAMES[::-1], ["id", "sex", "fired", "years"]])
@pytest.mark.parametrize("times", [1, 500])
def test_joined_files_with_another_header_are_refused(saved, second, times):
    problem = refusal(read, saved([NAMES, *PEOPLE * times, second, *PEOPLE]))
    assert (problem.code, problem.members["row"]) == ("second_header", 24 * times + 1)


@pytest.mark.parametrize(
    "content",
    ["g h\na 1\nb 0\n", '"g" "h"\n"1" "a" 1\n"2" "b" 0\n', "  g   h\r\n  a   1 \r\n  b   0\r\n"],
)
def test_spaces_may_part_the_cells(content):
    found = cells(content)
    assert (found["g"], found["h"]) == (["a", "b"], ["1", "0"])
