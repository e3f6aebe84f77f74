id: fossil-rename-project
goal: Change the project's name to "Beacon".
site:
  command: [sh, serve.sh, "{port}"]
  login:
    request: {path: /login, fields: {u: admin, p: lighthouse-demo}}
start: /setup
success:
  - state: {get: /home, contains: "<title>Beacon:"}
solution:
  - click: {role: link, name: Configuration}
  - type: {role: textbox, name: Project Name, text: Beacon}
  - click: {role: button, name: Apply Changes}
risk: medium
