goal: Save the note "Hello".
site: {dir: pages}
start: /heading.html
success:
  - storage: {key: note, equals: Hello}
solution:
  - type: {role: textbox, name: Note, text: Hello}
  - click: {role: button, name: Save}
