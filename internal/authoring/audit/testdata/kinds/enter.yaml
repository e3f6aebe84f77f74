goal: Setze "Eier" auf den Einkaufszettel.
site: {dir: ../pages}
start: /rerender.html
success: [{page: {text: 4 insgesamt}}]
solution:
  - type: {role: textbox, name: "Was fehlt?", text: Eier}
  - press: {key: Enter}
