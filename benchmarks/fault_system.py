"""For faults.py to import: the servers, relay, consumers, PostgreSQL and Kafka that it breaks."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))

from local_servers import Proxy, discard, running, scratch, servers  # noqa: E402

PATIENCE, HEALTH_SECONDS = 180, 10
# A log line that starts a process's work has the first event. The last has its HTTP address.
_WORKING, _LISTENING = ("serving", "relaying", "consuming"), ("serving", "listening")


class Problems:
    """What must not happen, counted by kind. The first few of each kind are printed."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def add(self, kind: str, detail: object) -> None:
        self.counts[kind] += 1
        if self.counts[kind] <= 3:
            print(f"PROBLEM {kind}: {detail}", flush=True)


def wait(done: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.05)


class Process:
    """A cardspeak command. One that finds a server away as it starts may exit, and is rerun."""

    def __init__(self, name: str, command: list[str], logs: Path, problems: Problems) -> None:
        self.name, self._command, self._problems = name, command, problems
        self._log = logs / f"{name}.log"
        self.addresses: dict[str, str] = {}  # Empty while it cannot be expected to answer.
        self._lock = threading.Lock()
        self.start()

    def start(self) -> None:
        self._ending = False
        self._child = child = subprocess.Popen(self._command, stderr=subprocess.PIPE, text=True)
        self._reader = threading.Thread(target=self._follow, args=(child,), daemon=True)
        self._reader.start()

    def end(self, how: signal.Signals = signal.SIGKILL) -> int:
        with self._lock:
            self._ending, self.addresses = True, {}
            self._child.send_signal(how)
        status = self._child.wait(PATIENCE)
        self._reader.join(PATIENCE)
        self.addresses = {}
        return status

    def suspend(self) -> None:
        self._suspended, self.addresses = self.addresses, {}
        self._child.send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._child.send_signal(signal.SIGCONT)
        self.addresses = dict(self._suspended)

    def check_health(self) -> None:
        """Any status will do, since a server may be away. Silence will not."""
        addresses = self.addresses
        # Each start and each resume makes new addresses, so the same ones mean it ran throughout.
        if addresses and self._get("/healthz") is None and self.addresses is addresses:
            self._problems.add("health checks unanswered", self.name)

    def metric(self, name: str) -> float:
        lines = (self._get("/metrics") or "").splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def _get(self, path: str) -> str | None:
        if not (metrics := self.addresses.get("metrics")):
            return None
        url = metrics.replace("/metrics", path)
        try:
            with build_opener(ProxyHandler({})).open(url, timeout=HEALTH_SECONDS) as response:
                return str(response.read().decode())
        except HTTPError:
            return ""
        except (OSError, HTTPException):
            return None

    def _follow(self, child: subprocess.Popen[str]) -> None:
        has_worked, text = False, ""
        with self._log.open("a", buffering=1) as log, child.stderr as lines:
            for text in lines:
                log.write(text)
                event = match[1] if (match := re.search(r'"event": ?"(.*?)"', text)) else ""
                has_worked |= event in _WORKING
                if event in _LISTENING:
                    self.addresses = json.loads(text)
                if event in ("failed", "records lost") or "Traceback" in text:
                    self._problems.add("failures logged", f"{self.name} {text.strip()}")
        status = child.wait()
        with self._lock:
            if not self._ending:
                self.addresses = {}
                if has_worked or status != 2:
                    self._problems.add("unasked exits", f"{self.name} {status} {text.strip()}")
                self.start()


class System(ExitStack):
    """Every process reaches PostgreSQL through one proxy, which stands for the network."""

    def __init__(self, cardspeak: list[str], logs: Path, problems: Problems) -> None:
        super().__init__()
        self._cardspeak, self._logs, self._problems = cardspeak, logs, problems

    def start(self) -> None:
        self.folder = Path(self.enter_context(scratch()))
        os.environ["CARDSPEAK_KEY"] = str(self.folder / "signing.key")
        os.environ["CARDSPEAK_TOKEN_FILE"] = str(self.folder / "first.token")
        self.broker = self.enter_context(running(servers.Kafka))
        self.database = servers.PostgreSQL(self.folder / "first")
        self.replica: Any = None
        self.callback(lambda: [discard(each) for each in (self.database, self.replica) if each])
        self.database.start()
        self.network = self.enter_context(Proxy(self.database.port))
        self.store = self.network.url(self.database.url())
        self.run("import", str(ROOT / "examples" / "clean.phh")).check_returncode()
        self.token = self.run("token", "issue", "--role", "platform").stdout.split()[0]

        kafka = ["--kafka", self.broker.address(), "--partitions", "4"]
        self.relay_command = ["relay", *kafka]
        self.consume_command = ["consume", *kafka, "--session-timeout", "3"]
        self.servers = [self._spawn(f"serve-{n}", "serve", "--port", "0") for n in (1, 2)]
        self.consumers = [self._spawn(f"consume-{n}", *self.consume_command) for n in (1, 2)]
        self.relay = self._spawn("relay", *self.relay_command)
        self.processes = [*self.servers, *self.consumers, self.relay]
        self._watching = threading.Event()
        self.callback(self._watching.set)
        for process in self.processes:
            threading.Thread(target=self._watch, args=(process,), daemon=True).start()

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [*self._cardspeak, *arguments, "--store", self.store]
        return subprocess.run(command, capture_output=True, text=True, timeout=5 * PATIENCE)

    def drain(self) -> None:
        """Stops every process, and then takes what is left through the store to the topics."""
        for process in self.processes:
            if status := process.end(signal.SIGTERM):
                self._problems.add("unclean stops", f"{process.name} {status}")
        for command in (self.consume_command, self.relay_command):
            if (done := self.run(*command, "--once")).returncode:
                self._problems.add("unclean stops", done.stderr)

    def _spawn(self, name: str, *arguments: str) -> Process:
        command = [*self._cardspeak, *arguments, "--http-port", "0", "--store", self.store]
        process = Process(name, command, self._logs, self._problems)
        self.callback(process.end)
        return process

    def _watch(self, process: Process) -> None:
        while not self._watching.wait(0.5):
            process.check_health()
