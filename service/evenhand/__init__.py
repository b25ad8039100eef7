"""Evenhand audits a model's predictions for fairness. Only the names in `__all__` are public."""

import importlib.metadata
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evenhand.client.api import Client
    from evenhand.client.local import audit
    from evenhand.client.outcome import AuditResult, NotPassedError
    from evenhand.errors import EvenhandError, ProblemError

__all__ = ["AuditResult", "Client", "EvenhandError", "NotPassedError", "ProblemError", "__version__", "audit"]
__version__ = importlib.metadata.version("evenhand")

_HOMES = {
    "AuditResult": "client.outcome",
    "Client": "client.api",
    "EvenhandError": "errors",
    "NotPassedError": "client.outcome",
    "ProblemError": "errors",
    "audit": "client.local",
}


def __dir__() -> list[str]:
    return __all__


# Hidden from type checkers, which would otherwise take any misspelt name for one of ours.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """Imported on first use, so that the command line and the client start without the engine."""
        if name not in _HOMES:
            raise AttributeError(f"module 'evenhand' has no attribute {name!r}")
        return getattr(importlib.import_module(f"evenhand.{_HOMES[name]}"), name)
