"""Every sentence of a result. A finding is a function here: its name is the code, and its arguments are the facts."""

from evenhand.core.wording import about_data, about_results, checks

__all__ = ["about_data", "about_results", "checks"]
