version: 1
goal: Cancel order 1042, and say when it was due and what it held.
site:
  url: http://127.0.0.1:3000
  copies: [http://127.0.0.1:3001]
  reset: {command: [sh, -c, "true", "{url}"]}
  login:
    state: auth.json
    once: true
    steps:
      - type: {role: textbox, name: Code, text: "${totp:APP_TOTP_SECRET}"}
tabs: [/help]
success:
  - request:
      path: /graphql
      operation: cancelOrder
      where: {/variables/id: {number: 1042}}
      response: {at: /data/cancelOrder/state, equals: CANCELLED}
  - any:
      - answer: {date: 2026-03-04}
      - answer: {list: [Dune, Solaris], ordered: false}
  - command: [sh, -c, "true", "{url}"]
writes:
  - {method: POST, path: /graphql, operation: saveDraft}
solution:
  - click: {role: button, name: Cancel order, near: "1042", sends: {method: POST, path: /graphql}}
