goal: Sweep all the chores off the list.
site: {dir: ../pages}
start: /cramped.html
success: [{page: {text: 0 left}}]
solution:
  - click: {role: button, name: Sweep}
