"""A site driven from outside, as its owner and its raters would."""

import atexit
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import cache
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import psycopg

from tests.site.processes import PATIENCE_SECONDS, Process, wait_for

CHECKOUT = Path(__file__).resolve().parents[2]


class Site:
    """A data directory, an environment and the `tagrec` processes that were started in them."""

    def __init__(self, folder):
        self.folder, self.data = folder, folder / "data"
        self.program = [sys.executable, CHECKOUT / "manage.py"]
        ours = ("TAGREC_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "PYTHONPATH", "PYTHONUNBUFFERED")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env["TAGREC_DATA_DIR"] = str(self.data)
        self.processes = []

    def run(self, *arguments, check=True):
        command = [*self.program, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE_SECONDS
        )
        assert not (check and done.returncode), done.stderr
        return done

    def begin_with(self, *arguments):
        """Run a new site's first command. On SQLite, copy what it left the first time, which is quicker."""
        if "DATABASE_URL" in self.env:
            self.run(*arguments)
        else:
            shutil.copytree(_data_after(*arguments), self.data)

    def start(self, *arguments):
        """`serve`, `demo` or `worker`, once it says that it is running. A server gets an `address`."""
        process = Process([*self.program, *map(str, arguments)], env=self.env, cwd=self.folder)
        self.processes.append(process)
        process.wait_for_output("Ctrl-C stops it.")
        if address := re.search(r"is at (http://\S+)/", process.output):
            process.address = address[1]
        return process

    def serve(self, *options):
        return self.start("serve", "--port", 0, *options)

    def token_of_new_rater(self, name="rater"):
        self.run("add_user", name)
        return self.run("token", name).stdout.split()[-1]

    def query(self, sql):
        url = self.env.get("DATABASE_URL")
        file = self.data / "tagrec.sqlite3"
        with closing(psycopg.connect(url) if url else sqlite3.connect(file, PATIENCE_SECONDS)) as db:
            cursor = db.execute(sql)
            rows = cursor.fetchall() if cursor.description else []
            db.commit()
            return rows

    def wait_for_worker(self, name="rater"):
        """Until that rater's stored model holds their last rating. Only a worker stores models."""
        sql = f"""SELECT 1 FROM survey_user u JOIN survey_storedmodel m ON m.user_id = u.id
                  WHERE u.username = '{name}' AND u.version > 0 AND m.version = u.version"""
        wait_for(lambda: self.query(sql), lambda: [process.output for process in self.processes])

    def stop(self):
        for process in self.processes:
            process.stop()


@cache
def _data_after(*arguments):
    site = Site(Path(tempfile.mkdtemp(prefix="tagrec-model-site-")))
    atexit.register(shutil.rmtree, site.folder)
    site.run(*arguments)
    return site.data


class Visitor:
    """Keeps cookies, and raises HTTPError on a refusal."""

    def __init__(self, address, token=None):
        self.address, self.cookies = address, CookieJar()
        self.headers = {"Authorization": f"Token {token}"} if token else {}
        self._opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))

    def fetch(self, path, body=None, method=None, headers=None):
        csrf = {"X-CSRFToken": {cookie.name: cookie.value for cookie in self.cookies}.get("csrftoken", "")}
        request = Request(self.address + path, body, self.headers | csrf | (headers or {}), method=method)
        with self._opener.open(request, timeout=PATIENCE_SECONDS) as response:
            return response.read().decode()

    def log_in(self, path, username, password):
        self.fetch(path)
        return self.fetch(path, urlencode({"username": username, "password": password}).encode())

    def results(self, endpoint, query=""):
        return json.loads(self.fetch(f"/api/v1/{endpoint}/{query}"))["results"]

    def rate(self, item, stars):
        body = json.dumps({"stars": stars}).encode()
        self.fetch(f"/api/v1/ratings/{item}/", body, "PUT", {"Content-Type": "application/json"})

    def ratings(self):
        return {rating["item"]: rating["stars"] for rating in self.results("ratings")}

    def recommended(self):
        return [entry["item"]["id"] for entry in self.results("recommendations")]


def demo_logins(demo):
    return dict(re.findall(r"username (\S+) +password (\S+)", demo.output))
