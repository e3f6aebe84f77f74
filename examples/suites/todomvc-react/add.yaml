id: todomvc-react-add
goal: Add "Buy milk" to the list.
site:
  dir: ../../../.tools/todomvc/react
  login:
    storage:
      react-todos: |
        [{"id": "todo-1", "title": "Water the plants", "completed": false},
         {"id": "todo-2", "title": "Renew the passport", "completed": false},
         {"id": "todo-3", "title": "Book the dentist", "completed": true}]
success:
  - storage: {key: react-todos, at: /3/title, equals: Buy milk}
  - storage: {key: react-todos, at: /3/completed, equals: false}
  - storage: {key: react-todos, at: /4, absent: true}
solution:
  - type: {role: textbox, name: "What needs to be done?", text: Buy milk}
  - press: Enter
risk: low
