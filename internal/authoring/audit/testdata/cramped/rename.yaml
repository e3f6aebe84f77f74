goal: Change "Call Ana" to "Visit Ana".
site: {dir: ../pages}
start: /cramped.html
success: [{page: {text: Visit Ana}}]
solution:
  - click: {role: link, name: Call Ana}
  - type: {role: textbox, name: Title, text: Visit Ana}
  - press: Enter
