goal: Set the title to Beacon.
site: {dir: pages}
start: /settings.html
success: [{request: {method: GET, path: /sent.html, fields: {title: Beacon}}}]
solution:
  - type: {role: textbox, name: Title, text: Beacon}
  - click: {role: button, name: Apply changes}
