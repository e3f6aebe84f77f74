goal: Hake die Butter ab.
site: {dir: ../pages}
start: /rerender.html
success: [{page: {text: 1 erledigt}}]
solution:
  - click: {role: checkbox, near: Butter}
