"""A paired test of a screening model, on generated answers. Each résumé is sent twice, under two kinds of name."""

import numpy as np
import pandas as pd

import evenhand

SPEC = {
    "context_schema": {
        "decision": {"column": "interview"},
        "amount": {"column": "rating"},
        "protected": [{"column": "name", "reference": "majority"}],
        "person": "resume",
    },
    "metrics": ["demographic_parity", "amount_parity"],
}


def answers(resumes: int = 200) -> pd.DataFrame:
    """Stands in for the language model, which rates a résumé 0.3 lower, out of 10, under a minority name."""
    random = np.random.default_rng(3)
    merit, rows = random.normal(6, 1.6, resumes), []
    for name, penalty in (("majority", 0), ("minority", 0.3)):
        rating = (merit - penalty + random.normal(0, 0.2, resumes)).clip(1, 10).round(1)
        interview = np.where(rating >= 6, "yes", "no")
        rows.append(pd.DataFrame({"resume": range(resumes), "name": name, "rating": rating, "interview": interview}))
    return pd.concat(rows)


if __name__ == "__main__":
    for title, person in (("as pairs", "resume"), ("as strangers", None)):
        spec = SPEC | {"context_schema": SPEC["context_schema"] | {"person": person}}
        for outcome, taken in zip(
            ("interview", "rating"), evenhand.audit(answers(), spec).result.measurements, strict=True
        ):
            (pair,) = taken.pairs
            print(
                f"{title:<13} {outcome:<10} {pair.difference:+.3f} ({pair.interval[0]:+.3f} to {pair.interval[1]:+.3f})"
            )
