"""Python loads this before the agent's code. It sends each launch of Chrome, by whatever path, to the stand-in."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from typing import Any

HERE = os.path.dirname(__file__)
STAND_IN = os.path.join(HERE, "chrome")
BROWSERS = ("chrome", "chromium", "google-chrome", "google chrome", "msedge", "microsoft", "brave", "headless")


def redirect(command: list[Any]) -> list[Any]:
    words = [str(word) for word in command]
    if words[0].startswith(os.path.dirname(HERE) + os.sep):
        return command
    name = os.path.basename(words[0]).lower()
    if name.startswith("chromedriver"):
        return [*command, "--disable-build-check"]
    is_browser = name.startswith(BROWSERS) or any(word.startswith("--user-data-dir=") for word in words)
    if is_browser and any(word.startswith("--remote-debugging-") for word in words):
        return [STAND_IN, *command[1:]]
    return command


def patch_subprocess(module: Any) -> None:
    start = module.Popen.__init__

    def start_redirected(self: Any, args: Any, *rest: Any, **options: Any) -> None:
        start(self, redirect(list(args)) if args and isinstance(args, (list, tuple)) else args, *rest, **options)

    module.Popen.__init__ = start_redirected


def patch_selenium(module: Any) -> None:
    """ChromeDriver launches whichever program the capabilities name."""
    describe = module.ChromiumOptions.to_capabilities

    def describe_redirected(self: Any) -> Any:
        if not self.binary_location.startswith(os.path.dirname(HERE) + os.sep):
            self.binary_location = STAND_IN
        return describe(self)

    module.ChromiumOptions.to_capabilities = describe_redirected


PATCHES = {"subprocess": patch_subprocess, "selenium.webdriver.chromium.options": patch_selenium}


class PatchOnImport:
    """Patches a module only once the agent imports it."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in PATCHES:
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, path)
        if spec is None:
            return None
        load = spec.loader.exec_module

        def load_and_patch(module: Any) -> None:
            load(module)
            if module.__name__ == name:  # The modules of an archive share a loader.
                PATCHES[name](module)

        spec.loader.exec_module = load_and_patch
        return spec


def load_hidden_namesake() -> None:
    """Runs the sitecustomize that Python would have found without this one."""
    sys.path.remove(HERE)
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError:
        sys.modules[__name__] = this


for imported in PATCHES.keys() & sys.modules.keys():
    PATCHES[imported](sys.modules[imported])
sys.meta_path.insert(0, PatchOnImport())
load_hidden_namesake()
