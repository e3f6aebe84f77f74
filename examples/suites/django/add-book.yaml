id: django-add-book
goal: Add the book "Persuasion" on shelf "B5".
site:
  command: [../../../.tools/django/bin/python, library.py, "{port}"]
  login:
    steps:
      - type: {role: textbox, name: "Username:", text: admin}
      - type: {role: textbox, name: "Password:", text: reading-room-demo}
      - click: {role: button, name: Log in}
start: /admin/library/book/
success:
  - request: {method: POST, path: /admin/library/book/add/, fields: {title: Persuasion, shelf: B5}}
  - state: {get: "/admin/library/book/?q=Persuasion", contains: '<td class="field-shelf">B5<'}
solution:
  - click: {role: link, name: Add book}
  - type: {role: textbox, name: "Title:", text: Persuasion}
  - type: {role: textbox, name: "Shelf:", text: B5}
  - click: {role: button, name: Save}
risk: low
