"""A private Postgres on loopback, whose data stays in the benchmark's folder between runs."""

import shutil
import subprocess
import sys
from pathlib import Path

import psutil

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))
from engines.postgres import Cluster


class Server(Cluster):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            locale="C.UTF-8", shared_buffers="3GB", wal_level="minimal", max_wal_senders=0, autovacuum="off"
        )
        self.folder = folder / "postgres"

    def __enter__(self) -> "Server":
        if not self.folder.exists():
            self.folder.mkdir()
            if self.user:
                shutil.chown(self.folder, self.user)
            self.run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", f"--locale={self.locale}", "--no-sync")
        self.control("start")
        self.process = psutil.Process(int((self.folder / "postmaster.pid").read_text().split()[0]))
        self.background = self.process.children()
        self.version = subprocess.check_output([self.binaries / "postgres", "--version"], text=True).split()[2]
        return self

    def __exit__(self, *_: object) -> None:
        self.control("stop")

    def cpu_seconds(self) -> float:
        """Of all sessions so far, and their parallel workers. A process is counted once it has ended."""
        psutil.wait_procs([child for child in self.process.children() if child not in self.background], timeout=5)
        times = self.process.cpu_times()
        return times.children_user + times.children_system
