"""`retcon serve` against a stand-in for the Agones SDK's sidecar."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from servers import API, HANG_SECONDS, KIND, TOP, ServerTest, eventually

# From sdks/swagger/sdk.swagger.json in Agones: each takes and returns an empty JSON object.
STATE_AFTER = {
    "/ready": "Ready",
    "/health": None,
    "/allocate": "Allocated",
    "/shutdown": "Shutdown",
}


class Sidecar(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        is_empty_object = self.headers["Content-Type"] == "application/json" and body == b"{}"
        if self.path not in STATE_AFTER or not is_empty_object:
            self.server.faults.append(self.requestline)
        if self.server.refusals > 0:
            self.server.refusals -= 1
            return self.answer(503, {})
        if STATE_AFTER[self.path]:
            self.server.state = STATE_AFTER[self.path]
        self.server.calls.append(self.path)
        return self.answer(200, {})

    def do_GET(self):
        if self.path != "/gameserver":
            self.server.faults.append(self.requestline)
        self.answer(200, {"object_meta": {"name": "a"}, "status": {"state": self.server.state}})

    def answer(self, status: int, body: dict):
        text = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, *_):
        pass


class Agones(ServerTest):
    def start_beside_sidecar(self, top="", enabled="true", refusals=0):
        self.sidecar = sidecar = self.enterContext(HTTPServer(("127.0.0.1", 0), Sidecar))
        vars(sidecar).update(state="Scheduled", calls=[], faults=[], refusals=refusals)
        threading.Thread(target=sidecar.serve_forever, args=(0.02,)).start()
        self.addCleanup(sidecar.shutdown)
        config = f"{TOP}{top}{API}{KIND}[agones]\nenabled = {enabled}\nperiod_ms = 20\n"
        return self.start(config, AGONES_SDK_HTTP_PORT=str(sidecar.server_port))

    def await_health(self):
        eventually(lambda: self.sidecar.calls.count("/health") >= 3)

    def assert_life(self, server, *calls):
        self.assertEqual(server.wait(HANG_SECONDS), 0)
        self.assertEqual([call for call in self.sidecar.calls if call != "/health"], list(calls))
        self.assertEqual(self.sidecar.faults, [])

    def test_it_waits_for_the_sidecar_and_allocates_itself_for_a_room(self):
        server = self.start_beside_sidecar(refusals=3)
        self.await_health()
        self.assertEqual(self.sidecar.state, "Ready")
        self.assertEqual(self.logged("agones_failed")["message"], "/ready: status 503")
        self.create()
        eventually(lambda: self.sidecar.state == "Allocated")
        server.terminate()
        self.assert_life(server, "/ready", "/allocate", "/shutdown")

    def test_once_allocated_it_shuts_down_when_idle(self):
        server = self.start_beside_sidecar("idle_ms = 10\n")
        self.await_health()
        self.assertEqual(self.lines("draining"), [])
        self.sidecar.state = "Allocated"
        self.assert_life(server, "/ready", "/shutdown")

    def test_it_drains_when_agones_shuts_it_down(self):
        server = self.start_beside_sidecar()
        self.await_health()
        self.sidecar.state = "Shutdown"
        self.assert_life(server, "/ready", "/shutdown")

    def test_it_is_silent_unless_enabled(self):
        server = self.start_beside_sidecar(enabled="false")
        self.create()
        server.terminate()
        self.assert_life(server)
