"""Writes the files that are derived from the code. A test fails when one of them is out of date."""

import json
from pathlib import Path

from evenhand.server.app import routed_app
from scripts.metrics_page import metrics_page
from scripts.settings_page import settings_page

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Written by `make generate`. Change the code, not this page. -->\n\n"


def generated() -> dict[Path, str]:
    return {
        ROOT / "openapi/openapi.json": json.dumps(routed_app().openapi(), indent=1, ensure_ascii=False) + "\n",
        ROOT / "docs/metrics.md": NOTICE + metrics_page(),
        ROOT / "docs/settings.md": NOTICE + settings_page(),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
