"""The commands' HTTP, against small servers that do what a proxy or a failing server would."""

import base64
import contextlib
import json
import select
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from streamseek import StreamseekError, Unavailable
from streamseek.cli.client import call, download


class Echo(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.dumps({"path": self.path, "login": self.headers["Authorization"]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", len(body) + self.path.endswith("short"))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.send_error(401)

    def do_CONNECT(self):
        self.server.tunnels.append(self.headers["Proxy-Authorization"])
        self.send_response(200)
        self.end_headers()
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as far:
            other = {far: self.connection, self.connection: far}
            while data := (end := select.select(other, [], [])[0][0]).recv(65536):
                other[end].sendall(data)


@contextlib.contextmanager
def echo(context=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        server.tunnels = []
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server, f"127.0.0.1:{server.server_port}"
        server.shutdown()


def basic(pair):
    return f"Basic {base64.b64encode(pair).decode()}"


def test_a_request_and_its_failures(monkeypatch):
    with echo() as (_, address):
        asked = {"q": "é&", "tag": ["a", "b"], "erase": True}
        assert call(f"http://me:a%40b@{address}/seek/", "GET", "streams", name="a/b", params=asked) == {
            "path": "/seek/api/streams/a%2Fb?q=%C3%A9%26&tag=a&tag=b&erase=true",
            "login": basic(b"me:a@b"),
        }
        with pytest.raises(Unavailable, match="broke off"):
            list(download(address, "short", {}))
        with pytest.raises(StreamseekError, match="needs a token"):
            call(address, "POST", "examples", content=bytes(20_000_000))
        monkeypatch.setenv("STREAMSEEK_SERVER_TOKEN", "“secret”")
        with pytest.raises(StreamseekError, match="curly quote"):
            call(address, "GET", "status")


def test_https_is_verified_and_goes_through_a_proxy(monkeypatch, tmp_path):
    for name in ("https_proxy", "all_proxy", "no_proxy", "ssl_cert_file", "ssl_cert_dir"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("STREAMSEEK_SERVER_TOKEN", "secret")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with echo(context) as (_, address), echo() as (proxy, proxy_address):
        with pytest.raises(Unavailable, match="No streamseek server"):
            call(f"https://{address}", "GET", "status")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:pass@{proxy_address}")
        assert call(f"https://{address}", "GET", "status")["login"] == "Bearer secret"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert call(f"https://{address}", "GET", "status")["path"] == "/api/status"
        assert proxy.tunnels == [basic(b"me:pass")]
