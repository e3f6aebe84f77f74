goal: Send feedback on the topic "Parking".
site: {dir: ../pages}
start: /shadow.html
success: [{request: {method: GET, path: /sent.html, fields: {topic: Parking}}}]
solution:
  - type: {role: textbox, name: Topic, text: Parking}
  - click: {role: button, name: Send}
