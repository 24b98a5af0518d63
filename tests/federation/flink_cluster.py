"""A real Flink session cluster on loopback."""

import json
import os
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
PATIENCE = 120  # Seconds.

SETTINGS = """
jobmanager.bind-host: 127.0.0.1
jobmanager.rpc.address: 127.0.0.1
jobmanager.rpc.port: {rpc_port}
jobmanager.memory.process.size: 1500m
taskmanager.bind-host: 127.0.0.1
taskmanager.host: 127.0.0.1
taskmanager.memory.process.size: 2g
taskmanager.memory.jvm-metaspace.size: 512m
taskmanager.numberOfTaskSlots: 16
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
rest.port: {rest_port}
io.tmp.dirs: {folder}
web.tmpdir: {folder}
env.java.opts.all: --add-opens=java.base/java.lang=ALL-UNNAMED
  --add-opens=java.base/java.util=ALL-UNNAMED
"""


def find_flink():
    """NES_FLINK names a distribution, or a prefix with conda-forge's `apache-flink`."""
    if prefix := os.environ.get("NES_FLINK"):
        for pattern in ("", "lib/python*/site-packages/pyflink/"):
            for jar in Path(prefix).glob(pattern + "lib/flink-dist*.jar"):
                return jar.parents[1]
    return None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def eventually(look):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(OSError):
            if found := look():
                return found
        time.sleep(0.1)
    raise AssertionError(f"{look} has not come true")


class FlinkCluster:
    def __init__(self, home, folder):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.runner = folder / "sql-runner.jar"
        build = ROOT / "nes-federation/flink/runner/build"
        subprocess.run([build, home, self.runner], check=True)
        (folder / "config.yaml").write_text(
            SETTINGS.format(rpc_port=free_port(), rest_port=port, folder=folder)
        )
        folders = {f"FLINK_{kind}_DIR": str(folder) for kind in ("CONF", "LOG", "PID")}
        self.processes = [
            subprocess.Popen(
                ["bash", home / "bin" / script, "start-foreground"],
                env=os.environ | folders,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            for script in ("jobmanager.sh", "taskmanager.sh")
        ]

    def await_slots(self):
        eventually(lambda: self.ask("/overview")["slots-total"] > 0)

    def ask(self, path, method="GET"):
        with OPENER.open(urllib.request.Request(self.url + path, method=method)) as answer:
            return json.load(answer)

    def close(self):
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
