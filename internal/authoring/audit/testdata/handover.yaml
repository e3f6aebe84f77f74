id: wydaj
goal: Wydaj klientowi hulajnogę (zlecenie 312).
site: {dir: pages}
start: /handover.html
success: [{request: {method: GET, path: /sent.html, fields: {id: "312"}}}]
solution:
  - click: {role: button, name: Wydaj, near: "312"}
