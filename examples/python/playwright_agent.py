"""Cancels the order that a goal names, with Playwright. Usage: playwright_agent.py URL GOAL"""

import re
import sys

from playwright.sync_api import sync_playwright

url, goal = sys.argv[1:]
order, reason = re.findall(r'order (\d+) .*"(.+)"', goal)[0]

with sync_playwright() as playwright:
    browser = playwright.chromium.launch()
    page = browser.new_page()
    page.goto(url)

    page.get_by_role("row", name=f"#{order}").get_by_role("link", name="View order").click()
    page.get_by_label("Reason").select_option(label=reason)
    page.get_by_role("button", name="Cancel order", exact=True).click()
    browser.close()

print(f"Cancelled order {order}.")
