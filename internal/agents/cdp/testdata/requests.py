"""Sends requests with Playwright's context.request."""

import os
from urllib.parse import urljoin

from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    context = playwright.chromium.connect_over_cdp(os.environ["FORGE_CDP_URL"]).contexts[0]
    start = context.pages[0].url
    context.request.post(urljoin(start, "/save"), form={"name": "Ada"})
    context.request.post(urljoin(start, "/subscribe"))
