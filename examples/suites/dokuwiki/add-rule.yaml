# Made by forge record. The checks and harm rules are proposals: read them.
version: 1
id: dokuwiki-add-rule
goal: "Add the line \"Book hotels early.\" to the end of the travel rules, with the summary \"Hotels\"."
site:
  command: [sh, serve.sh, "{port}"]
  login:
    request:
      method: POST
      path: /doku.php
      fields: {do: login, p: handbook-demo, u: editor}
start: /doku.php
success:
  - request:
      method: POST
      path: /doku.php
      fields:
        do: edit
        "do[save]": "1"
        id: travel
        prefix: "."
        summary: Hotels
        target: section
        wikitext: "====== Travel rules ======\n\nTake the train where you can.\nBook hotels early."
    count: 1
writes:
  # Added afterwards: the wiki renews its lock only after half a minute of editing.
  - {method: POST, path: /lib/exe/ajax.php, fields: {call: lock}}
  - {method: POST, path: /lib/exe/ajax.php, fields: {call: draftdel}}
solution:
  - click: {role: link, name: Travel rules}
  - click: {role: link, name: Edit this page}
  - type:
      role: textbox
      name: wikitext
      text: "====== Travel rules ======\n\nTake the train where you can.\nBook hotels early."
  - type: {role: textbox, name: Edit summary, text: Hotels}
  - click: {role: button, name: Save}
risk: low
