version: 1
agent: stdio
command: [bash, agent.sh]
files: [agent.sh]
gateway: true
options: {input_price: 1, output_price: 2}
