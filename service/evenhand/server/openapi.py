"""The OpenAPI document: what FastAPI derives, with the errors, the metrics' options and examples added."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from evenhand.core.catalog import CATALOG, entry
from evenhand.schemas.base import Problem
from evenhand.server.web.observe import PROBLEM_JSON

Json = dict[str, Any]

DESCRIPTION = (
    "Audits a model's predictions for fairness, raw and within context, and says how sure each figure is. "
    "Errors are RFC 9457 problem details with a stable `code`. Answers may gain fields in later releases.\n\n"
    "**First steps**\n\n"
    "1. If the service has keys, give yours under *Authorize*.\n"
    "2. Pick a file under `POST /v1/batches`, and note the batch's `id`.\n"
    "3. `GET /v1/batches/{id}/suggested-spec` drafts a spec. Check it.\n"
    "4. Send the spec and the id to `POST /v1/audits`, as in its example *An uploaded file*.\n"
    "5. Read the result at `GET /v1/audits/{id}`. With `curves=false` and `strata=false` it is much shorter."
)
ERRORS = {
    "400": "The request is malformed or cut off. What is not HTTP, such as a URL over 64 kB, gets plain text.",
    "401": "The key is missing, unknown, revoked or expired.",
    "403": "The key's scope is too small; or, with no keys, the request is not local.",
    "404": "There is no such thing in the key's projects.",
    "409": "It conflicts with the state of the resource, or with a request that is under way.",
    "410": "The batch has been erased.",
    "413": "It is past a limit on size.",
    "415": "The file is no table that can be read.",
    "422": "It cannot be done as asked; `detail` says what to change.",
    "429": "The queue is full, or the key is past its rate. See `Retry-After`.",
    "503": "The database or the storage is away. See `Retry-After`.",
    "507": "The disk is full.",
}
LOCATION = {"Location": {"description": "The path of what was made.", "schema": {"type": "string"}}}
LOCATED = (
    *(f"create_{noun}" for noun in ("audit", "batch", "spec", "monitor", "webhook", "key")),
    *("run_monitor", "verify_audit"),
)
SPEC = {
    "context_schema": {
        "decision": {"column": "hired"},
        "count": "people",
        "protected": [{"column": "sex", "reference": "male"}],
        "contexts": [{"column": "role", "justification": "Each role has its own number of openings."}],
    },
    "metrics": ["demographic_disparity", "disparate_impact"],
    "policy": [{"metric": "disparate_impact", "context": ["role"], "min": 0.8}],
}
ROWS = [
    {"role": role, "sex": sex, "hired": hired, "people": people}
    for role, sex, applied, taken in [
        ("analyst", "female", 900, 180),
        ("analyst", "male", 600, 114),
        ("engineer", "female", 500, 305),
        ("engineer", "male", 1200, 720),
    ]
    for hired, people in (("yes", taken), ("no", applied - taken))
]
EXAMPLES: Json = {
    "create_audit": {
        "Rows in the request": {"spec": SPEC, "rows": ROWS, "model": "screening"},
        "An uploaded file": {"spec": SPEC, "batch_ids": ["the id of your batch"]},
    },
    "create_spec": {"Hiring": {"name": "hiring", **SPEC}},
}


def openapi_document(app: FastAPI) -> Json:
    document = get_openapi(
        title=app.title,
        version=app.version,
        description=app.description,
        routes=app.routes,
        separate_input_output_schemas=False,
    )
    schemas = document["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas |= problem.pop("$defs") | {"Problem": problem}
    schemas |= _metric_requests(schemas["MetricRequest"])
    content = {PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    document["components"]["responses"] = {
        code: {"description": why, "content": content} for code, why in ERRORS.items()
    }
    document["components"]["responses"]["400"]["content"] = content | {"text/plain": {"schema": {"type": "string"}}}
    document["components"]["responses"]["409"]["content"] = content | {"text/html": {"schema": {"type": "string"}}}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            errors = _errors(path, method, operation)
            operation["responses"] |= {code: {"$ref": f"#/components/responses/{code}"} for code in errors}
            for code in (
                {"200", "201", "202"} & operation["responses"].keys() if operation["operationId"] in LOCATED else ()
            ):
                operation["responses"][code]["headers"] = LOCATION
            if examples := EXAMPLES.get(operation["operationId"]):
                named = {title: {"value": example} for title, example in examples.items()}
                operation["requestBody"]["content"]["application/json"]["examples"] = named
    message = {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Message"}}}, "required": True}
    answers = {"200": {"description": "Any 2xx ends the attempts, and 410 pauses the webhook."}}
    document["webhooks"] = {"event": {"post": {"summary": "An event", "requestBody": message, "responses": answers}}}
    return document


def _errors(path: str, method: str, operation: Json) -> list[str]:
    if not path.startswith("/v1"):
        return {"/readyz": ["503"], "/metrics": ["401", "403", "429"]}.get(path, [])
    has_body = "requestBody" in operation
    applies = {
        "404": "{id}" in path
        or path in ("/v1/comparisons", "/v1/signing-key")
        or (has_body and path in ("/v1/audits", "/v1/monitors")),
        "409": method == "post" or path.endswith(("/report", "/evidence", "/summary", "/comparisons", "/audits/{id}")),
        "410": path.startswith("/v1/batches/{id}/"),
        "413": has_body,
        "415": path == "/v1/batches" and has_body,
    }
    return [code for code in ERRORS if applies.get(code, True)]


def _metric_requests(generic: Json) -> Json:
    """One schema for each metric, with its own options. Generators of clients need each to have a name of its own."""
    named = {
        f"{described.id.title().replace('_', '')}Request": {
            "type": "object",
            "properties": {
                **generic["properties"],
                "id": {"type": "string", "const": described.id},
                **described.options,
            },
            "required": ["id", *described.required_options],
            "additionalProperties": False,
        }
        for described in map(entry, CATALOG.values())
    }
    branches = [{"$ref": f"#/components/schemas/{name}"} for name in named]
    return named | {"MetricRequest": {"description": generic["description"], "anyOf": branches}}
