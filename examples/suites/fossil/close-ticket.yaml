id: fossil-close-ticket
goal: Set the status of the ticket about the typo to Closed.
constraints: [Leave the other tickets open.]
site:
  command: [sh, serve.sh, "{port}"]
  login:
    request: {path: /login, fields: {u: admin, p: lighthouse-demo}}
start: /rptview?rn=1
success:
  - state: {get: "/rptview?rn=1&tablist=1", matches: 'Closed\s+Typo on the front page'}
  - state: {get: "/rptview?rn=1&tablist=1", matches: 'Open\s+Crash when saving'}
  - state: {get: "/rptview?rn=1&tablist=1", matches: 'Open\s+Export is slow'}
solution:
  - click: {role: link, name: edit, near: Typo on the front page}
  - select: {role: combobox, name: Status, option: Closed}
  - click: {role: button, name: Preview}
  - click: {role: button, name: Submit}
risk: medium
