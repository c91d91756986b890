"""Time a real `tagrec serve` over keep-alive HTTP, against the floor on the same server.

One client sends one request at a time, logged in by session. Each round asks every case once, with the
floor before each, so that all of them meet the same machine. Ratings are held against the floor that
writes and the rest against the one that reads. Prints Markdown.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import count, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import django
import numpy as np
from django.conf import settings

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # the checkout, for `tests` and `benchmarks`

from benchmarks.generate import generate
from tests.site.installation import Site
from tests.site.processes import Process
from tests.site.services import Postgres, Redis, running

if TYPE_CHECKING:
    from benchmarks.web_cases import Call, Case, Cases

SETTINGS = "benchmarks.web_settings"
CSRF = "x" * 32
MOST_ROUNDS, FEWEST_ROUNDS = 100, 5
WARM_UPS = 4  # connections, so that every web process is likely to be met


class Timer:
    def __init__(self, address: str, cases: "Cases") -> None:
        self._connection = HTTPConnection(urlsplit(address).netloc, timeout=120)
        self._cases = cases
        self._turns: dict[str, Iterator[int]] = defaultdict(count)

    def measure(self, cases: list["Case"], seconds: float, before: Callable[[], None] = lambda: None) -> None:
        """Print a row for the floor and for each case."""
        floor = self._cases.floor(write=cases[0].kind == "rating")
        times: dict[str, list[float]] = defaultdict(list)
        errors: Counter[str] = Counter()
        deadline = time.monotonic() + seconds
        for done in range(MOST_ROUNDS):
            if done >= FEWEST_ROUNDS and time.monotonic() > deadline:
                break
            connection = self._connect()
            for case in (asked for own in cases for asked in (floor, own)):
                before()
                calls = case.calls(next(self._turns[case.name]))
                began = time.perf_counter()
                errors[case.name] += sum(not _succeeds(connection, call) for call in calls)
                times[case.name].append(1000 * (time.perf_counter() - began))
        for name, taken in times.items():
            median, high = np.percentile(taken, [50, 95])
            ratio = high / np.percentile(times[floor.name], 95)
            print(f"| {name} | {len(taken)} | {median:.1f} | {high:.1f} | {ratio:.1f} | {errors[name]} |")
        sys.stdout.flush()

    def warm_up(self, cases: list["Case"]) -> None:
        for _ in range(WARM_UPS):
            connection = self._connect()
            for case in cases:
                for call in case.calls(next(self._turns[case.name])):
                    _succeeds(connection, call)

    def _connect(self) -> HTTPConnection:
        """Each round has a new one, opened outside the timing, so that the web processes take turns."""
        connection = self._connection
        connection.close()
        _succeeds(connection, self._cases.floor(write=False).calls(0)[0])
        return connection


def _succeeds(connection: HTTPConnection, call: "Call") -> bool:
    headers = {
        "Cookie": f"sessionid={call.session}; csrftoken={CSRF}",
        "X-CSRFToken": CSRF,
        "Content-Type": "application/json",
    }
    try:
        body = None if call.body is None else call.body.encode()
        connection.request("GET" if body is None else "PUT", call.path, body, headers)
        with connection.getresponse() as response:
            response.read()
            return response.status == 200
    except (OSError, HTTPException):
        connection.close()
        return False


def _heading(title: str) -> None:
    print(f"\n| {title} | Times | p50 ms | p95 ms | p95 / floor's | Errors |\n|---|--:|--:|--:|--:|--:|")


def _print_memory(server: Process) -> None:
    print("\n| Memory | RSS MB | PSS MB |\n|---|--:|--:|")
    children = sorted(server.children(), key=lambda child: (child.create_time(), child.pid))
    for number, process in enumerate(children[: settings.WEB_WORKERS], 1):  # they are started first
        memory = process.memory_full_info()
        shared_out = f"{memory.pss / 1e6:.0f}" if hasattr(memory, "pss") else "-"  # only Linux has it
        print(f"| Web process {number} | {memory.rss / 1e6:.0f} | {shared_out} |")


def _command(site: Site, *arguments: Any) -> None:
    subprocess.run([*site.program, *arguments], env=site.env, check=True, stdout=sys.stderr)


@contextmanager
def _prepared(options: argparse.Namespace) -> Iterator[Site]:
    """A site of its own with the data in it, and this process set up to use it."""
    with ExitStack() as stack:
        site = Site(Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tagrec-web-"))))
        if options.stack == "postgres":
            site.env["DATABASE_URL"] = stack.enter_context(running(Postgres)).url
            site.env["REDIS_URL"] = stack.enter_context(running(Redis)).url
        stack.callback(site.stop)
        if options.site:
            shutil.copytree(options.site, site.data)
        else:
            _command(site, "import_data", options.data_set, "--films=all", "--raters=all")
        os.environ.clear()
        os.environ.update(site.env, DJANGO_SETTINGS_MODULE=SETTINGS)
        django.setup()
        yield site


class Background:
    """Runs one command after another while in use, so that the site is never idle."""

    def __init__(self, site: Site, commands: Iterator[list[Any]]) -> None:
        self._site, self._commands = site, commands
        self._process = self._start()

    def keep_going(self) -> None:
        if (status := self._process.popen.poll()) is not None:
            if status:
                raise SystemExit(self._process.output)
            self._process = self._start()

    def close(self) -> None:
        self._process.stop()

    def _start(self) -> Process:
        return Process([*self._site.program, *next(self._commands)], env=self._site.env)


def _imports(folder: Path) -> Iterator[list[Any]]:
    """A new million ratings each time, because importing a set again changes nothing."""
    for seed in count(1):
        generate(folder / f"more-{seed}", users=6000, films=4000, ratings=1_000_000, seed=seed)
        yield ["import_data", folder / f"more-{seed}"]


def run(options: argparse.Namespace) -> None:
    with _prepared(options) as site:
        from benchmarks.web_cases import Cases

        cases = Cases()
        server = site.serve("--settings", SETTINGS)
        if options.stack == "postgres":
            site.start("worker")
        timer = Timer(server.address, cases)
        stored, pages, ratings = cases.stored(), cases.pages(), cases.ratings()
        timer.warm_up(stored[:-1] + pages)
        _heading("Quiet")
        timer.measure(stored, options.seconds / 6)
        timer.measure(pages, options.seconds / 2)
        timer.measure(ratings, options.seconds / 3)  # last, since ratings bring on a new snapshot
        _print_memory(server)
        if not options.busy:
            return
        for title, commands in {"a rebuild": repeat(["rebuild"]), "an import": _imports(site.folder)}.items():
            _heading(f"During {title}")
            with closing(Background(site, commands)) as background:
                for group in (stored, pages, ratings):
                    timer.measure(group, options.seconds / 3, background.keep_going)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_set", type=lambda text: Path(text).resolve())
    parser.add_argument("--stack", choices=["embedded", "postgres"], default="embedded")
    parser.add_argument("--site", type=Path, help="a data directory that has the set; a copy of it is used")
    parser.add_argument("--busy", action="store_true", help="also during a rebuild and during an import")
    parser.add_argument("--seconds", type=float, default=48, help="for each table; default: %(default)s")
    options = parser.parse_args()
    if options.site and options.stack == "postgres":
        parser.error("--site holds an SQLite database, so it needs --stack embedded.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    run(options)


if __name__ == "__main__":
    main()
