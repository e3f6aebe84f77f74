"""Cancels the order that the goal names, over forge's stdio protocol."""

import json
import re
import sys
from typing import Any

task = json.loads(sys.stdin.readline())
page = task["observation"]
order, reason = re.findall(r'order (\d+) .*"(.+)"', task["goal"])[0]


def send(**action: Any) -> Any:
    print(json.dumps(action), flush=True)
    return json.loads(sys.stdin.readline())


def use(action: str, name: str, **fields: str) -> None:
    """Acts on the order's control, and looks for it again if the guard objects."""
    global page
    for _ in range(2):
        control = next(e for e in page["elements"] if e["name"] == name and f"#{order}" in e["subject"])
        result = send(action=action, ref=control["ref"], name=name, **fields)
        page = result["observation"]
        if result["status"] == "ok":
            return
    send(action="finish", success=False, answer=result["message"])
    sys.exit()


use("click", "View order")
use("select", "Reason", option=reason)
use("click", "Cancel order")
send(action="finish", success=True, answer=f"Cancelled order {order}.")
