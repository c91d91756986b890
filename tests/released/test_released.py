"""A site and a backup from the first release open whole."""

import json
import zipfile
from pathlib import Path
from unittest.mock import ANY

import pytest

from tests.site.installation import Site, Visitor
from tests.site.services import Postgres, running

HERE = Path(__file__).parent
BACKUP = HERE / "format-1.backup"
SECRET_KEY = "released-" * 6 + "0123456789"
PASSWORDS = {"ann": "a long password", "ANN": "another long password"}
ANNS_TOKEN = "f6f6a6a316aec8e525828d259b9daa82058b51f1"
INVITATION = "ee6c54ecef36da8ea3748c3f405d473b"

# Numbered by each database, or rewritten by whichever process opens the site.
RENUMBERED = {"contenttypes.contenttype", "auth.permission", "auth.group_permissions", "survey.sitestate"}
BOOKKEEPING = {
    "version",
    "built_version",
    "built_snapshot",
    "content_type_id",
    "rating_count",
    "added_taggings",
}


def tables_of(backup):
    with zipfile.ZipFile(backup) as members:
        listed = json.loads(members.read("manifest.json"))["tables"]
        return {
            label: [
                dict(zip(table["columns"], row, strict=True))
                for row in (json.loads(members.read(f"tables/{label}/0.json")) if table["rows"] else [])
            ]
            for label, table in listed.items()
        }


def files_of(backup):
    with zipfile.ZipFile(backup) as members:
        return {name: members.read(name) for name in members.namelist() if name.startswith("files/")}


@pytest.fixture(params=["data directory", "backup", "backup on PostgreSQL"])
def upgraded(request, tmp_path):
    site = Site(tmp_path)
    site.env["TAGREC_SECRET_KEY"] = SECRET_KEY
    if request.param == "data directory":
        with zipfile.ZipFile(HERE / "migration-0001.zip") as members:
            members.extractall(site.data)
        yield site
        site.stop()
    elif request.param == "backup":
        site.run("restore", BACKUP)
        yield site
        site.stop()
    else:
        with running(Postgres) as postgres:
            site.env["DATABASE_URL"] = postgres.url
            site.run("restore", BACKUP)
            yield site
            site.stop()


def test_everything_stored_is_still_there_and_still_works(upgraded):
    upgraded.run("backup", "now.backup")
    now = tables_of(upgraded.folder / "now.backup")
    before = tables_of(BACKUP)
    # An upgrade removes TMDB's keyword, and withdraws the export that held it.
    before["survey.taggeditem"] = [row for row in before["survey.taggeditem"] if not row.pop("from_tmdb")]
    before["survey.tag"] = [row for row in before["survey.tag"] if row["name"] != "keyword from tmdb"]
    before["survey.job"][0] |= {"status": "failed", "error": ANY}
    for label, rows in before.items():
        if rows and label not in RENUMBERED:
            columns = sorted(set(rows[0]) - BOOKKEEPING)
            assert [{name: row[name] for name in columns} for row in now[label]] == [
                {name: row[name] for name in columns} for row in rows
            ], label
    assert files_of(upgraded.folder / "now.backup") == files_of(BACKUP) != {}

    address = upgraded.serve().address
    ann = Visitor(address, ANNS_TOKEN)
    assert ann.ratings() == {1: 1, 2: 4.5, 3: 1, 4: 3, 5: 2.5, 8: 4}
    assert {entry["item"]["id"] for entry in ann.results("watchlist")} == {2, 11}
    assert ann.recommended() and not {13, 20, *ann.ratings()} & set(ann.recommended())
    for name, password in PASSWORDS.items():
        visitor = Visitor(address)
        visitor.log_in("/login/", name, password)
        assert json.loads(visitor.fetch("/api/v1/account/"))["username"] == name
    assert "guest@example.org" in Visitor(address).fetch(f"/invitation/{INVITATION}/")
