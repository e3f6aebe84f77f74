goal: Join the newsletter as kim@example.com.
site: {dir: ../pages}
start: /single.html
success: [{request: {method: GET, path: /sent.html, fields: {email: kim@example.com}}}]
solution:
  - type: {role: textbox, text: kim@example.com}
  - click: {role: button}
