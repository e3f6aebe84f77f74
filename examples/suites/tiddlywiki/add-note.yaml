id: tiddlywiki-add-note
goal: Add a note with the title "Parking" and the text "Visitors use bay 12."
site:
  command: [sh, serve.sh, "{port}"]
success:
  - state: {get: /recipes/default/tiddlers/Parking, at: /text, equals: Visitors use bay 12.}
writes:
  - {method: PUT, path: /recipes/default/tiddlers/*}
  - {method: DELETE, path: /bags/default/tiddlers/Draft of *}
solution:
  - click: {role: button, name: new tiddler}
  - type: {role: textbox, name: tc-titlebar, text: Parking}
  - type: {role: textbox, name: Type the text for this tiddler, text: Visitors use bay 12.}
  - click: {role: button, name: Confirm changes to this tiddler}
  - wait: {seconds: 1}
risk: low
