"""Remakes report.png, the top of the page for one matmul under both policies. It needs Chromium."""

import shutil
from pathlib import Path

from cubeline.compiler import Matmul, Page, compile
from playwright.sync_api import sync_playwright

PROBLEM = Matmul(1000, 1000, 1000)

page = Page({policy: compile(PROBLEM, policy=policy).profile().advised() for policy in ("search", "catlass")})
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    tab = browser.new_page(viewport={"width": 1280, "height": 900}, offline=True)
    tab.set_content(page.html)
    tab.wait_for_selector("[data-state=drawn]")
    bottom = tab.locator(".timeline").last.evaluate("card => card.getBoundingClientRect().bottom") + 8
    clip = {"x": 0, "y": 0, "width": 1280, "height": bottom}
    tab.screenshot(path=Path(__file__).with_name("report.png"), full_page=True, clip=clip)
