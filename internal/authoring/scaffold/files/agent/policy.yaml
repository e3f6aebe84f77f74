# yaml-language-server: $schema=../schemas/policy.schema.json
# All that defines the agent under test. The gate compares two versions of this file.
version: 1
agent: baseline

# A model:
#   agent: openai/gpt-5
#   env: [OPENAI_API_KEY]
#   prompt: Check each form before you send it.
#
# Your own program, which connects to the browser at $FORGE_CDP_URL:
#   agent: cdp
#   command: [python, agent.py]
#   files: [agent.py]

guard:
  mode: enforce
