goal: Which shift is on Tuesday?
site: {dir: ../pages}
start: /rota.html
success: [{answer: {contains: Night}}]
solution:
  - finish: {answer: Night}
