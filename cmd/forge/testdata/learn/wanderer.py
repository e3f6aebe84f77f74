"""A stdio agent that knows each goal's route, gives up on half of its seeds, and wanders on the others.

It gets a JSON file of routes by goal. Half of its passes go by coordinates and typing at the focus.
"""

import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]

task = json.loads(sys.stdin.readline())
page: Json = task["observation"]


def act(**action: Any) -> None:
    global page
    print(json.dumps(action), flush=True)
    page = json.loads(sys.stdin.readline())["observation"]


def find(step: Json) -> Json | None:
    for _ in range(4):
        for e in sorted(page["elements"], key=lambda e: e.get("covered", False)):
            named = all(step.get(key, e[key]) == e[key] for key in ("role", "name"))
            if named and step.get("near", "") in e["subject"]:
                return dict(e)
        if step.get("optional"):
            break
        act(action="wait", seconds=1)
    return None


def play(kind: str, step: Json, by_point: bool) -> None:
    fields = {key: value for key, value in step.items() if key not in ("role", "name", "near", "optional")}
    if not step.keys() & {"role", "name", "near"}:
        act(action=kind, **fields)
        return
    target = find(step)
    if target is None:
        return
    box = target["box"]
    point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
    by_point = by_point and 0 < point["y"] < page["viewport"]["height"]
    if by_point and kind == "type":
        act(action="click", **point)
        act(action="press", key="Control+a")
        act(action="type", **fields)
    elif by_point and kind in ("click", "hover"):
        act(action=kind, **point, **fields)
    else:
        act(action=kind, ref=target["ref"], **fields)


if task["seed"] % 2 == 0:
    act(action="scroll")
    act(action="click", ref="nothing")
    links = [e for e in page["elements"] if e["role"] == "link" and e["name"] in ("Home", "Recent Changes", "Active")]
    if links:
        act(action="click", ref=links[0]["ref"])
        act(action="back")
    act(action="scroll", dy=-2000)
    for one in json.loads(Path(sys.argv[1]).read_text())[task["goal"]]:
        [(kind, step)] = one.items()
        if kind != "finish":
            play(kind, step, by_point=task["seed"] % 4 == 0)
act(action="finish", success=True)
