version: 1
agent: baseline
options: {retries: 1}
guard: {mode: enforce, risky: [close account]}
