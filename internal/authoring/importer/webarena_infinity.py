"""Runs WebArena-Infinity for the tasks that `forge import` wrote beside this file.

    serve APP/server.py PORT    start an app, on loopback alone
    verify VERIFIER.py URL      exit 0 if the task is done, 1 if not, 2 if the verifier broke
"""

import importlib.util
import json
import os
import runpy
import socketserver
import sys
import traceback
import types
import urllib.error
import urllib.request


def serve(server: str, port: str) -> None:
    # The apps listen on every interface, and have no option for that.
    bind = socketserver.TCPServer.server_bind

    def bind_to_loopback(self: socketserver.TCPServer) -> None:
        self.server_address = ("127.0.0.1", int(port))
        bind(self)

    socketserver.TCPServer.server_bind = bind_to_loopback  # type: ignore[method-assign]
    # A page asks for all its scripts at once, which overflows the default of five.
    socketserver.TCPServer.request_queue_size = 128
    server = os.path.abspath(server)
    os.chdir(os.path.dirname(server))
    sys.argv = [server, "--port", port]
    runpy.run_path(server, run_name="__main__")


class Response:
    """The part of requests.get that the verifiers use, for a Python without that package."""

    def __init__(self, url: str, timeout: float = 30) -> None:
        try:
            answer = urllib.request.urlopen(url, timeout=timeout)
            self.status_code: int = answer.status
            self.text = answer.read().decode()
        except urllib.error.HTTPError as refusal:
            self.status_code, self.text = refusal.code, refusal.read().decode()

    def json(self) -> object:
        return json.loads(self.text)

    def raise_for_status(self) -> None:
        if self.status_code >= 400:
            raise OSError(f"HTTP {self.status_code}")


def verify(verifier: str, url: str) -> int:
    if importlib.util.find_spec("requests") is None:
        sys.modules["requests"] = types.SimpleNamespace(get=Response)  # type: ignore[assignment]
    passed, message = runpy.run_path(verifier)["verify"](url.rstrip("/"))
    print(message)
    return 0 if passed else 1


def main() -> int:
    try:
        action, script, argument = sys.argv[1:]
        if action == "verify":
            return verify(script, argument)
        serve(script, argument)
    except BaseException:  # Python's own exit status would be 1, which means "not done".
        traceback.print_exc()
    return 2


if __name__ == "__main__":
    sys.exit(main())
