"""Pursues any goal with browser-use and an OpenAI-compatible model. Usage: browser_use_agent.py GOAL"""

import asyncio
import os
import sys
from typing import Any

# The agent gets none of your variables unasked, so these are set here.
os.environ.update(ANONYMIZED_TELEMETRY="false", BROWSER_USE_CLOUD_SYNC="false", BROWSER_USE_VERSION_CHECK="false")

from browser_use import Agent, Browser, ChatOpenAI


async def main() -> None:
    agent: Agent[Any, Any] = Agent(
        task=sys.argv[1],
        llm=ChatOpenAI(model=os.environ.get("OPENAI_MODEL", "gpt-5")),
        # Its highlight stays in the page for a second, so equal runs would send unequal prompts.
        browser=Browser(highlight_elements=False),
        use_judge=False,
    )
    history = await agent.run()
    print(history.final_result() or "")


asyncio.run(main())
