"""The stand-in for the Worker half of Cloudflare's 0.12 bridge, which wakes for any request."""

from support.bridge.front import SANDBOX, Bridge


class Bridge012(Bridge):
    kind = "bridge_0_12"
    server_module = "support.bridge_0_12.inside"
    leaves_zombies = True
    documented_routes = ["/v1/sandbox/{id}/pty", "/v1/sandbox/{id}/exec"]

    def sandbox_routes(self):
        return [(f"[A-Z]+ {SANDBOX}/.*", self.wake_and_forward)]
