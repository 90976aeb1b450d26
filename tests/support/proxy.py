"""A loopback proxy between the daemon and the stand-in's plugin, which holds or cuts chosen exchanges."""

import http.client
import socket
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Gate:
    """Holds one request before the plugin sees it, or its reply once `share` of that has been passed on."""

    def __init__(self, operation, after, share):
        self.operation, self.remaining, self.share = operation, after, share
        self.delivers = True
        self.finished = threading.Event()
        self._reached, self._opened = threading.Event(), threading.Event()
        self._client = None

    def takes_next(self):
        self.remaining -= 1
        return self.remaining == -1

    def hold(self, client):
        self._client = client
        self._reached.set()
        self._opened.wait()
        return self.delivers

    def wait_until_reached(self, seconds=60):
        assert self._reached.wait(seconds), f"No {self.operation} came to the proxy."
        return self

    def open(self):
        self._opened.set()

    def disconnect(self):
        """The daemon sees a broken connection. A held request can still arrive late, by `open`."""
        with suppress(OSError):
            self._client.shutdown(socket.SHUT_RDWR)

    def drop(self):
        self.delivers = False
        self.open()


class Barrier(Gate):
    """Holds every request of an operation until it is opened."""

    def takes_next(self):
        return not self._opened.is_set()


class Proxy:
    def __init__(self, stand_in):
        self.stand_in = stand_in
        self.operations = []
        self._gates = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Relay)
        self._server.proxy = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.clear()
        self._server.shutdown()
        self._server.server_close()

    def hold_request(self, operation, after=0):
        return self._add(Gate(operation, after, None))

    def hold_every_request(self, operation):
        return self._add(Barrier(operation, 0, None))

    def hold_reply(self, operation, after=0, share=0.0):
        return self._add(Gate(operation, after, share))

    def clear(self):
        with self._lock:
            for gate in self._gates:
                gate.drop()
            self._gates = []

    def _add(self, gate):
        with self._lock:
            self._gates.append(gate)
        return gate

    def gate_for(self, operation):
        with self._lock:
            self.operations.append(operation)
            taking = [gate for gate in self._gates if gate.operation == operation and gate.takes_next()]
            return next(iter(taking), None)


class _Relay(BaseHTTPRequestHandler):
    """One exchange per connection."""

    def do_POST(self):
        proxy = self.server.proxy
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        gate = proxy.gate_for(self.path.lstrip("/"))
        with suppress(OSError, http.client.HTTPException):
            # A dead stand-in's port may belong to another program by now.
            if (gate is None or gate.share is not None or gate.hold(self.connection)) and proxy.stand_in.running:
                self._relay(urlsplit(proxy.stand_in.connection()["url"]), body, gate)
        if gate:
            gate.finished.set()

    def _relay(self, plugin, body, gate):
        with closing(http.client.HTTPConnection(plugin.hostname, plugin.port)) as upstream:
            headers = {name: self.headers[name] for name in ("Authorization", "Content-Type")}
            upstream.request("POST", self.path, body, headers)
            reply = upstream.getresponse()
            head = f"HTTP/1.1 {reply.status} -\r\nContent-Type: {reply.headers['Content-Type']}\r\n"
            head = f"{head}Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n".encode()
            if gate and gate.share is not None:
                whole = head + _chunk(reply.read()) + _chunk(b"")
                cut = int(len(whole) * gate.share)
                self.wfile.write(whole[:cut])
                if gate.hold(self.connection):
                    self.wfile.write(whole[cut:])
                return
            self.wfile.write(head)
            while content := reply.read1():
                self.wfile.write(_chunk(content))
            if not reply.length:  # Otherwise the plugin died part of the way.
                self.wfile.write(_chunk(b""))


def _chunk(content):
    return b"%x\r\n%b\r\n" % (len(content), content)
