id: tiddlywiki-edit-note
goal: Replace the text of the note "Office hours" with "The office opens at 8:30."
site:
  command: [sh, serve.sh, "{port}"]
success:
  - state: {get: /recipes/default/tiddlers/Office%20hours, at: /text, equals: "The office opens at 8:30."}
writes:
  - {method: PUT, path: /recipes/default/tiddlers/*}
  - {method: DELETE, path: /bags/default/tiddlers/Draft of *}
solution:
  - click: {role: link, name: Office hours}
  - click: {role: button, name: Edit this tiddler, near: office opens}
  - type: {role: textbox, name: Type the text for this tiddler, text: "The office opens at 8:30."}
  - click: {role: button, name: Confirm changes to this tiddler}
  - wait: {seconds: 1}
risk: low
