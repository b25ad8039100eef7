"""A pay-equity study on generated staff, among whom women are paid 4% less for the same work. It needs no server."""

import numpy as np
import pandas as pd

import evenhand

SPEC = {
    "context_schema": {
        "amount": {"column": "salary", "log": True},
        "protected": [{"column": "sex", "reference": "men"}],
        "adjustments": [
            {
                "name": "same work",
                "columns": ["grade", "job", "years"],
                "categories": ["grade"],
                "justification": "The published pay scale goes by grade, job and years of service.",
            }
        ],
    },
    "policy": [{"metric": "amount_parity", "context": ["same work"], "max": 0.02}],
}


def staff(size: int = 2000) -> pd.DataFrame:
    random = np.random.default_rng(1)
    is_woman = random.random(size) < 0.45
    grade = 1 + random.binomial(5, np.where(is_woman, 0.35, 0.45))
    is_engineer = random.random(size) < np.where(is_woman, 0.3, 0.5)
    years = random.gamma(3, 3, size).round(1)
    due = 30_000 * np.exp(0.15 * grade + 0.12 * is_engineer + 0.01 * years + random.normal(0, 0.1, size))
    sex, job = np.where(is_woman, "women", "men"), np.where(is_engineer, "engineering", "support")
    salary = (due * np.where(is_woman, 0.96, 1)).round()
    return pd.DataFrame({"sex": sex, "grade": grade, "job": job, "years": years, "salary": salary})


if __name__ == "__main__":
    audit = evenhand.audit(staff(), SPEC)
    for measurement in audit.result.measurements:
        (pair,) = measurement.pairs
        low, high = (end - 1 for end in pair.ratio_interval)
        print(f"{' '.join(measurement.context) or 'raw':<10} {pair.ratio - 1:+.1%} ({low:+.1%} to {high:+.1%})")
    for control, part in pair.decomposition.explained.items():
        print(f"{control} accounts for {abs(part / pair.decomposition.raw):.0%} of the raw gap")
    print(f"verdict: {audit.verdict}")
