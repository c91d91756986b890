import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from PIL import Image

from survey.models import Item, Poster
from survey.templatetags.posters import poster


def picture(size=(1000, 1500), mode="RGB", kind="PNG"):
    file = io.BytesIO()
    Image.new(mode, size).save(file, kind)
    return file.getvalue()


def save(client, content=None, path="add", **fields):
    upload = {"upload": SimpleUploadedFile("a.png", content)} if content else {}
    return client.post(f"/admin/survey/item/{path}/", {"title": "Heat"} | upload | fields)


@pytest.mark.parametrize(("mode", "kind"), [("RGBA", "PNG"), ("I;16", "PNG"), ("CMYK", "JPEG"), ("P", "GIF")])
def test_an_upload_is_shrunk_and_served_to_people_who_are_logged_in(admin_client, api, mode, kind):
    save(admin_client, picture(mode=mode, kind=kind))
    film = Item.objects.get()
    address = api.get(f"/api/v1/items/{film.pk}/").json()["image_url"]
    response = api.get(address, HTTP_ACCEPT="image/*")
    assert Image.open(io.BytesIO(response.content)).size == (400, 600)
    assert response["Cache-Control"] == "private, max-age=31536000, immutable"
    assert film.poster_url in poster(film) and admin_client.get(address).status_code == 200
    assert Client().get(address).status_code == 401
    save(admin_client, path=f"{film.pk}/change", remove_upload="on")
    assert not Poster.objects.exists() and Item.objects.get().poster_url == ""


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: picture() + bytes(10**7), "larger than 10 MB"),
        (lambda: picture((6000, 6000), "1")[:100], "more than 25 megapixels"),  # a header, with no pixels
        (lambda: picture()[:200], "not a whole JPEG"),
        (lambda: b"<svg/>", "not a whole JPEG"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause(admin_client, make, cause):
    assert cause in save(admin_client, make()).text
    assert not Item.objects.exists()


def test_http_addresses_are_refused_from_editors_and_upgraded_from_data_sets(admin_client):
    assert "Give an https:// address" in save(admin_client, image_url="http://a.test/i.jpg").text
    assert Item(image_url="http://a.test/i.jpg").poster_url == "https://a.test/i.jpg"


def kept_by(response):
    return dict(re.findall(r'name="(kept_upload)" value="([^"]+)"', response.text))


def test_a_chosen_poster_outlasts_errors_in_the_form(admin_client):
    kept = kept_by(save(admin_client, picture((200, 300)), year=1, remove_upload="on"))
    again = save(admin_client, b"no image", **kept)
    assert kept_by(again) == kept != {} and not Item.objects.exists()
    save(admin_client, **kept)
    assert Image.open(io.BytesIO(Poster.objects.get().webp)).size == (200, 300)


def test_remove_is_not_left_ticked_beside_a_new_poster(admin_client):
    form = save(admin_client, picture(), year=1, remove_upload="on").context["adminform"].form
    assert not form["remove_upload"].value()


def test_a_kept_poster_can_be_replaced_or_removed_but_not_forged(admin_client):
    kept = kept_by(save(admin_client, picture((200, 300)), year=1))
    save(admin_client, remove_upload="on", **kept)
    save(admin_client, kept_upload="AAAA" + kept["kept_upload"])
    assert Item.objects.count() == 2 and not Poster.objects.exists()
    save(admin_client, picture((20, 30)), **kept)
    assert Image.open(io.BytesIO(Poster.objects.get().webp)).size == (20, 30)
