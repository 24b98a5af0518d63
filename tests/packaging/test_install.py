"""What `cmake --install` delivers works away from the checkout."""

import gzip
import os
import re
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAMS = ("nebuli", "nes-coordinator", "nes-worker")


class InstallTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.prefix = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.environment = os.environ | {"PATH": f"{cls.prefix}/bin:{os.environ['PATH']}"}
        cls.call("cmake", "--install", os.environ["NES_BUILD"], "--prefix", cls.prefix)

    @classmethod
    def call(cls, *command):
        return subprocess.check_output(command, cwd=cls.prefix, env=cls.environment, text=True)

    def test_the_example_runs(self):
        example = "cd share/doc/nebulastream/examples/freezers && nebuli run warm_hours.sql"
        self.assertIn("2026-03-02T15:00:00Z,Station,3,6,-7.3", self.call("sh", "-c", example))

    def test_the_man_pages_have_every_flag(self):
        for program, *command in [[one] for one in PROGRAMS] + [["nebuli", "run"]]:
            packed = (self.prefix / f"share/man/man1/{program}.1.gz").read_bytes()
            names = re.findall(r"^\.B .*", gzip.decompress(packed).decode(), re.MULTILINE)
            flags = re.findall(r"--[a-z-]+", self.call(program, *command, "--help"))
            self.assertGreater(len(flags), 4)
            for flag in flags:
                self.assertIn(flag.replace("-", r"\-"), " ".join(names))

    def complete(self, *words):
        script = """source "share/bash-completion/completions/$1"
                    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                    _nebulastream_complete "$1" "${@: -1}" "${@: -2:1}"
                    echo "${COMPREPLY[@]}" """
        return self.call("bash", "-c", script, "bash", *words).split()

    def test_commands_and_flags_are_completed(self):
        self.assertEqual(self.complete("nebuli", "st"), ["status", "stop"])
        self.assertEqual(self.complete("nebuli", "-s", "a:1", "submit", "--w"), ["--wait"])
        self.assertEqual(self.complete("nes-worker", "--mem"), ["--memory", "--memory-limit"])
        self.assertEqual(self.complete("nebuli", "run", "st"), [])

    def start_service(self, role, *flags):
        def relocate(text):
            text = text.replace("/var/lib/", f"{self.prefix}/lib/")
            return text.replace("/etc/", f"{self.prefix}/share/")

        unit = (self.prefix / f"lib/systemd/system/nes-{role}.service").read_text()
        for folder in re.search("^StateDirectory=(.*)", unit, re.MULTILINE)[1].split():
            (self.prefix / "lib" / folder).mkdir(parents=True)
        settings = self.prefix / f"share/nebulastream/{role}.yaml"
        settings.write_text(relocate(settings.read_text()))
        command = relocate(re.search("^ExecStart=(.*)", unit, re.MULTILINE)[1]).split()
        daemon = self.enterContext(subprocess.Popen([*command, *flags], env=self.environment))
        self.addCleanup(daemon.terminate)

    def test_the_services_make_a_cluster_with_the_sample_settings(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            address = f"127.0.0.1:{server.getsockname()[1]}"
        self.start_service("coordinator", "--listen", address)
        self.start_service("worker", "--coordinator", address)
        files = self.prefix / "lib/nebulastream/files"
        (files / "in.csv").write_text("n\n20\n22\n")
        query = "SELECT SUM(n) AS total FROM 'in.csv' INTO File(file_path = 'out.csv')"
        self.call("nebuli", "-s", address, "submit", "--wait", "-e", query)
        self.assertEqual((files / "out.csv").read_text(), "total\n42\n")
