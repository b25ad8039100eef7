"""The API and the console, put together."""

from functools import cache, partial
from pathlib import Path

from anyio import CapacityLimiter, Semaphore
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CollectorRegistry

from evenhand import __version__
from evenhand.report.style import STYLE_SOURCE
from evenhand.server.features.activity import routes as activity
from evenhand.server.features.audits import routes as audits
from evenhand.server.features.batches import routes as batches
from evenhand.server.features.evidence import routes as evidence
from evenhand.server.features.health import routes as health
from evenhand.server.features.keys import routes as keys
from evenhand.server.features.monitors import routes as monitors
from evenhand.server.features.predictions import routes as predictions
from evenhand.server.features.predictions.service import Inbox
from evenhand.server.features.reviews import routes as reviews
from evenhand.server.features.specs import routes as specs
from evenhand.server.features.webhooks import routes as webhooks
from evenhand.server.openapi import DESCRIPTION, openapi_document
from evenhand.server.runtime import Runtime
from evenhand.server.settings import usable_cores
from evenhand.server.web.auth import Gate
from evenhand.server.web.observe import Observe, handle_problems

# Routes are tried in order, and single predictions come most often.
FEATURES = (predictions, audits, batches, specs, evidence, reviews, monitors, webhooks, keys, activity, health)
FOLDER = Path(__file__).parent / "console"
# A report that is shown from a blob inherits this policy, so it must allow the report's style sheet and images.
POLICY = (
    f"default-src 'none'; script-src 'self'; style-src 'self' {STYLE_SOURCE}; img-src 'self' blob: data:; "
    "connect-src 'self'; frame-src blob:; frame-ancestors 'self'; base-uri 'none'; form-action 'none'"
)


def routed_app() -> FastAPI:
    """The routes alone, which is all that the OpenAPI document needs."""
    app: FastAPI = FastAPIOffline(
        title="Evenhand",
        version=__version__,
        description=DESCRIPTION,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
        # Swagger's page would otherwise send the document's address to an online validator.
        # Its highlighter takes minutes over a large result.
        swagger_ui_parameters={"validatorUrl": None, "syntaxHighlight": False, "tagsSorter": "alpha"},
    )
    for feature in FEATURES:
        app.include_router(feature.router)
    handle_problems(app)
    app.openapi = cache(partial(openapi_document, app))  # type: ignore[method-assign]
    return app


def create_app(runtime: Runtime, on_loopback: bool) -> FastAPI:
    app, registry = routed_app(), CollectorRegistry()
    app.state.runtime, app.state.registry = runtime, registry
    app.state.gate = Gate(runtime, on_loopback)
    app.state.in_flight, app.state.inbox = set(), Inbox(runtime)
    # These bound how many child processes read files or draw reports at once, and so the memory that they use.
    app.state.child_slots = {
        "small": CapacityLimiter(4),
        "large": CapacityLimiter(max(2, usable_cores())),
        "drawing": CapacityLimiter(2),
    }
    app.state.large_json = Semaphore(1)
    serve_console(app)
    app.add_middleware(Observe, registry=registry)
    if runtime.settings.cors_origins:
        # CORS is added last and so runs first, which gives error responses its headers too.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=runtime.settings.cors_origins,
            allow_methods=["GET", "POST", "PATCH", "DELETE"],
            allow_headers=["Authorization", "Prefer", "Idempotency-Key", "X-Request-ID"],
            expose_headers=["Content-Disposition", "Location", "Retry-After", "X-Request-ID"],
        )
    return app


def serve_console(app: FastAPI) -> None:
    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    def console() -> FileResponse:
        headers = {"Content-Security-Policy": POLICY, "Referrer-Policy": "no-referrer"}
        return FileResponse(FOLDER / "index.html", headers=headers)

    app.mount("/console", StaticFiles(directory=FOLDER / "assets"))
