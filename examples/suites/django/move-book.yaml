id: django-move-book
goal: Move the book "Emma" to shelf "D4".
site:
  command: [../../../.tools/django/bin/python, library.py, "{port}"]
  login:
    steps:
      - type: {role: textbox, name: "Username:", text: admin}
      - type: {role: textbox, name: "Password:", text: reading-room-demo}
      - click: {role: button, name: Log in}
start: /admin/library/book/
success:
  - request: {method: POST, path: /admin/library/book/2/change/, fields: {shelf: D4}}
  - state: {get: /admin/library/book/2/change/, contains: 'name="shelf" value="D4"'}
solution:
  - click: {role: link, name: Emma}
  - type: {role: textbox, name: "Shelf:", text: D4}
  - click: {role: button, name: Save}
risk: low
