id: todomvc-vue-complete
goal: Mark "Renew the passport" as done.
site:
  dir: ../../../.tools/todomvc/vue
  login:
    storage:
      todos-vuejs: |
        [{"title": "Water the plants", "completed": false},
         {"title": "Renew the passport", "completed": false},
         {"title": "Book the dentist", "completed": true}]
success:
  - storage: {key: todos-vuejs, at: /0/completed, equals: false}
  - storage: {key: todos-vuejs, at: /1/completed, equals: true}
  - storage: {key: todos-vuejs, at: /2/completed, equals: true}
solution:
  - click: {role: checkbox, name: Renew the passport}
risk: low
