"""What the gateway costs: the same client runs outside the sandbox, and then inside it."""

from bench.processes import cpu_seconds
from e2e.gateway.small_world import LARGE
from e2e.gateway.world import API, World
from support.installation import Installation

CLIENT = """
import http.client, os, ssl, statistics, sys, time
context = ssl.create_default_context()

def connect():
    if sys.argv[1] == "http":
        return http.client.HTTPConnection(sys.argv[2])
    return http.client.HTTPSConnection(sys.argv[2], context=context)

def time_request(connection):
    began = time.perf_counter()
    connection.request("GET", "/quiet", headers={"Authorization": os.environ.get("KEY", "")})
    connection.getresponse().read()
    return (time.perf_counter() - began) * 1e3

def repeat(count, connection):
    return statistics.median(time_request(connection or connect()) for _ in range(count))

def download():
    began, total, space, connection = time.perf_counter(), 0, bytearray(1 << 20), connect()
    connection.request("GET", "/large")
    reply = connection.getresponse()
    while count := reply.readinto(space):
        total += count
    return total / 1e6 / (time.perf_counter() - began)

count = int(sys.argv[4])
print({"kept": lambda: repeat(count, connect()), "new": lambda: repeat(count, None),
       "large": download}[sys.argv[3]]())
"""
REQUESTS = 200
WORK = [
    ("request, ms", "kept", lambda cpu: cpu * 1e3 / REQUESTS),
    ("request on a new connection, ms", "new", lambda cpu: cpu * 1e3 / REQUESTS),
    ("download, MB/s", "large", lambda cpu: LARGE / 1e6 / cpu),
]


def measure(scheme, *flags):
    with Installation() as dmx, World(dmx) as world:
        world.new(*flags, env={"KEY": "real"})
        world.python(CLIENT, scheme, API, "new", 1)
        pid = int(world.process("gateway").name)
        for unit, work, from_cpu in WORK:
            arguments = scheme, API, work, str(REQUESTS)
            direct = float(world.run("python3", "-c", CLIENT, *arguments).stdout)
            cpu = cpu_seconds(pid)
            through = float(world.python(CLIENT, *arguments))
            yield unit, {"direct": direct, "through the gateway": through,
                         "by the gateway's CPU time": from_cpu(cpu_seconds(pid) - cpu)}


def gateway():
    table = {}
    for name, *arguments in [
        ("HTTP", "http", "--allow-host", API),
        ("HTTPS", "https", "--allow-host", API),
        ("HTTPS with a secret", "https", "--secret", f"KEY@{API}"),
    ]:
        table.update((f"{name}: {unit}", row) for unit, row in measure(*arguments))
    return table
