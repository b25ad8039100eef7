"""The pages that list routes, fields, Python's methods, the command's options and the words with a meaning."""

import inspect
import re

from typer.testing import CliRunner

import evenhand
from evenhand.cells.words import MAYBE_UNKNOWN, NO_OUTCOME, NO_VALUE, TOTAL, UNDECIDED, UNKNOWN
from evenhand.cli import app

COMMANDS = ["audit", "suggest", "verify", "serve", "worker", "migrate", "keys create", "keys list", "keys revoke"]
BODIES = ["Spec", "NewAudit", "NewMonitor", "NewWebhook", "NewReview", "Message"]
REFERENCE = "#/components/schemas/"


def _line(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _table(heads: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(map(_line, cells))} |\n" for cells in (heads, ["---"] * len(heads), *rows))


def routes_page(document: dict) -> str:
    rows: dict[str, list[list[str]]] = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            scopes = [scope for way in operation.get("security", []) for scope in way.get("HTTPBearer", [])]
            what = operation.get("description") or f"{operation['summary'].capitalize()}."
            row = [f"`{method.upper()} {path}`", ", ".join(scopes) or "None", what]
            rows.setdefault(operation.get("tags", ["other"])[0], []).append(row)
    parts = [
        f"## {tag.capitalize()}\n\n{_table(['Route', 'Scope', 'What it does'], own)}"
        for tag, own in sorted(rows.items())
    ]
    return "\n".join(["# Routes\n\n[The API](api.md) explains what they have in common.\n", *parts])


def _kind(schema: dict) -> str:
    if name := schema.get("$ref", "").removeprefix(REFERENCE):
        return "[A metric](metrics.md)" if name == "MetricRequest" else f"[{name}](#{name.lower()})"
    if "anyOf" in schema:
        return ", or ".join(dict.fromkeys(_kind(one) for one in schema["anyOf"] if one.get("type") != "null"))
    if choices := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        return ", ".join(f"`{choice}`" for choice in choices)
    return f"List of {_kind(schema['items'])}" if schema.get("items") else schema.get("type", "any")


def _default(field: dict, required: bool) -> str:
    default = field.get("default")
    return (
        "Required"
        if required
        else f"`{str(default).lower() if default is True else default}`"
        * bool(default and not isinstance(default, dict))
    )


def fields_page(document: dict) -> str:
    parts, names = ["# Fields\n\nOf [a spec](spec.md), of the other requests, and of a webhook's message.\n"], [*BODIES]
    for name in names:
        schema = document["components"]["schemas"][name]
        rows = [
            [f"`{key}`", _kind(field), _default(field, key in schema.get("required", ())), field.get("description", "")]
            for key, field in schema["properties"].items()
        ]
        about = f"{_line(schema['description'])}\n\n" if "description" in schema else ""
        parts.append(f"## {name}\n\n{about}{_table(['Field', 'Takes', 'Default', 'Meaning'], rows)}")
        linked = dict.fromkeys(re.findall(r"\[(\w+)\]\(#", parts[-1]))
        place = names.index(name) + 1
        names[place:place] = [inner for inner in linked if inner not in names]
    return "\n".join(parts)


def _signature(name: str, function: object) -> str:
    given = inspect.signature(function).parameters.values()
    plain = [one.replace(annotation=one.empty) for one in given if one.name != "self"]
    return f"`{name}{inspect.Signature(plain)}`"


def commands_page() -> str:
    methods = {name: method for name, method in vars(evenhand.Client).items() if not name.startswith("_")}
    rows = [[_signature(name, method), inspect.getdoc(method) or ""] for name, method in methods.items()]
    parts = [
        "# Methods and commands\n\n[Python and the command line](clients.md) shows how to use them.\n",
        f"## The methods of `Client`\n\n{_table(['Method', 'Notes'], rows)}",
    ]
    for command in COMMANDS:
        said = CliRunner().invoke(app, [*command.split(), "--help"], prog_name="evenhand", terminal_width=110).output
        parts.append(f"## evenhand {command}\n\n```text\n{said}```\n")
    return "\n".join(parts)


def words_page() -> str:
    rows = [
        [words.title, *(", ".join(f"`{word}`" for word in listed) for listed in (words.whole, words.within))]
        for words in (NO_VALUE, NO_OUTCOME, UNDECIDED, UNKNOWN, MAYBE_UNKNOWN, TOTAL)
    ]
    opening = "# Words with a meaning\n\n[Verdicts](verdicts.md#words-with-a-meaning) says what each kind does.\n\n"
    return opening + _table(["Kind", "The whole cell", "Anywhere in the cell"], rows)
