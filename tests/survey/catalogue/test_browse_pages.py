import html
import re

from django.db import connection
from django.test.utils import CaptureQueriesContext

from survey.models import Item, Rating, Tag, User
from survey.services import catalogue
from survey.services.catalogue import browse
from survey.services.engine import builds, changes
from survey.services.ratings import own_tags, saving, seen, watchlist


def titles(response):
    return [getattr(row, "item", row).title for row in response.context["page"]]


def test_page_api_and_admin_search_alike(visitor, api, admin_client, starter):
    assert titles(visitor.get("/films/?q=the+matirx"))[0] == "The Matrix"
    assert api.get("/api/v1/items/?q=the+matirx").json()["results"][0]["title"] == "The Matrix"
    assert ">The Matrix<" in admin_client.get("/admin/survey/item/?q=the+matirx").text


def test_a_new_renamed_or_retired_film_shows_at_once(visitor, films):
    assert titles(visitor.get("/films/?q=zardoz")) == []
    catalogue.save(Item(title="Zardoz Returns"))
    assert titles(visitor.get("/films/?q=zardoz")) == ["Zardoz Returns"]
    films[1].title = "Zardoz"
    films[1].save()
    changes.catalogue_changed()
    assert titles(visitor.get("/films/?q=zardoz")) == ["Zardoz", "Zardoz Returns"]
    catalogue.set_retired(Item.objects.filter(title="Zardoz"), True)
    assert titles(visitor.get("/films/?q=zardoz")) == ["Zardoz Returns"]


def test_filters_combine_and_each_can_be_removed(visitor, api, rater, starter):
    nineties = [film for film in browse.films() if film.year // 10 == 199]
    seen, *rest = (film for film in nineties if {"crime", "drama"} <= {g.tag for g in film.genres.all()})
    saving.rate(rater, seen, 4)
    query = "?genre=drama&tag=Crime&decade=1990&unrated=1"
    response = visitor.get(f"/films/{query}")
    assert list(response.context["page"].paginator.object_list) == rest
    assert api.get(f"/api/v1/items/{query}").json()["count"] == len(rest) > 0
    assert [name for name, _ in response.context["filters"]] == [
        "Drama",
        "1990s",
        "Not rated or seen",
        "crime",
    ]
    for _, address in response.context["filters"]:
        wider = visitor.get(address).context
        assert len(wider["filters"]) == 3
        assert wider["page"].paginator.count > len(rest)
    assert api.get("/api/v1/items/?decade=1995").status_code == 400


def test_nonsense_in_the_address_is_harmless(visitor, rater, films):
    saving.rate(rater, films[1], 4)
    for value in ["", "\0", "-", "9" * 5000, "²", "<b>", "%_\\"]:
        query = dict.fromkeys(["q", "tag", "decade", "unrated", "order", "page", "name"], value)
        for path, status in {"/films/": 200, "/ratings/": 200, "/watchlist/": 200, "/tag/": 404}.items():
            assert visitor.get(path, query).status_code == status


def test_a_film_page_predicts_only_from_ratings_and_for_unrated_films(visitor, rater, films):
    path = f"/films/{films[5].pk}/"
    newcomer = visitor.get(path).text
    assert "Rate a few films" in newcomer
    assert "You might give it" not in newcomer
    for number, stars in {1: 5, 2: 4.5, 3: 1}.items():
        saving.rate(rater, films[number], stars)
    page = visitor.get(path).text
    assert all(
        words in page for words in ("A rough guess, from 3 ratings", "Is it for you?", "Similar films")
    )
    saving.rate(rater, films[5], 2)
    assert "You might give it" not in visitor.get(path).text


def test_a_tag_with_any_characters_links_to_its_page(visitor, rater, films):
    name = "a/b & <c>?#%+"
    own_tags.add(rater, films[1], name)
    own_tags.review(Tag.objects.filter(name=name), Tag.Status.APPROVED)
    saving.rate(rater, films[1], 5)
    saving.rate(rater, films[2], 2)
    link = re.search(r'href="(/tag/\?name=a%2F[^"]*)"', visitor.get(f"/films/{films[1].pk}/").text)[1]
    page = visitor.get(html.unescape(link))
    assert titles(page) == ["1"]
    assert "<c>" not in page.text
    assert (page.context["record"].mean, page.context["record"].overall) == (5, 3.5)
    assert set(page.context["related"]) == set(own_tags.of_film(films[1])) - {name}
    steered = visitor.post("/steering/", {"tag": name, "lean": "never", "next": link}, follow=True)
    assert steered.context["lean"] == "never"


def test_private_and_hidden_tags_look_like_no_tag(visitor, api, rater, films):
    own_tags.add(User.objects.create_user("other"), films[1], "secret")
    own_tags.add(rater, films[1], "mine")
    own_tags.review(Tag.objects.filter(name="ghost"), Tag.Status.HIDDEN)
    for name in ("secret", "ghost", "unheard of"):
        assert visitor.get("/tag/", {"name": name}).status_code == 404
        assert titles(visitor.get("/films/", {"tag": name})) == []
        assert api.get("/api/v1/items/", {"tag": name}).json()["count"] == 0
    beside = visitor.get("/tag/", {"name": own_tags.of_film(films[1])[0]})
    assert not {"secret", "ghost", "mine"} & set(beside.context["related"])
    own = visitor.get("/tag/?name=mine").text
    assert "Your private tag" in own
    assert "In your recommendations" not in own


def test_my_ratings_sort_both_ways_and_are_searched(visitor, rater):
    rows = [("The Birds", 1963, 2), ("Alien", None, 4.5), ("Casablanca", 1942, 3)]
    for time, (title, year, stars) in enumerate(rows, 1):
        film = Item.objects.create(title=title, year=year)
        Rating.objects.create(user=rater, item=film, stars=stars, timestamp=time)
    orders = {"": "CAT", "date": "TAC", "-stars": "ACT", "title": "ATC", "-year": "TCA", "year": "CTA"}
    for order, initials in orders.items():
        assert "".join(title[0] for title in titles(visitor.get("/ratings/", {"order": order}))) == initials
    assert titles(visitor.get("/ratings/?q=casablanka")) == ["Casablanca"]


def test_rating_takes_a_film_off_the_watchlist_until_it_is_cleared_or_added_again(visitor, rater, films):
    visitor.post(f"/films/{films[1].pk}/watch/", {"saved": "1"})
    assert titles(visitor.get("/watchlist/")) == ["1"]
    saving.rate(rater, films[1], 4)
    assert titles(visitor.get("/watchlist/")) == []
    saving.clear(rater, films[1])
    assert titles(visitor.get("/watchlist/")) == ["1"]
    saving.rate(rater, films[1], 4)
    watchlist.add(rater, films[1])
    assert titles(visitor.get("/watchlist/")) == ["1"]
    visitor.post(f"/films/{films[1].pk}/watch/", {"saved": ""})
    assert titles(visitor.get("/watchlist/")) == []


def test_the_watchlist_api_is_your_own_repeatable_and_limited(api, films, monkeypatch):
    monkeypatch.setattr(watchlist, "MOST_FILMS", 2)
    watchlist.add(User.objects.create_user("other"), films[4])
    statuses = [api.put(f"/api/v1/watchlist/{films[number].pk}/").status_code for number in (1, 2, 2, 3)]
    assert statuses == [200, 200, 200, 400]
    assert api.delete(f"/api/v1/watchlist/{films[1].pk}/").status_code == 204
    assert [entry["item"]["title"] for entry in api.get("/api/v1/watchlist/").json()["results"]] == ["2"]


def test_query_counts_do_not_grow(visitor, rater, starter):
    film, *others = browse.films()[:61]
    paths = [f"/films/{film.pk}/", "/films/?q=the&tag=drama&unrated=1", "/tag/?name=drama"]

    def counts_with(rated, saved):
        for each in rated:
            saving.rate(rater, each, 1 + each.pk % 5)
        for each in saved:
            seen.mark(rater, each)
            watchlist.add(rater, each)
        counts = []
        for path in [*paths, "/ratings/", "/watchlist/", "/seen/"]:
            assert visitor.get(path).status_code == 200
            with CaptureQueriesContext(connection) as queries:
                visitor.get(path)
            counts.append(len(queries))
        return counts

    assert counts_with(others[:1], others[30:31]) == counts_with(others[:30], others[30:])


def test_remembered_listings_follow_tags_and_the_catalogue(visitor, rater, starter, monkeypatch):
    monkeypatch.setattr(builds, "QUICK_BUILD_SECONDS", 0)  # as on a large site: the snapshot stays
    builds.rebuild()
    first, second = browse.films()[:2]
    others = [User.objects.create(username=f"other-{number}") for number in range(3)]

    def listed(query="tag=rainy+day"):
        return list(visitor.get(f"/films/?{query}").context["page"])

    taggings = [own_tags.add(other, first, "rainy day")[0] for other in others[:2]]
    assert listed() == []
    own_tags.add(others[2], first, "rainy day")
    assert listed() == [first]
    own_tags.remove(others[0], taggings[0].pk)
    own_tags.add(others[0], second, "rainy day")  # as many taggings as before
    assert listed() == []
    own_tags.add(rater, second, "rainy day")
    assert listed() == [second]
    assert list(browse.find(others[1], tags=["rainy day"])) == [first]
    assert listed("")[0] == first
    catalogue.set_retired(Item.objects.filter(pk=first.pk), True)
    assert listed("")[0] == second
