"""The documented production set-up, run without Docker: only addresses and folders are swapped."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from http.client import HTTPConnection

import psycopg
import yaml
from redis import Redis

from tests.site.installation import CHECKOUT, Visitor
from tests.site.processes import spare_port

DOCKERFILE = (CHECKOUT / "Dockerfile").read_text()
GUIDE = (CHECKOUT / "docs" / "reference" / "deployment.md").read_text()


def instruction(name):
    return re.search(rf"^{name} (.*)", DOCKERFILE, re.M)[1]


def test_the_guide_sets_up_a_site_that_passes_the_deployment_check(site, postgres, redis):
    subprocess.run(
        ["sh", "-ec", re.search(r"```sh\n(umask.*?)```", GUIDE, re.S)[1]], cwd=site.folder, check=True
    )
    given = dict(line.split("=", 1) for line in (site.folder / ".env").read_text().split())
    text = re.sub(
        r"\$\{(\w+):(?:\?[^}]*|-([^}]*))\}",
        lambda found: given.get(found[1], found[2]),
        (CHECKOUT / "compose.yaml").read_text(),
    )
    services, port = yaml.safe_load(text)["services"], spare_port()
    web, worker = services["web"], services["worker"]
    assert (web["environment"], web["volumes"]) == (worker["environment"], worker["volumes"])
    name, folder = instruction("ENV").split("=")
    assert web["volumes"] == [f"data:{folder}"]

    def here(words):
        swaps = {
            "@postgres:5432": f"@127.0.0.1:{postgres.port}",
            "@redis:6379": f"@127.0.0.1:{redis.port}",
            "0.0.0.0": "127.0.0.1",
            "8000": str(port),
            folder: str(site.data),
        }
        return [
            re.sub("|".join(map(re.escape, swaps)), lambda found: swaps[found[0]], word) for word in words
        ]

    with psycopg.connect(postgres.url, autocommit=True) as database:
        database.execute(f"CREATE DATABASE {services['postgres']['environment']['POSTGRES_USER']}")
    with Redis.from_url(redis.url) as broker:
        broker.config_set("requirepass", services["redis"]["command"][-1])
    environment = given | {name: folder} | web["environment"]
    site.env |= dict(zip(environment, here(map(str, environment.values())), strict=True))

    assert json.loads(instruction("ENTRYPOINT")) == ["tagrec"]
    server, background = site.start(*here(json.loads(instruction("CMD")))), site.start(*worker["command"])
    subprocess.run([sys.executable, *here(web["healthcheck"]["test"][2:])], check=True)
    commands = [
        here(shlex.split(line)) for line in re.findall(r"^docker compose exec web tagrec (.*)", GUIDE, re.M)
    ]
    printed = {command[0]: site.run(*command).stdout for command in commands}
    assert "no issues" in printed["check"]
    assert given["TAGREC_URL"] + "/password/set/" in printed["add_user"]
    assert "Restored" in printed["restore"]

    host = given["TAGREC_URL"].removeprefix("https://")
    owner = Visitor(server.address, site.run("token", "owner").stdout.split()[-1])
    owner.headers |= {"Host": host, "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"}
    owner.rate(owner.results("items")[0]["id"], 5)
    site.wait_for_worker("owner")
    plain = HTTPConnection("127.0.0.1", port)
    plain.request("GET", "/login/", headers={"Host": host})
    assert plain.getresponse().headers["Location"] == f"https://{host}/login/"
    plain.close()

    redis.stop()
    postgres.stop()
    background.wait_for_output("redis://")
    failed = site.run("rebuild", check=False)
    assert failed.returncode
    for secret in (given["POSTGRES_PASSWORD"], given["REDIS_PASSWORD"]):
        assert secret not in server.output + background.output + failed.stderr


def test_the_image_gets_every_folder_of_the_package():
    wheel = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"][
        "wheel"
    ]
    assert set(wheel["only-include"]) <= set(
        re.findall(r"^!(.+)", (CHECKOUT / ".dockerignore").read_text(), re.M)
    )


def test_https_without_a_declared_proxy_is_refused(site):
    site.env["TAGREC_URL"] = "https://films.example.org"
    assert "Set TAGREC_PROXIES" in site.run("check", check=False).stderr
