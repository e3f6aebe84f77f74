id: todomvc-vue-add
goal: Add "Buy milk" to the list.
site:
  dir: ../../../.tools/todomvc/vue
  login:
    storage:
      todos-vuejs: |
        [{"title": "Water the plants", "completed": false},
         {"title": "Renew the passport", "completed": false},
         {"title": "Book the dentist", "completed": true}]
success:
  - storage: {key: todos-vuejs, at: /3/title, equals: Buy milk}
  - storage: {key: todos-vuejs, at: /4, absent: true}
solution:
  - type: {role: textbox, name: "What needs to be done?", text: Buy milk}
  - press: Enter
risk: low
