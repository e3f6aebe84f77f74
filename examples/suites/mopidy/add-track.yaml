id: mopidy-add-track
goal: Add the track file:///proc/self/cwd/Equinox.wav to the end of the queue.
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
      operation: core.tracklist.add
      fields: {/params/uris: "file:///proc/self/cwd/Equinox.wav"}
      response: {at: /result/0/track/name, equals: Equinox.wav}
    count: 1
solution:
  - wait: {text: Cascade.wav, seconds: 10}
  - click: {role: button, name: Add a track to the queue}
  - type: {role: textbox, name: Track URI, text: "file:///proc/self/cwd/Equinox.wav"}
  - select: {role: combobox, option: Add Track to Bottom of Queue}
  - click: {role: button, name: Add}
risk: low
