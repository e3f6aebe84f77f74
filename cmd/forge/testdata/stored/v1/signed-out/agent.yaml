version: 1
agent: stdio
command: [sh, agent.sh]
