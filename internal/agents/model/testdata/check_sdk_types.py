"""Checks requests and replies against a vendor's SDK types.

Usage: check_sdk_types.py anthropic|gemini|openai < EXCHANGES

EXCHANGES is a JSON list of {"beta", "request", "reply"}. The output is JSON: a list of problems
for each exchange, and the names of all the actions that the SDK gives each tool. The SDKs
themselves let unknown fields, and often missing ones, through; here both are problems.
"""

import collections.abc
import enum
import functools
import json
import sys
import types
import typing
from typing import Any

import pydantic
import typing_extensions as te

Fields = dict[str, tuple[Any, bool]]


@functools.cache
def fields_of(shape: Any) -> Fields:
    """Returns the type of each field by its name on the wire, and whether it is required."""
    if te.is_typeddict(shape):
        hints = te.get_type_hints(shape, include_extras=True)
        return {name: (hint, "Required[" in repr(hint)[:40]) for name, hint in hints.items()}
    shape.model_rebuild()
    # Google's types leave every field optional, and say "Required." in its description.
    return {
        field.alias or name: (field.annotation, field.is_required() or str(field.description).startswith("Required."))
        for name, field in shape.model_fields.items()
    }


def check_object(fields: Fields, value: Any, path: str) -> list[str]:
    if not isinstance(value, dict):
        return [f"{path} is no object"]
    found = [f"{path}.{name} is unknown" for name in value if name not in fields]
    for name, (shape, required) in fields.items():
        if name in value:
            found += check(shape, value[name], f"{path}.{name}")
        elif required:
            found.append(f"{path}.{name} is missing")
    return found


def check(shape: Any, value: Any, path: str) -> list[str]:
    origin, args = te.get_origin(shape), te.get_args(shape)
    if shape in (Any, object):
        return []
    if isinstance(shape, te.TypeAliasType):
        return check(shape.__value__, value, path)
    if origin in (te.Required, te.NotRequired, te.Annotated):
        return check(args[0], value, path)
    if origin in (typing.Union, types.UnionType):
        # The variant that the value was meant to be is the one that fails deepest, or else least.
        variants = [check(arg, value, path) for arg in args]
        return min(variants, key=lambda found: (-min((p.count(".") for p in found), default=99), len(found)))
    if origin in (te.Literal, typing.Literal):
        return [] if value in args else [f"{path} is none of {list(args)[:5]}"]
    if origin is dict:
        return check_object({key: (args[1], False) for key in value} if isinstance(value, dict) else {}, value, path)
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence) or "SequenceNotStr" in repr(origin):
        if not isinstance(value, list):
            return [f"{path} is no list"]
        return [problem for i, item in enumerate(value) for problem in check(args[0], item, f"{path}.{i}")]
    if origin is not None:
        return [f"{path} is no {shape}"]  # such as a file, which JSON cannot hold
    if te.is_typeddict(shape) or issubclass(shape, pydantic.BaseModel):
        return check_object(fields_of(shape), value, path)
    if issubclass(shape, enum.Enum):
        return check(te.Literal[tuple(member.value for member in shape)], value, path)
    allowed = {float: (int, float), bytes: (str,)}.get(shape, (shape,))
    return [] if type(value) in allowed else [f"{path} is no {shape.__name__}"]


def literals(shape: Any) -> list[str]:
    return [name for arg in te.get_args(shape) for name in ([arg] if isinstance(arg, str) else literals(arg))]


def check_anthropic(exchange: dict[str, Any]) -> list[str]:
    from anthropic import types as t
    from anthropic.types import beta

    params = beta.message_create_params if exchange["beta"] else t.message_create_params
    found = check(params.MessageCreateParamsNonStreaming, exchange["request"], "request")
    if exchange["beta"] and exchange["beta"] not in literals(t.AnthropicBetaParam):
        found.append(f"the beta {exchange['beta']} is unknown")
    for block in exchange["reply"].get("content", []):
        if "toolset_name" in block:
            members = {"computer": t.ComputerToolUseBlock, "browser": t.BrowserToolUseBlock}
            found += check(members[block["toolset_name"]], block, "call")
    return found + check(t.Message, exchange["reply"], "reply")


def check_openai(exchange: dict[str, Any]) -> list[str]:
    from openai.types import chat, responses

    request, reply = responses.response_create_params.ResponseCreateParamsNonStreaming, responses.Response
    if "messages" in exchange["request"]:
        request, reply = chat.completion_create_params.CompletionCreateParamsNonStreaming, chat.ChatCompletion
    return check(request, exchange["request"], "request") + check(reply, exchange["reply"], "reply")


def check_gemini(exchange: dict[str, Any]) -> list[str]:
    from google.genai import types as t

    request: Fields = {
        "contents": (list[t.Content], True),
        "systemInstruction": (t.Content, False),
        "tools": (list[t.Tool], False),
        "generationConfig": (t.GenerationConfig, False),
    }
    found = check_object(request, exchange["request"], "request")
    return found + check(t.GenerateContentResponse, exchange["reply"], "reply")


def action_names(vendor: str) -> dict[str, list[str]]:
    """Gemini's SDK does not list its functions."""
    if vendor == "anthropic":
        from anthropic import types as t

        return {"computer": literals(t.ComputerMemberName), "browser": literals(t.BrowserMemberName)}
    if vendor == "openai":
        from openai.types.responses import ComputerAction

        actions = te.get_args(te.get_args(ComputerAction)[0])
        return {"computer": [literals(fields_of(action)["type"][0])[0] for action in actions]}
    return {}


if __name__ == "__main__":
    checker = {"anthropic": check_anthropic, "gemini": check_gemini, "openai": check_openai}[sys.argv[1]]
    problems = [checker(exchange) for exchange in json.load(sys.stdin)]
    json.dump({"problems": problems, "actions": action_names(sys.argv[1])}, sys.stdout)
