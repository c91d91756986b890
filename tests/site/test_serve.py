import re
import signal
import socket
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.error import HTTPError
from urllib.parse import urlsplit

import pytest

from tests.site.faults import refusal
from tests.site.installation import CHECKOUT, Visitor
from tests.site.processes import is_alive, wait_for


def change(site, module, name, value):
    """Have the site's commands run with another value for a constant."""
    setting = f"import django; django.setup(); import {module}; {module}.{name} = {value!r}"
    site.program = [sys.executable, "-c", f"{setting}; from tagrec_site.cli import main; main()"]
    site.env |= {"DJANGO_SETTINGS_MODULE": "tagrec_site.settings", "PYTHONPATH": str(CHECKOUT)}


def test_a_first_run_in_the_shell_leads_to_a_rating_that_its_own_worker_picks_up(site):
    server = site.serve()
    assert server.address.startswith("http://127.0.0.1:")
    assert f"{server.address}/setup/claim/" in server.output
    assert site.query("SELECT id FROM survey_user") == []
    greeting = server.output

    assert site.run("add_user", "owner", "--admin").stdout.split()[-1].startswith(server.address + "/")
    site.run("import_data", "starter")
    rater = Visitor(server.address, site.run("token", "owner").stdout.split()[-1])
    film = rater.results("items")[0]["id"]
    rater.rate(film, 5)
    site.wait_for_worker("owner")
    assert film not in rater.recommended() != []

    family = server.children(recursive=True)
    assert server.stop() == 0
    wait_for(lambda: not any(map(is_alive, family)))
    assert server.output == greeting
    assert len(site.serve().output.splitlines()) == 2  # where it is, and how to stop it


def test_a_set_up_link_has_the_public_address_and_ends_with_a_restart_or_an_account(site):
    site.begin_with("migrate")
    site.env["TAGREC_URL"] = "http://films.example.org"
    servers = [site.serve(), site.serve()]
    old, new = (re.search(r"http://films.example.org(/setup/\S+)", each.output)[1] for each in servers)
    for server in servers:  # every web process agrees, whichever printed it
        assert refusal(Visitor(server.address).fetch, old)[0] == 404
        assert "Welcome to your site" in Visitor(server.address).fetch(new)

    site.run("add_user", "member")
    assert "Set-up is closed" in refusal(Visitor(servers[1].address).fetch, new)[2]
    site.stop()
    greeting = site.serve().output
    assert "/setup/" not in greeting
    assert "tagrec add_user NAME --admin" in greeting and "tagrec import_data starter" in greeting


def test_dead_children_are_replaced_and_a_killed_parent_leaves_none(site):
    site.begin_with("migrate")
    server = site.serve()
    assert "ok" in Visitor(server.address).fetch("/healthz")
    children, family = server.children(), server.children(recursive=True)
    for child in children:
        child.kill()
    wait_for(lambda: not any(map(is_alive, family)))
    wait_for(lambda: sum(map(is_alive, server.children())) == len(children))
    assert "ok" in Visitor(server.address).fetch("/healthz")
    (last_sweep,) = site.query("SELECT max(worker_seen_at) FROM survey_sitestate")
    wait_for(lambda: site.query("SELECT max(worker_seen_at) FROM survey_sitestate") != [last_sweep])

    family = server.children(recursive=True)
    server.stop(signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, family)))
    again = site.start("serve", "--port", urlsplit(server.address).port)
    assert "ok" in Visitor(server.address).fetch("/healthz")
    assert again.stop(signal.SIGINT) == 0


def test_children_that_are_started_afresh_as_on_macos_serve_work_and_end_with_their_parent(site):
    site.begin_with("import_data", "starter")
    token = site.token_of_new_rater()
    change(site, "tagrec_site.supervisor", "START_METHOD", "spawn")
    site.env["TAGREC_WEB_WORKERS"] = "1"
    server = site.serve()
    greeting, rater = server.output, Visitor(server.address, token)
    rater.rate(rater.results("items")[0]["id"], 5)
    site.wait_for_worker()
    family = server.children(recursive=True)
    assert all("multiprocessing" in " ".join(child.cmdline()) for child in family)
    assert server.output == greeting
    server.stop(signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, family)))


def test_a_full_server_drops_the_longest_silent_and_a_stopping_one_answers_what_it_has_begun(site):
    site.begin_with("add_user", "ann")  # an empty site has no login page
    change(site, "tagrec_site.web", "MOST_CONNECTIONS", 20)
    site.env["TAGREC_WEB_WORKERS"] = "1"
    server = site.serve()
    address, visitor = ("127.0.0.1", urlsplit(server.address).port), Visitor(server.address)
    with ExitStack() as stack:
        silent = [stack.enter_context(socket.create_connection(address, timeout=60)) for _ in range(30)]
        visitor.fetch("/login/")
        assert silent[0].recv(1) == b""

    web_process = min(server.children(), key=lambda child: (child.create_time(), child.pid))  # started first
    with closing(sqlite3.connect(site.data / "tagrec.sqlite3", 60)) as writer, ThreadPoolExecutor() as pool:
        writer.execute("BEGIN IMMEDIATE")  # a login counts its attempt, so it waits here
        wait_for(lambda: len(web_process.net_connections()) == 1)
        answer = pool.submit(visitor.fetch, "/login/", b"username=nobody&password=wrong")
        wait_for(lambda: len(web_process.net_connections()) == 2)
        Visitor(server.address).fetch("/healthz")
        web_process.terminate()
        writer.rollback()
        assert "password" in answer.result()
    wait_for(lambda: not is_alive(web_process))


def test_a_busy_port_is_reported_in_one_line(site):
    site.begin_with("migrate")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = site.run("serve", "--port", taken.getsockname()[1], check=False)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "already in use" in line


def test_it_answers_to_the_host_that_it_was_given_and_to_no_other(site):
    try:
        socket.create_server(("127.0.0.2", 0)).close()
    except OSError:
        pytest.skip("this system has only one loopback address")
    site.begin_with("migrate")
    visitor = Visitor(site.serve("--host", "127.0.0.2").address)
    assert visitor.address.startswith("http://127.0.0.2:")
    assert "ok" in visitor.fetch("/healthz")
    with pytest.raises(HTTPError, match="400"):
        visitor.fetch("/healthz", headers={"Host": "films.example.org"})


@pytest.mark.parametrize(("proxies", "scheme"), [("0", "http"), ("1", "https")])
def test_forwarded_headers_count_only_behind_a_declared_proxy(site, proxies, scheme):
    site.env["TAGREC_PROXIES"] = proxies
    site.begin_with("import_data", "starter")
    token = site.token_of_new_rater()
    page = Visitor(site.serve().address, token).fetch(
        "/api/v1/items/", headers={"X-Forwarded-Proto": "https"}
    )
    assert f'"next":"{scheme}://' in page
