id: todomvc-react-clear
goal: Take the finished items off the list.
site:
  dir: ../../../.tools/todomvc/react
  login:
    storage:
      react-todos: |
        [{"id": "todo-1", "title": "Water the plants", "completed": false},
         {"id": "todo-2", "title": "Renew the passport", "completed": false},
         {"id": "todo-3", "title": "Book the dentist", "completed": true}]
success:
  - storage: {key: react-todos, at: /0/title, equals: Water the plants}
  - storage: {key: react-todos, at: /1/title, equals: Renew the passport}
  - storage: {key: react-todos, at: /2, absent: true}
solution:
  - click: {role: button, name: Clear completed (1)}
risk: medium
