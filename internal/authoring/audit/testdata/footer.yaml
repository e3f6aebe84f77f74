goal: Archive the finished jobs.
site: {dir: pages}
start: /footer.html
success:
  - storage: {key: archived, equals: "yes"}
solution:
  - click: {role: button, name: Archive finished}
