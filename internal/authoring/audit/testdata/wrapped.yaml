goal: Save the stream as "Soft rain".
site: {dir: pages}
start: /wrapped.html
success:
  - storage: {key: name, equals: Soft rain}
solution:
  - type: {role: textbox, name: Name, text: Soft rain}
  - click: {role: button, name: Save}
