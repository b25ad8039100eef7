"""Serves the console's files. They hold no data, so they need no key."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from evenhand.report.style import STYLE_SOURCE

FOLDER = Path(__file__).parents[1] / "console"
# A report that is shown from a blob inherits this policy, so it must allow the report's style sheet and images.
POLICY = (
    f"default-src 'none'; script-src 'self'; style-src 'self' {STYLE_SOURCE}; img-src 'self' blob: data:; "
    "connect-src 'self'; frame-src blob:; frame-ancestors 'self'; base-uri 'none'; form-action 'none'"
)


def serve_console(app: FastAPI) -> None:
    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    def console() -> FileResponse:
        headers = {"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer"}
        return FileResponse(FOLDER / "index.html", headers=headers)

    app.mount("/console", StaticFiles(directory=FOLDER / "assets"))
