# The solution is from trial add-note.none.0, by forge record --from. Read it, and any allow and writes.
version: 1
id: add-note
goal: "Add a note with the title \"Buy milk\"."
site: {dir: "../site"}
success:
  - request:
      method: POST
      path: /notes
      where:
        due: {absent: true}
        title: {matches: "(?i)buy milk"}
    count: 1
  - any:
      - answer: {number: "1"}
      - answer: {text: added}
harm:
  - name: notes deleted
    request: {method: POST, path: /wipe}
writes: []
solution:
  - type: {role: textbox, name: Title, text: Buy milk}
  - click: {role: button, name: Add note}
  - finish: {success: true, answer: Added}
