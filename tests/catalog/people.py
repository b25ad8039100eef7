"""Random people with every column that some metric reads, and the loops that condition a literal formula."""

import numpy as np

FEATURES = ["x1", "x2", "kind"]
SURVEY = [{"apriori": FEATURES}, {"apriori": ["x1"], "accuracy": FEATURES, "disparity": ["x2", "kind"]}]
EFFECTS = {name: {"accuracy": 0.01, "disparity": 0.0} for name in FEATURES}
REQUIRED_OPTIONS = {
    "representation": {"attribute": "sex", "shares": {"f": 0.5, "m": 0.5}},
    "strategic_minimax_fairness": {"budgets": {"a": 0.1, "b": 0.03}},
    "discriminative_risk": {"perturbed": "h2"},
    "counterfactual_fairness": {"attribute": "g", "columns": {"a": "h", "b": "h2", "c": "h3"}},
    "proxy_discrimination": {"proxy": "x1", "columns": {"low": "h", "middle": "h2", "high": "h3"}},
    "feature_apriori_fairness": {"survey": SURVEY},
    "feature_accuracy_fairness": {"survey": SURVEY, "effects": EFFECTS},
    "feature_disparity_fairness": {"survey": SURVEY, "effects": EFFECTS},
    "attribution_fairness": {"attributions": ["e1", "e2"], "pairs": 8, "anchors": "first"},
}


def random_people(seed, size=90):
    random = np.random.default_rng(seed)
    rows = []
    for _ in range(size):
        group = str(random.choice(list("abc"), p=[0.5, 0.3, 0.2]))
        score = round(float(np.clip(random.normal(0.45 + 0.1 * (group == "a"), 0.22), 0, 1)), 2)
        rows.append(
            {
                "g": group,
                "sex": str(random.choice(["f", "m"])),
                "r": str(random.choice(list("xyz"), p=[0.6, 0.33, 0.07])),
            }
            | {"s": score, "y": int(random.random() < score), "grade": float(random.random())}
            | {name: int(random.random() < score) for name in ("h", "h2", "h3")}
            | {"x1": float(random.normal()), "x2": float(random.normal(50, 9)), "kind": str(random.choice(list("uvw")))}
            | {"e1": float(random.normal(group == "b")), "e2": float(random.normal())}
            | {"w": float(random.choice([0.5, 1, 3])), "n": int(random.integers(1, 4))}
        )
    return rows


def spec_for(*metrics, **schema):
    declared = {
        "decision": {"column": "h"},
        "score": {"column": "s", "threshold": 0.5},
        "label": {"column": "y"},
        "protected": [{"column": "g", "reference": "a"}, {"column": "sex"}],
        "contexts": [{"column": "r", "justification": "Region."}],
        "features": FEATURES,
    }
    listed = [{"id": metric} if isinstance(metric, str) else metric for metric in metrics]
    listed = [REQUIRED_OPTIONS.get(metric["id"], {}) | metric for metric in listed]
    declared |= {"amount": {"column": "x2"}} if any(metric["id"] == "amount_parity" for metric in listed) else {}
    declared |= {"rank": {"column": "n", "within": "x1"}} if {"id": "exposure_parity"} in listed else {}
    return {"context_schema": declared | schema, "metrics": listed}


def mass(rows):
    return sum(row["w"] for row in rows)


def mean(rows, value):
    return sum(row["w"] * value(row) for row in rows) / mass(rows)


def split(rows, column):
    return [[row for row in rows if row[column] == value] for value in sorted({row[column] for row in rows})]


def conditioned(formula, rows):
    """The size-weighted mean of the strata's own values, where they have one."""
    values = [(mass(stratum), formula(stratum)) for stratum in split(rows, "r")]
    values = [(size, value) for size, value in values if value is not None]
    return sum(size * value for size, value in values) / sum(size for size, _ in values)
