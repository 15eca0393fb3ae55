"""Write the reference pages that are generated from the code. `make docs` runs this."""

import dataclasses
import inspect
import json
from collections import ChainMap
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from types import FunctionType, NoneType, UnionType
from typing import Annotated, Any, ForwardRef, Literal, Union, get_args, get_origin

import msgspec
from numpy.typing import ArrayLike

import hoopcast
from hoopcast import publishing
from hoopcast.game.arrays import Floats
from hoopcast.game.game import Game, Tick
from hoopcast_cli.main import COMMANDS, build_app

FOLDER = Path(__file__).parents[1] / "docs/reference"
_NOTICE = "<!-- Generated from the code by `make docs`. Do not edit. -->"
_WIDTH = 100
_ALIASES: dict[str, object] = {
    "None": NoneType,
    "...": Ellipsis,
    "ArrayLike": ArrayLike,
    "ArrayLike | None": ArrayLike | None,
    "NDArray[float64]": Floats,
}
_LIMITS = {
    "minimum": "at least {:,}",
    "maximum": "at most {:,}",
    "exclusiveMaximum": "under {:,.0f}",
    "maxLength": "up to {:,} characters",
    "maxItems": "up to {:,} items",
}

Schema = dict[str, Any]


def commands_page() -> Iterator[str]:
    """Yield the help of every command, as cyclopts writes it."""
    app = build_app()
    for name in COMMANDS:
        app[name]  # Cyclopts documents only the commands that have been imported.
    text = app.generate_docs().replace(" *[default: False]*", "")
    yield "# Commands"
    yield (
        "`hoopcast COMMAND --help` prints the same. [Configuration](configuration.md) lists the variables.\n"
        f"{app.help_epilogue}"
    )
    yield text.partition("**Commands**:")[2].strip()


def plays_page() -> Iterator[str]:
    """Yield a table of fields for each object in a `plays` record, from msgspec's JSON Schema."""
    yield "# The `plays` record"
    yield (
        "A record of `hoopcast.plays.v1` is a [Game](#game) or a [Tick](#tick) in JSON, keyed by its\n"
        "`game_id`. [Publishing your own feed](../guides/publishing.md) shows how to write one, and\n"
        "[asyncapi.json](../asyncapi.json) has the exact schema, with the patterns of ids and names."
    )
    _, schemas = msgspec.json.schema_components([Game, Tick])
    for name, schema in schemas.items():
        yield f"## {name}"
        if "properties" not in schema:
            yield f"One of {_json_type(schema)}."
            continue
        yield schema["description"]
        rows = ["| Field | Type | Default | Meaning |", "|---|---|---|---|"]
        for field, about in schema["properties"].items():
            default = "required" if field in schema["required"] else f"`{json.dumps(about['default'])}`"
            rows.append(f"| `{field}` | {_json_type(about)} | {default} | {about.get('description', '')} |")
        yield "\n".join(rows)


def _json_type(schema: Schema) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "anyOf" in schema:
        return ", or ".join(map(_json_type, schema["anyOf"]))
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    kind = f"list of {_json_type(schema['items'])}" if "items" in schema else schema["type"]
    limits = [words.format(schema[limit]) for limit, words in _LIMITS.items() if limit in schema]
    return ", ".join([schema.get("format") or kind, *limits])


def python_page() -> Iterator[str]:
    """Yield the signature and docstring of every public name, the functions first."""
    yield "# Python API"
    yield "[Using hoopcast from Python](../guides/python.md) has examples."
    for module in (hoopcast, publishing):
        yield f"## `{module.__name__}`"
        for name in sorted(module.__all__, key=lambda name: name[0].isupper()):
            value = getattr(module, name)
            if callable(value):
                yield f"### `{name}`"
                yield from _describe(name, value)


def _describe(name: str, value: Any) -> Iterator[str]:
    if not inspect.isclass(value):
        yield f"```python\n{_signature(name, value)}\n```"
    elif issubclass(value, Enum):
        yield f"One of {', '.join(f'`{member.name}`' for member in value)}."
    elif issubclass(value, msgspec.Struct | tuple) or dataclasses.is_dataclass(value):
        fields = ChainMap(*map(inspect.get_annotations, value.__mro__)).items()  # inherited ones too
        lines = [f"{field}: {_type_name(kind)}" for field, kind in fields if not field.startswith("_")]
        yield "\n".join(["```python", *lines, "```"])
    if value.__doc__ and not value.__doc__.startswith(f"{name}("):  # A dataclass makes one up.
        yield inspect.cleandoc(value.__doc__)
    if inspect.isclass(value):
        yield "\n".join(_members(value))


def _members(owner: type) -> Iterator[str]:
    for name, member in vars(owner).items():
        if name.startswith("_") or not isinstance(member, property | classmethod | FunctionType):
            continue
        found = getattr(owner, name)
        if found.__doc__:
            call = name if isinstance(member, property) else _signature(name, found, width=10_000)
            yield f"- `{call}`: {' '.join(found.__doc__.split())}"


def _signature(name: str, function: Any, width: int = _WIDTH) -> str:
    signature = inspect.signature(function)
    parts: list[str] = []
    for each in signature.parameters.values():
        if each.name == "self":
            continue
        if each.kind is each.KEYWORD_ONLY and not any(part.startswith("*") for part in parts):
            parts.append("*")
        star = "*" if each.kind is each.VAR_POSITIONAL else ""
        shown = "..." if callable(each.default) else repr(each.default)
        default = "" if each.default is each.empty else f" = {shown}"
        parts.append(f"{star}{each.name}: {_type_name(each.annotation)}{default}")
    result = _type_name(signature.return_annotation)
    if inspect.isgeneratorfunction(getattr(function, "__wrapped__", None)):
        result = result.replace("Iterator", "ContextManager")
    line = f"{name}({', '.join(parts)}) -> {result}"
    if len(line) <= width:
        return line
    return "\n".join([f"{name}(", *(f"    {part}," for part in parts), f") -> {result}"])


def _type_name(kind: Any) -> str:
    """Name a type without its modules or constraints, in the same way on every version of Python."""
    for name, alias in _ALIASES.items():
        if kind == alias:
            return name
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _type_name(arguments[0])
    if origin in (Union, UnionType):
        return " | ".join(map(_type_name, arguments))
    if origin is Literal:
        return f"Literal[{', '.join(map(repr, arguments))}]"
    if origin:
        return f"{origin.__name__}[{', '.join(map(_type_name, arguments))}]"
    if isinstance(kind, list):
        return f"[{', '.join(map(_type_name, kind))}]"
    if isinstance(kind, ForwardRef):
        return kind.__forward_arg__
    return getattr(kind, "__name__", str(kind))


def pages() -> dict[Path, str]:
    """Return the text of each generated page, by its path."""
    blocks = {"commands.md": commands_page(), "plays-record.md": plays_page(), "python.md": python_page()}
    return {
        FOLDER / name: "\n\n".join([_NOTICE, *filter(None, page)]) + "\n" for name, page in blocks.items()
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
