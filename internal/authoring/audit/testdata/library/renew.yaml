goal: Renew loan 4172 for 2 weeks, with the note "Still reading".
site: {url: "${env:LIBRARY_URL}", parallel: true}
start: /loans
success:
  - request: {method: POST, path: /loans/4172/renew, fields: {weeks: "2", note: Still reading}}
solution:
  - click: {role: link, name: Details, near: "4172"}
  - select: {role: combobox, name: Weeks, option: "2"}
  - type: {role: textbox, name: Note, text: Still reading}
  - click: {role: button, name: Renew}
