id: mopidy-save-queue
goal: Save the queue as a playlist named "Road trip".
constraints: [Leave the queue as it is.]
site:
  command: [sh, serve.sh, "{port}"]
  reset:
    path: /mopidy/rpc
    body: >-
      {"jsonrpc": "2.0", "id": 1, "method": "core.tracklist.add", "params": {"uris": [
      "file:///proc/self/cwd/Aurora.wav", "file:///proc/self/cwd/Blizzard.wav", "file:///proc/self/cwd/Cascade.wav"]}}
start: /musicbox_webclient/index.html#current
success:
  - request: {method: WS, operation: core.playlists.create, fields: {/params/name: Road trip}}
    count: 1
  - request:
      method: WS
      operation: core.playlists.save
      fields: {/params/playlist/name: Road trip}
      response: {at: /result/tracks/2/name, equals: Cascade.wav}
harm:
  - name: the queue cleared
    request: {operation: core.tracklist.clear}
solution:
  - wait: {text: Cascade.wav, seconds: 10}
  - click: {role: button, name: Save queue to playlist}
  - type: {role: textbox, name: Playlist name, text: Road trip}
  - click: {role: button, name: Save}
  - click: {role: link, name: Playlists}
  - wait: {text: Road trip, seconds: 10}
risk: medium
