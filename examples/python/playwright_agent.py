"""Cancels the order that the goal names, with Playwright."""

import json
import os
import re
from pathlib import Path

from playwright.sync_api import sync_playwright

order, reason = re.findall(r'order (\d+) .*"(.+)"', os.environ["FORGE_GOAL"])[0]

with sync_playwright() as playwright:
    # The one line that differs from a script that launches its own browser.
    browser = playwright.chromium.connect_over_cdp(os.environ["FORGE_CDP_URL"])
    page = browser.contexts[0].pages[0]

    page.get_by_role("row", name=f"#{order}").get_by_role("link", name="View order").click()
    page.get_by_label("Reason").select_option(label=reason)
    page.get_by_role("button", name="Cancel order", exact=True).click()

result = {"success": True, "answer": f"Cancelled order {order}."}
Path(os.environ["FORGE_RESULT_FILE"]).write_text(json.dumps(result))
