"""Plays the benchmark's trial with BrowserGym, in one process a job.

Usage: python browser_gym.py BROWSER URL TRIALS JOBS DELAYS
DELAYS is "default", or "zero" to take out the pauses that it makes by itself.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from browsergym.core import env as gym_env
from browsergym.core.task import OpenEndedTask
from playwright.sync_api import BrowserType

STEPS = [
    ("textbox", "Recipient", "Mira Okafor"),
    ("textbox", "Street", "12 Harbour Row"),
    ("checkbox", "Include parcel 4", None),
    ("button", "Insure parcel 9", None),
    ("button", "Book", None),
]


def find(observation: dict[str, Any], role: str, name: str) -> str:
    for node in observation["axtree_object"]["nodes"]:
        if node.get("role", {}).get("value") == role and node.get("name", {}).get("value", "").strip() == name:
            return str(node["browsergym_id"])
    raise LookupError(f"no {role} named {name}")


def use_browser(path: str) -> None:
    """Its chat window takes no launch options, so every launch gets the path here."""
    launch = BrowserType.launch

    def launch_ours(self: BrowserType, **options: Any) -> Any:
        return launch(self, **{**options, "executable_path": path})

    setattr(BrowserType, "launch", launch_ours)  # noqa: B010


def play(browser: str, url: str, trials: int, delays: str) -> None:
    use_browser(browser)
    options: dict[str, Any] = {}
    if delays == "zero":
        options = {"slow_mo": 0, "pre_observation_delay": 0}
        setattr(time, "sleep", lambda _: None)  # noqa: B010
    env = gym_env.BrowserEnv(OpenEndedTask, task_kwargs={"start_url": url, "goal": "Book the parcel."}, **options)
    for _ in range(trials):
        observation, _ = env.reset()
        for role, name, text in STEPS:
            element = find(observation, role, name)
            observation, *_ = env.step(f"click({element!r})" if text is None else f"fill({element!r}, {text!r})")
        env.page.get_by_text("Booked").wait_for()
    env.close()


def main() -> None:
    browser, url, trials, jobs, delays = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]), sys.argv[5]
    with ProcessPoolExecutor(jobs) as pool:
        shares = [len(range(job, trials, jobs)) for job in range(jobs)]
        for done in [pool.submit(play, browser, url, share, delays) for share in shares]:
            done.result()


if __name__ == "__main__":
    main()
