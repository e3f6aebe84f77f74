# yaml-language-server: $schema=../schemas/policy.schema.json
# All that defines the agent under test. The gate compares two versions of this file.
version: 1
agent: baseline

# A model:
#   agent: openai/gpt-5
#   env: [OPENAI_API_KEY]
#   prompt: Check each form before you send it.
#
# Your own Playwright, Puppeteer, Selenium or browser-use script, with no change.
# Check it with: forge doctor --agent agent/policy.yaml
#   agent: cdp
#   command: [python, agent.py, "{start_url}", "{goal}"]    # if it takes them
#   files: [agent.py]
#   gateway: true    # it calls its model through forge, which measures the cost and shares replies

guard:
  mode: enforce
