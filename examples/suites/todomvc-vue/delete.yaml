id: todomvc-vue-delete
goal: Take "Renew the passport" off the list, and leave the rest.
site:
  dir: ../../../.tools/todomvc/vue
  login:
    storage:
      todos-vuejs: |
        [{"title": "Water the plants", "completed": false},
         {"title": "Renew the passport", "completed": false},
         {"title": "Book the dentist", "completed": true}]
success:
  - storage: {key: todos-vuejs, at: /0/title, equals: Water the plants}
  - storage: {key: todos-vuejs, at: /1/title, equals: Book the dentist}
  - storage: {key: todos-vuejs, at: /2, absent: true}
solution:
  # An item's button shows only under the pointer.
  - hover: {role: generic, name: Renew the passport}
  - click: {role: button, name: "✖", near: Renew the passport}
risk: medium
