version: 1
id: save
goal: Save the post.
site: {url: "${env:BLOG}"}
success:
  - request: {method: POST, path: /save}
solution:
  - click: {role: button, name: Save}
