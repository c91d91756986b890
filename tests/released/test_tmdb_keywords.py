"""The first release kept TMDB's keywords. They must not outlast an upgrade or come back with a backup."""

import json
import zipfile

import pytest

from tests.released.test_released import BACKUP, HERE
from tests.site.installation import Site
from tests.site.services import Postgres, running

# Tags of the released site. It has TMDB's keyword 176, and these tests mark more as TMDB's.
OTHERWISE_USED = {4: "hidden", 8: "renamed", 80: "put on a film by a rater"}
ONLY_TMDB, PARTLY_TMDB = 176, 86


def is_marked(item, tag):
    return tag in (ONLY_TMDB, *OTHERWISE_USED) or (item, tag) == (1, PARTLY_TMDB)


def released(table):
    with zipfile.ZipFile(BACKUP) as members:
        return json.loads(members.read(f"tables/survey.{table}/0.json"))


def upgrade_in_place(site, links):
    with zipfile.ZipFile(HERE / "migration-0001.zip") as members:
        members.extractall(site.data)
    for pk, _item, tag, marked in links:
        if marked:
            site.query(f"UPDATE survey_taggeditem SET from_tmdb = true, tag_id = {tag} WHERE id = {pk}")
    assert site.query("SELECT 1 FROM survey_storedmodel")
    site.run("migrate")


def restore(site, links):
    with zipfile.ZipFile(BACKUP) as old, zipfile.ZipFile(site.folder / "marked.backup", "w") as new:
        for name in old.namelist():
            new.writestr(name, json.dumps(links) if "survey.taggeditem/" in name else old.read(name))
    site.run("restore", "marked.backup")


@pytest.mark.parametrize("upgrade", [upgrade_in_place, restore])
def test_only_what_came_from_tmdb_is_removed(tmp_path, upgrade):
    site = Site(tmp_path)
    rows = released("taggeditem")
    rows[1][2] = 80  # which is no film's keyword there
    links = [[pk, item, tag, is_marked(item, tag)] for pk, item, tag, _ in rows]
    assert {tag for _, _, tag, marked in links if marked} == {ONLY_TMDB, PARTLY_TMDB, *OTHERWISE_USED}
    upgrade(site, links)
    assert {pk for (pk,) in site.query("SELECT id FROM survey_taggeditem")} == {
        pk for pk, *_, marked in links if not marked
    }
    tags = {pk for (pk,) in site.query("SELECT id FROM survey_tag")}
    assert {pk for pk, *_ in released("tag")} - tags == {ONLY_TMDB}
    stale = "catalogue_changes > snapshot_catalogue_changes AND snapshot_folder = ''"
    assert site.query(f"SELECT 1 FROM survey_sitestate WHERE {stale}")
    assert not site.query("SELECT 1 FROM survey_storedmodel")


def test_they_are_removed_on_postgresql(tmp_path):
    site = Site(tmp_path)
    with running(Postgres) as postgres:
        site.env["DATABASE_URL"] = postgres.url
        site.run("migrate", "survey", "0001")
        texts = (
            "title, other_titles, page_url, image_url, upload_digest, tmdb_image_url, search_text, sort_title"
        )
        site.query(
            f"""INSERT INTO survey_item (id, retired, rating_count, {texts}) VALUES (1, false, 0{", ''" * 8});
            INSERT INTO survey_tag (id, name, status) VALUES (1, 'theirs', ''), (2, 'ours', '');
            INSERT INTO survey_taggeditem (item_id, tag_id, from_tmdb) VALUES (1, 1, true), (1, 2, false)"""
        )
        site.run("migrate")
        assert site.query("SELECT name FROM survey_tag") == [("ours",)]
        assert site.query("SELECT tag_id FROM survey_taggeditem") == [(2,)]
