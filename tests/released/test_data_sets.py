import zipfile

from tests.released.test_released import HERE
from tests.site.installation import Site


def test_the_first_releases_site_hides_its_shelf_notes_and_takes_the_new_starter(tmp_path):
    site = Site(tmp_path)
    with zipfile.ZipFile(HERE / "migration-0001.zip") as members:
        members.extractall(site.data)
    site.query("UPDATE survey_tag SET name = 'own' WHERE name = 'prison'")
    site.query("UPDATE survey_tag SET name = 'dvd', status = 'approved' WHERE name = 'cyberpunk'")

    done = site.run("import_data", "starter")
    assert "Hid 1 tags" in done.stderr
    assert "Added 1,503 films (20 were already here)" in done.stdout
    notes = site.query("SELECT name, status FROM survey_tag WHERE name IN ('own', 'dvd') ORDER BY name")
    assert notes == [("dvd", "approved"), ("own", "hidden")]
    film = site.query("SELECT title, tmdb_id, runtime, fame, acclaim FROM survey_item WHERE id = 1")
    assert film == [("The Shawshank Redemption", 278, 142, 2900, 4.65)]
    assert site.query("SELECT name FROM survey_credit WHERE item_id = 1 AND role = 'director'") == [
        ("Frank Darabont",)
    ]
    assert ("modern canon",) in site.query(
        "SELECT name FROM survey_tag t JOIN survey_taggeditem k ON k.tag_id = t.id WHERE item_id = 1"
    )
