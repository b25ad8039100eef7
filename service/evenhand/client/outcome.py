"""An audit, as Python callers get it."""

from typing import TYPE_CHECKING, Any, Self

from evenhand.errors import EvenhandError, ProblemError
from evenhand.schemas.audit import Audit
from evenhand.schemas.tidy import columns, tidy_rows

if TYPE_CHECKING:
    import pandas as pd


class AuditResult(Audit):
    """The API's fields are its attributes: `.verdict`, `.result.measurements`, `.provenance` and so on."""

    def raise_unless_passed(self) -> Self:
        """Only `pass` passes: not `inconclusive`, and not an audit with no policy."""
        if self.verdict != "pass":
            raise NotPassedError(self)
        return self

    def to_frame(self, curves: bool = False) -> "pd.DataFrame":
        """One row for each figure, as in the CSV export."""
        import pandas as pd

        result = self.to_dict()["result"]
        return pd.DataFrame(tidy_rows(result, curves) if result else [], columns=list(columns(curves)))

    def to_dict(self) -> dict[str, Any]:
        """The JSON, as the API gives it."""
        return self.model_dump(mode="json", exclude_unset=True)

    def __repr__(self) -> str:
        return f"AuditResult(id={self.id!r}, status={self.status!r}, verdict={self.verdict!r})"

    __str__ = __repr__


class NotPassedError(EvenhandError):
    def __init__(self, audit: AuditResult) -> None:
        super().__init__(audit)
        self.audit = audit

    def __str__(self) -> str:
        audit = self.audit
        if audit.result is None:
            return f"Audit {audit.id} has no result: its status is {audit.status}."
        if audit.verdict is None:
            return f"Audit {audit.id} has no policy, so it cannot pass. Give the spec a `policy` or a `preset`."
        reasons = [
            f"- {check.outcome}: {check.reason}"
            for check in audit.result.checks
            if check.outcome != "pass" and check.severity == "error"
        ]
        return "\n".join([f"The verdict of audit {audit.id} is {audit.verdict}.", *reasons])


def require_result(audit: AuditResult) -> AuditResult:
    if audit.error:
        raise ProblemError.from_json(audit.error.model_dump(exclude_unset=True) | {"audit_id": audit.id})
    if audit.status == "cancelled":
        raise ProblemError("cancelled", f"Audit {audit.id} was cancelled.", 409, audit_id=audit.id)
    return audit
