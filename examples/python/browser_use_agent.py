"""Pursues any goal with browser-use and an OpenAI-compatible model."""

import asyncio
import json
import os
from pathlib import Path
from typing import Any

# The agent gets none of your variables unasked, so these are set here.
os.environ.update(ANONYMIZED_TELEMETRY="false", BROWSER_USE_CLOUD_SYNC="false", BROWSER_USE_VERSION_CHECK="false")

from browser_use import Agent, Browser, ChatOpenAI


async def main() -> None:
    agent: Agent[Any, Any] = Agent(
        task=os.environ["FORGE_GOAL"],
        llm=ChatOpenAI(model=os.environ.get("OPENAI_MODEL", "gpt-5")),
        browser=Browser(cdp_url=os.environ["FORGE_CDP_URL"]),
        # forge judges the trial.
        use_judge=False,
    )
    history = await agent.run()
    result = {"success": bool(history.is_successful()), "answer": history.final_result() or ""}
    Path(os.environ["FORGE_RESULT_FILE"]).write_text(json.dumps(result))


asyncio.run(main())
