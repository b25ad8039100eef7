"""docs/settings.md, from the settings' own descriptions."""

from collections.abc import Iterable

from evenhand.core.metrics import attribution, conjunctions, lipschitz, manifold
from evenhand.limits import GIGABYTE, MEGABYTE, Limits
from evenhand.schemas.audit import MOST_BATCH_IDS
from evenhand.schemas.spec import MOST_METRICS
from evenhand.server.settings import Settings

PAGE = """# Settings and limits

Each is an environment variable. Give every process of one deployment the same values.

## The service

{service}

An S3 store takes its endpoint and credentials from the usual `AWS_` variables; see [Operations](operations.md).

## Limits on input

Past one of these, the answer is a 413 or 422 with the code `limit_exceeded`, and names the setting in `limit`. A limit
that shows only in the values, such as that on groups, fails the audit with the same error. Sizes are given in bytes.

{limits}

These are fixed:

| Limit | Most |
| --- | --- |
| Metrics in a spec | {metrics} |
| `batch_ids` in an audit | {batches:,} |
| Rows for `hfm`, without its option `sample` | {hfm:,} |
| Rows for `lipschitz`, before it takes a sample | {lipschitz:,} |
| Protected columns for `gamma_subgroup_fairness` and `multiaccuracy` | {conjunctions} |
| Pairs of groups, over all strata, for `attribution_fairness` | {attribution:,} |

## Clients

| Variable | Meaning |
| --- | --- |
| `EVENHAND_URL` | The service that the client and `evenhand audit` use. |
| `EVENHAND_KEY` | The key that they send. |
"""


def settings_page() -> str:
    return PAGE.format(
        service=_table(name for name in Settings.model_fields if name not in Limits.model_fields),
        limits=_table(Limits.model_fields),
        metrics=MOST_METRICS,
        batches=MOST_BATCH_IDS,
        hfm=manifold.MOST_ROWS,
        lipschitz=lipschitz.EXACT_ROWS,
        conjunctions=conjunctions.MOST_COLUMNS,
        attribution=attribution.MOST_COMPARISONS,
    )


def _table(names: Iterable[str]) -> str:
    rows = ["| Variable | Default | Meaning |", "| --- | --- | --- |"]
    for name in names:
        field = Settings.model_fields[name]
        if not field.description:
            raise ValueError(f"The setting {name} needs a description.")
        default = "" if field.default_factory else _shown(name, field.default)
        rows.append(f"| `EVENHAND_{name.upper()}` | {default} | {field.description} |")
    return "\n".join(rows)


def _shown(name: str, default: object) -> str:
    if default is None or default == []:
        return "none"
    if name.endswith("_bytes") and isinstance(default, int):
        return f"{default // GIGABYTE} GiB" if default >= GIGABYTE else f"{default // MEGABYTE} MiB"
    return f"{default:,}" if type(default) is int else f"`{str(default).lower()}`"
