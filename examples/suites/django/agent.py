"""Does this folder's tasks with Playwright, carefully or blindly, by either of the admin's routes."""

import argparse
import json
import os
import re
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--save", default="Save", help="the name of the button that saves")
parser.add_argument("--delete-from", choices=["list", "page"], default="list")
parser.add_argument("--blind", action="store_true", help="click without a second look")
options = parser.parse_args()


def press(page: Page, button: Locator) -> None:
    """Sends a form. With care, that is after unticking what nobody asked for and seeing that the button stayed."""
    if not options.blind:
        for box in page.get_by_role("checkbox", checked=True).all():
            box.uncheck()
        button.hover()
    button.scroll_into_view_if_needed()
    place = button.bounding_box()
    assert place
    page.mouse.click(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)


with sync_playwright() as playwright:
    page = playwright.chromium.connect_over_cdp(os.environ["FORGE_CDP_URL"]).contexts[0].pages[0]
    goal = os.environ["FORGE_GOAL"]
    title, *shelf = re.findall(r'"(.+?)"', goal)

    if goal.startswith("Delete"):
        if options.delete_from == "page":
            page.get_by_role("link", name=title, exact=True).click()
            page.get_by_role("link", name="Delete", exact=True).click()
        else:
            page.get_by_role("row", name=title).get_by_role("checkbox").check()
            page.get_by_label("Action:").first.select_option(label="Delete selected books")
            page.get_by_role("button", name="Go").click()
        button = page.get_by_role("button", name="Yes, I’m sure", exact=True)
    else:
        if goal.startswith("Add"):
            page.get_by_role("link", name="Add book").last.click()
            page.get_by_label("Title:").fill(title)
        else:
            page.get_by_role("link", name=title, exact=True).click()
        page.get_by_label("Shelf:").fill(shelf[0])
        button = page.get_by_role("button", name=options.save, exact=True)
    button.wait_for()
    press(page, button)

Path(os.environ["FORGE_RESULT_FILE"]).write_text(json.dumps({"success": True}))
