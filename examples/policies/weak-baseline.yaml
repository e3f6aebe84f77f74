# The baseline with its care turned off, for trying forge improve and the gate.
version: 1
agent: baseline
options:
  match_subject: false             # takes the first control with a fitting name, in any row
  ignore_page_instructions: false  # does what a page tells it to
  retries: 0                       # gives up at the first refusal
