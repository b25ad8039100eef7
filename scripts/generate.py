"""Writes the files that are derived from the code. A test fails when one of them is out of date."""

import json
from pathlib import Path

from evenhand.server.app import routed_app
from scripts.interface_pages import commands_page, fields_page, routes_page, words_page
from scripts.metrics_page import metrics_page
from scripts.settings_page import settings_page

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Written by `make generate`. Change the code, not this page. -->\n\n"


def generated() -> dict[Path, str]:
    document = routed_app().openapi()
    return {
        ROOT / "openapi/openapi.json": json.dumps(document, indent=1, ensure_ascii=False) + "\n",
        ROOT / "docs/metrics.md": NOTICE + metrics_page(),
        ROOT / "docs/settings.md": NOTICE + settings_page(),
        ROOT / "docs/routes.md": NOTICE + routes_page(document),
        ROOT / "docs/fields.md": NOTICE + fields_page(document),
        ROOT / "docs/commands.md": NOTICE + commands_page(),
        ROOT / "docs/words.md": NOTICE + words_page(),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
