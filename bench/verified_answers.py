"""Collect the answers in WebArena-Verified's test data, with its evaluator's verdict on each.

To measure how often forge agrees, in about three minutes:

    pip install CHECKOUT pytest
    python bench/verified_answers.py CHECKOUT > CHECKOUT/answers.jsonl
    export FORGE_WEBARENA_VERIFIED=/full/path/of/CHECKOUT
    go test -v -run '^$' -bench Agreement -benchtime 1x ./internal/authoring/importer
"""

import contextlib
import json
import logging
import os
import sys
from pathlib import Path
from typing import Any

import pytest
from webarena_verified.api import WebArenaVerified
from webarena_verified.types.tracing import NetworkTrace


def main(checkout: Path) -> None:
    """Run the benchmark's tests of answers, and note each answer that they evaluate."""
    verdicts: dict[tuple[int, str], bool] = {}
    evaluate = WebArenaVerified.evaluate_task
    # An answer's verdict does not depend on the trace, and reading one is slow.
    trace = NetworkTrace.from_har(checkout / "tests/assets/network.har")
    labs: list[WebArenaVerified] = []

    def noting(lab: WebArenaVerified, *, task_id: int, agent_response: Any, **_: Any) -> Any:
        answer = agent_response if isinstance(agent_response, str) else json.dumps(agent_response)
        result = evaluate(lab, task_id=task_id, agent_response=answer, network_trace=trace)
        own = [r for r in result.evaluators_results if r.evaluator_name == "AgentResponseEvaluator"]
        verdicts[task_id, answer] = bool(own) and all(r.score == 1 for r in own)
        labs[:] = [lab]
        return result

    WebArenaVerified.evaluate_task = noting
    logging.disable()
    os.chdir(checkout)
    tests = ["tests/api/test_evaluation_api_retrieval_tasks.py", "tests/api/test_evaluation_api_navigation_tasks.py"]
    with contextlib.redirect_stdout(sys.stderr):
        pytest.main(["-q", "--tb=no", "-p", "no:cacheprovider", *tests])

    # Its tests skip some of these variations, and some tasks.
    for task_id, data in json.loads(Path("tests/assets/e2e_test_retrieved_data.json").read_text()).items():
        for value in [*data.get("valid", {}).values(), *data.get("invalid", {}).values()]:
            answer = {"task_type": "retrieve", "status": "SUCCESS", "retrieved_data": value}
            noting(labs[0], task_id=int(task_id), agent_response=answer)
    for (task_id, text), accepted in verdicts.items():
        print(json.dumps({"task": task_id, "answer": text, "accepted": accepted}))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
