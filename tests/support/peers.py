"""Video servers and publishers."""

import json
import os
import ssl
import subprocess
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

from support import eventually, free_port, is_listening

SMALL_H264 = [
    "-an",
    "-vf",
    "scale=320:180",
    "-c:v",
    "libx264",
    "-preset",
    "ultrafast",
    "-tune",
    "zerolatency",
    "-g",
    "25",
]


class Processes:
    """Starts processes, and ends them all on exit."""

    def __init__(self):
        self._running = []

    def start(self, *command, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL} | options
        self._running.append(subprocess.Popen(list(map(str, command)), **options))
        return self._running[-1]

    def play(self, clip, *output, encoding=SMALL_H264, **options):
        """Loop a clip in real time into an ffmpeg output."""
        command = ["ffmpeg", "-v", "fatal", "-re", "-stream_loop", "-1", "-i", clip, *encoding, *output]
        return self.start(*command, **options)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for process in self._running:
            process.kill()
            process.communicate()


class MediaServer:
    """mediamtx, with RTSP and RTMP on loopback and every other listener off."""

    def __init__(self, processes, folder, password=None, transports=("tcp",)):
        self._processes = processes
        self.rtsp_port = free_port()
        self.rtmp_port = free_port()
        rtp_port = free_port() // 2 * 2
        reader = {"user": "view.er", "pass": password} if password else {"user": "any"}
        config = {
            "logLevel": "error",
            "rtspAddress": f"127.0.0.1:{self.rtsp_port}",
            "rtmpAddress": f"127.0.0.1:{self.rtmp_port}",
            "rtpAddress": f"127.0.0.1:{rtp_port}",
            "rtcpAddress": f"127.0.0.1:{rtp_port + 1}",
            "rtspTransports": list(transports),
            **dict.fromkeys(["hls", "webrtc", "srt"], False),
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                reader | {"permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        path = folder / f"mediamtx-{self.rtsp_port}.yml"
        path.write_text(json.dumps(config))
        self.process = processes.start("mediamtx", path)
        eventually(lambda: is_listening(self.rtsp_port) and is_listening(self.rtmp_port))

    def rtsp(self, path, credentials=""):
        return f"rtsp://{credentials}127.0.0.1:{self.rtsp_port}/{path}"

    def rtmp(self, path):
        return f"rtmp://127.0.0.1:{self.rtmp_port}/{path}"

    def publish(self, clip, path, **options):
        return self._processes.play(clip, "-f", "flv", self.rtmp(path), **options)


class WebServer(ThreadingHTTPServer):
    """Serves a folder, or answers every GET with `respond(request)`."""

    def __init__(self, respond=None, folder=None, port=0, tls=None):
        class Handler(SimpleHTTPRequestHandler if folder else BaseHTTPRequestHandler):
            def log_message(self, *arguments):
                pass

        if respond:
            Handler.do_GET = Handler.do_HEAD = Handler.do_POST = Handler.do_PUT = respond
        super().__init__(("127.0.0.1", port), partial(Handler, directory=folder) if folder else Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def handle_error(self, request, address):
        """Clients hang up on endless replies."""

    def __exit__(self, *exception):
        self.shutdown()
        self.socket.close()


def tls_for(authority):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context


def tls_proxy(processes, folder, authority, target):
    """Caddy in front of that address, with every other listener off. Gives its own."""
    port = free_port()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := folder / "proxy.pem")
    (folder / "Caddyfile").write_text(
        "{\nadmin off\nauto_https off\npersist_config off\nservers {\nprotocols h1 h2\n}\n}\n"
        f":{port} {{\nbind 127.0.0.1\ntls {pem} {pem}\nreverse_proxy {target}\n}}\n"
    )
    own_folders = os.environ | {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
    processes.start("caddy", "run", "--config", folder / "Caddyfile", env=own_folders, stderr=subprocess.DEVNULL)
    eventually(lambda: is_listening(port))
    return f"https://127.0.0.1:{port}"


def reply(request, body=b"", status=200, **headers):
    request.send_response(status)
    request.send_header("Connection", "close")
    for name, value in headers.items():
        request.send_header(name.replace("_", "-"), value)
    request.end_headers()
    request.wfile.write(body)


def inbox(received, status=200):
    """A `respond` that appends each JSON body to `received`."""

    def respond(request):
        received.append(json.loads(request.rfile.read(int(request.headers["Content-Length"]))))
        reply(request, status=status)

    return respond


def relay(processes, clip, content_type, *output, **options):
    """A `respond` that plays the clip to each client as it is encoded."""

    def respond(request):
        encoder = processes.play(clip, *output, "-", stdout=subprocess.PIPE, **options)
        reply(request, Content_Type=content_type)
        while chunk := encoder.stdout.read1():
            request.wfile.write(chunk)

    return respond
