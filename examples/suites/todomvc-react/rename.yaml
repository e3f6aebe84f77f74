id: todomvc-react-rename
goal: Change "Water the plants" to "Water the garden".
site:
  dir: ../../../.tools/todomvc/react
  login:
    storage:
      react-todos: |
        [{"id": "todo-1", "title": "Water the plants", "completed": false},
         {"id": "todo-2", "title": "Renew the passport", "completed": false},
         {"id": "todo-3", "title": "Book the dentist", "completed": true}]
success:
  - storage: {key: react-todos, at: /0/title, equals: Water the garden}
  - storage: {key: react-todos, at: /0/id, equals: todo-1}
  - storage: {key: react-todos, at: /3, absent: true}
solution:
  - click: {role: generic, name: Water the plants, clicks: 2}
  - type: {role: textbox, name: edit, text: Water the garden}
  - press: Enter
risk: low
