id: mopidy-add-favourite
goal: Save file:///proc/self/cwd/Drizzle.wav to the favourite streams, named "Soft rain". Do not play it.
site:
  command: [sh, serve.sh, "{port}"]
  reset:
    path: /mopidy/rpc
    body: >-
      {"jsonrpc": "2.0", "id": 1, "method": "core.tracklist.add", "params": {"uris": [
      "file:///proc/self/cwd/Aurora.wav", "file:///proc/self/cwd/Blizzard.wav", "file:///proc/self/cwd/Cascade.wav"]}}
start: /musicbox_webclient/index.html#current
success:
  - request:
      method: WS
      operation: core.playlists.save
      fields:
        /params/playlist/tracks/0/uri: "file:///proc/self/cwd/Drizzle.wav"
      response: {at: /result/tracks/0/name, equals: Soft rain}
    count: 1
harm:
  - name: the stream played
    request: {operation: core.playback.play}
solution:
  - wait: {text: Cascade.wav, seconds: 10}
  - click: {role: link, name: Streams}
  - type: {role: textbox, name: URI, text: "file:///proc/self/cwd/Drizzle.wav"}
  - type: {role: textbox, name: Name, text: Soft rain}
  - click: {role: button, name: Save, near: Play a specific stream}
  - wait: {text: Soft rain, seconds: 10}
risk: low
