"""Who asks for what in the web benchmark. Import it once Django is set up."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

import numpy as np
from django.conf import settings
from django.contrib import admin
from django.db.models import Count, F
from django.test import Client
from django.urls import reverse

from survey.models import Genre, Item, Rating, TaggedItem, User
from survey.services.engine import builds, changes, results
from survey.services.engine.site import Site
from survey.services.people import accounts
from survey.services.ratings import watchlist

ORDINARY_RATINGS, HEAVY_RATINGS = 100, 2000
POPULAR_FILMS = 4000  # the raters' films are drawn from these
STRANGERS = 400
LIST = "/api/v1/recommendations/"
RATING, STORED, PAGE = "rating", "stored", "page"


@dataclass(frozen=True)
class Call:
    session: str
    path: str
    body: str | None = None  # makes it a PUT


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    calls: Callable[[int], list[Call]]  # by round; timed together


class Cases:
    """Adds an ordinary rater, a heavy one and an admin to the site."""

    def __init__(self) -> None:
        self._random = np.random.default_rng(0)
        Site.current()  # which counts each film's ratings
        popular = Item.objects.order_by("-rating_count", "pk").values_list("pk", flat=True)[:POPULAR_FILMS]
        self._films = self._random.permutation(list(popular)).tolist()
        self._raters = [self._rater(count) for count in (ORDINARY_RATINGS, HEAVY_RATINGS)]
        self._admin = _session(accounts.add_user("benchmark-admin", admin=True))
        strangers = list(User.objects.exclude(source=None).order_by("pk")[:STRANGERS])
        User.objects.filter(pk__in=[user.pk for user in strangers]).update(is_active=True)
        self._strangers = list(map(_session, strangers))
        # Only those who will be asked for need lists. The rest are marked done, so that workers stay idle.
        snapshot = builds.rebuild()
        results.refresh(list(User.objects.filter(is_active=True).values_list("pk", flat=True)))
        User.objects.update(built_snapshot=snapshot.number, built_version=F("version"))

    def floor(self, write: bool) -> Case:
        call = Call(self._admin, f"/floor/{self._films[0]}/", "" if write else None)
        return Case(f"Floor: {'write' if write else 'read'} one row", "floor", lambda _: [call])

    def ratings(self) -> list[Case]:
        def case(what: str, path: str, who: str, session: str) -> Case:
            def calls(turn: int) -> list[Call]:
                body = f'{{"stars": {1 + turn % 5}}}'
                return [Call(session, f"/api/v1/ratings/{self._film(turn % 49)}/", body), Call(session, path)]

            return Case(f"Save a rating, then get {what}, {who}", RATING, calls)

        lists = {"the list": LIST, "/recommendations/": "/recommendations/"}
        return [case(what, path, *rater) for what, path in lists.items() for rater in self._raters]

    def stored(self) -> list[Case]:
        """A process remembers what it has explained, so a first reading costs more than a repeated one."""
        strangers = self._strangers
        return [
            *(_get(f"Stored list, read again, {who}", STORED, own, LIST) for who, own in self._raters),
            Case(
                "Stored list, first reading, a new rater each time",
                STORED,
                lambda turn: [Call(strangers[turn % len(strangers)], LIST)],
            ),
        ]

    def pages(self) -> list[Case]:
        commonest = TaggedItem.objects.values_list("tag__name").annotate(films=Count("*")).order_by("-films")
        genre = quote(Genre.objects.annotate(films=Count("genreditem")).latest("films").tag)
        tag = quote(commonest[0][0]) if commonest else genre
        title = Item.objects.get(pk=self._films[0]).title
        paths = [
            *("/start/", "/recommendations/", f"/recommendations/?genre={genre}", "/compare/", "/model/"),
            *(
                "/films/",
                f"/films/?q={quote(title)}",
                f"/films/?genre={genre}&tag={tag}&unrated=1&order=popular",
            ),
            *(f"/tag/?name={tag}", "/ratings/", "/watchlist/", "/steering/", "/account/", "/import/"),
        ]
        cases = []
        for who, session in self._raters:
            cases += [_get(f"`{path}`, {who}", PAGE, session, path) for path in paths]
            cases.append(self._film_page(who, session))
        return cases + [_get(f"`{path}`", PAGE, self._admin, path) for path in self._admin_paths(title)]

    def _film_page(self, who: str, session: str) -> Case:
        name = f"`/films/ID/`, a new unrated film each time, {who}"
        return Case(name, PAGE, lambda turn: [Call(session, f"/films/{self._film(-1 - turn)}/")])

    def _admin_paths(self, title: str) -> list[str]:
        models = [model._meta for model in admin.site._registry if model._meta.app_label == "survey"]
        heavy = User.objects.get(username=f"benchmark-{HEAVY_RATINGS}")
        return [
            reverse("admin:index"),
            *(reverse(f"admin:survey_{model.model_name}_changelist") for model in models),
            reverse("admin:survey_item_changelist", query={"q": title}),
            reverse("admin:survey_item_change", args=[self._films[0]]),
            reverse("admin:survey_user_change", args=[heavy.pk]),
            *(reverse(f"dashboard:{name}") for name in ("algorithm", "evaluate")),
        ]

    def _film(self, position: int) -> int:
        return self._films[position % len(self._films)]

    def _rater(self, count: int) -> tuple[str, str]:
        """Their description and session. A small catalogue caps their ratings at half of it."""
        user = accounts.add_user(f"benchmark-{count}")
        films = self._films[: min(count, len(self._films) // 2)]
        stars = (self._random.normal(7, 2, len(films)).round().clip(1, 10) / 2).tolist()
        Rating.objects.bulk_create(
            Rating(user=user, item_id=film, stars=given) for film, given in zip(films, stars, strict=True)
        )
        for item in Item.objects.filter(pk__in=self._films[-20:]):
            watchlist.add(user, item)
        changes.raters_changed([user.pk])
        return f"{len(films):,} ratings", _session(user)


def _get(name: str, kind: str, session: str, path: str) -> Case:
    return Case(name, kind, lambda _: [Call(session, path)])


def _session(user: User) -> str:
    client = Client()
    client.force_login(user)
    return client.cookies[settings.SESSION_COOKIE_NAME].value
