"""Cancels the order that a goal names, with Selenium. Usage: selenium_agent.py URL GOAL"""

import re
import sys

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

url, goal = sys.argv[1:]
order, reason = re.findall(r'order (\d+) .*"(.+)"', goal)[0]

with webdriver.Chrome() as driver:
    driver.implicitly_wait(30)
    driver.get(url)

    driver.find_element(By.XPATH, f'//tr[contains(., "#{order}")]//a[. = "View order"]').click()
    Select(driver.find_element(By.NAME, "reason")).select_by_visible_text(reason)
    driver.find_element(By.XPATH, '//button[normalize-space() = "Cancel order"]').click()

print(f"Cancelled order {order}.")
