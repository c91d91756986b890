import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from django.core.management import call_command

from recommender.readers.datasets import sample
from survey.models import DataTerms, Item, ItemTag, Job, Rating, Tag
from survey.services.catalogue import member_films
from survey.services.catalogue.data_sets import uploads
from survey.services.catalogue.facts import Facts
from tests.survey.catalogue.test_data_sets import everything
from tests.survey.catalogue.test_data_sets_admin import UPLOAD, work

pytestmark = pytest.mark.django_db

FILES = {
    "movies": "movieId,title\n1,Famous (1990)\n2,Ours (1990)\n3,Secret (1990)\n4,Obscure (1990)\n",
    "ratings": "userId,movieId,rating\n1,1,4\n1,2,3\n1,3,3\n1,4,3\n2,1,5\n",
}


@pytest.fixture
def publish(write_data_set, tmp_path, settings, monkeypatch):
    """A stand-in for GroupLens that has no ml-32m until this is called. Its sample is one film."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(sample, "LARGE", 4)
    monkeypatch.setattr(sample, "FILMS", 1)
    folder = write_data_set(**FILES)
    Path(folder, "README.txt").write_text("For research.")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.GROUPLENS_URL = f"http://127.0.0.1:{server.server_port}"
        yield partial(shutil.make_archive, tmp_path / "ml-32m", "zip", folder)
        server.shutdown()


def test_the_sample_has_the_sites_films_and_gives_no_private_one_away(publish, rater, capsys):
    Item.objects.create(title="Ours", year=1990)
    member_films.add(rater, [Facts("Secret", 1990), Facts("Famous", 1990)])
    by_hand = publish()
    call_command("import_data", "ml-32m")
    assert "The sample has 3 of its 4 films" in capsys.readouterr().out
    assert dict(Item.objects.values_list("title", "private")) == {
        "Ours": False,
        "Famous": False,
        "Secret": True,
    }
    assert Rating.objects.count() == 4
    assert "For research." in DataTerms.objects.get(name="ml-32m").text
    before = everything()
    call_command("import_data", by_hand)
    assert everything() == before
    call_command("import_data", by_hand, "--films=all", "--raters=all")
    assert (Item.objects.filter(private=False).count(), Rating.objects.count()) == (4, 5)


@pytest.mark.parametrize("preview_first", [False, True])
def test_a_failed_download_says_what_to_do_and_can_be_tried_again(
    publish, admin_client, admin_user, preview_first
):
    assert "permission from GroupLens" in admin_client.get(UPLOAD).text
    for _ in range(2):
        if preview_first:
            admin_client.post(UPLOAD, {"download": "1"})
        else:
            uploads.start_download(admin_user)
    page = f"{UPLOAD}{Job.objects.get().pk}/"
    assert "fetch that address by hand" in work().error
    assert 'name="confirm" value="1">Try again' in admin_client.get(page).text
    publish()
    for _ in range(1 + preview_first):
        assert not Item.objects.exists()
        admin_client.post(page, {"confirm": "1"})
        job = work()
    assert (Item.objects.count(), Rating.objects.count(), job.upload.name) == (1, 2, "")
    text = admin_client.get(page).text
    assert "The sample has 1 of its 4 films" in text
    assert "None" not in text


def test_shelf_notes_are_hidden_until_an_editor_shows_them(write_data_set, capsys):
    Tag.objects.create(name="library", status=Tag.Status.APPROVED)
    folder = write_data_set(
        **FILES,
        keywords="movieId,tag\n1,own\n1,heist\n1,library\n",
        tags="userId,movieId,tag\n1,1,Seen 2006\n",
    )
    call_command("import_data", folder)
    assert "Left out 2 tags that are shelf notes" in capsys.readouterr().out
    assert set(ItemTag.objects.values_list("tag", flat=True)) == {"heist", "library"}
    Tag.objects.filter(status=Tag.Status.HIDDEN).update(status=Tag.Status.UNREVIEWED)
    call_command("import_data", folder)
    assert set(ItemTag.objects.values_list("tag", flat=True)) == {"heist", "library", "own", "seen 2006"}
