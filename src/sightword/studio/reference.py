"""The OpenAPI description as a page. FastAPI's own would load its viewer from the internet."""

import html
import re
from typing import Any

Json = dict[str, Any]


def reference_page(spec: Json) -> str:
    shapes = spec["components"]["schemas"]
    groups: dict[str, str] = {}
    for path, methods in spec["paths"].items():
        for method, route in methods.items():
            tag = route["tags"][0]
            groups[tag] = groups.get(tag, "") + _route(method.upper(), path, route, shapes)
    groups["Shapes"] = "".join(
        f'<section class="card" id="{name}"><h3>{name}</h3>{_table(_fields(shape, ""))}</section>'
        for name, shape in shapes.items()
        if not name.startswith("Body_")
    )
    return f"""<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sightword API</title><link rel="icon" href="/page/icon.svg">
<link rel="stylesheet" href="/page/base.css"><link rel="stylesheet" href="/page/reference.css">
<main><nav><a href="/">Back to the studio</a><a href="/openapi.json">openapi.json</a></nav>
<h1>Sightword API</h1><p>{_text(spec["info"]["description"])}</p>
{"".join(f"<h2>{tag}</h2>{body}" for tag, body in groups.items())}</main></html>"""


def _route(method: str, path: str, route: Json, shapes: Json) -> str:
    rows = [
        _row(p["name"], p["schema"], p["in"], p["required"]) for p in route.get("parameters", [])
    ]
    for media_type, body in route.get("requestBody", {}).get("content", {}).items():
        shape = shapes[body["schema"]["$ref"].rpartition("/")[2]]
        rows += _fields(shape, "JSON" if media_type == "application/json" else "form")
    media_type, reply = next(iter(route["responses"]["200"]["content"].items()))
    gives = _type(reply["schema"]) if reply.get("schema") else media_type
    return (
        f'<section class="card"><h3><span class="method">{method}</span> {path}</h3>'
        f"<p>{_text(route['description'])}</p>{_table(rows)}"
        f'<p class="muted">Returns {gives}</p></section>'
    )


def _fields(shape: Json, where: str) -> list[str]:
    required = shape.get("required", ())
    return [_row(name, s, where, name in required) for name, s in shape["properties"].items()]


def _row(name: str, schema: Json, where: str, required: bool) -> str:
    kind = ", ".join(filter(None, [_type(schema), where, "" if required else "optional"]))
    about = _text(schema.get("description", ""))
    return f'<tr><th>{name}</th><td class="muted">{kind}</td><td>{about}</td></tr>'


def _table(rows: list[str]) -> str:
    return f"<table>{''.join(rows)}</table>" if rows else ""


def _type(schema: Json) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return f'<a href="#{name}">{name}</a>'
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "prefixItems" in schema:
        return f"{len(schema['prefixItems'])} numbers"
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    is_file = "contentMediaType" in schema or schema.get("format") == "binary"
    return "file" if is_file else schema["type"]


def _text(markdown: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(markdown))
