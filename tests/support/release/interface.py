"""The product's names as they are today, in the shapes that tests/release/promised/ lists them."""

from scheduler_tui.cli.command import declared_under
from scheduler_tui.cli.command_list import CATALOG
from scheduler_tui.cli.parsing.typer_commands import build


def commands():
    """Each command, as typed, with its parser."""
    return {each.path: build(each) for name in CATALOG for each in declared_under(name)}


def flags_of(command):
    spellings = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts))
    return {flag for flag in spellings if flag.startswith("-")}


def keys_of(schema, root=None, above=""):
    """The dotted path of every key that a JSON Schema names."""
    root = root or schema
    if not isinstance(schema, dict):
        return set()
    keys = set()
    if "$ref" in schema:
        _, group, name = schema["$ref"].split("/")
        keys |= keys_of(root[group][name], root, above)
    for name, inner in schema.get("properties", {}).items():
        keys |= {above + name} | keys_of(inner, root, f"{above}{name}.")
    for inner in (schema.get("items"), *schema.get("oneOf", ()), *schema.get("anyOf", ())):
        keys |= keys_of(inner, root, above)
    return keys | keys_of(schema.get("additionalProperties"), root, f"{above}*.")
