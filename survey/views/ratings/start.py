"""The first minutes: where the site opens, and one film at a time."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from recommender.errors import InputError
from survey.models import Item, User
from survey.services import start
from survey.services.catalogue import browse, film_tags
from survey.services.engine.recommendations import Recommendations
from survey.services.ratings import saving, seen
from survey.templatetags.stars import WORDS
from survey.views.base import RaterRequest, refusal_as_message
from survey.views.studies.steps import outside_studies

DECK = 12  # films in hand, so that quick answers never wait for the server
PREVIEW = 5
MOST_GENRES, MOST_TAGS = 3, 8
SEEN, UNSEEN = "seen", "unseen"


class FilmField(forms.IntegerField):
    """Its value is the film of that id, or the one that it was merged into."""

    reader: User

    def clean(self, value: object) -> Item:
        if film := Item.objects.visible_to(self.reader).known_as(super().clean(value)).first():
            return film
        raise forms.ValidationError(_("That film has been removed."))


class FormAboutFilm(forms.Form):
    def __init__(self, reader: User, data: QueryDict) -> None:
        super().__init__(data)
        for field in self.fields.values():
            if isinstance(field, FilmField):
                field.reader = reader


class AnswerForm(FormAboutFilm):
    item = FilmField()
    answer = forms.ChoiceField(choices=[(answer, answer) for answer in (*WORDS, SEEN, UNSEEN)])


class UndoForm(FormAboutFilm):
    last = FilmField()
    last_stars = forms.FloatField(required=False)  # 0 for an answer without stars


@outside_studies
def home(request: RaterRequest) -> HttpResponse:
    return redirect("recommendations" if start.progress(request.user).done else "start")


@never_cache
@outside_studies
def questions(request: RaterRequest) -> HttpResponse:
    if request.method == "POST":
        return _answer(request)
    user, progress = request.user, start.progress(request.user)
    deck = start.next_films(user, DECK)
    ranked, places = Recommendations(user), film_tags.keyword_places(deck)
    context = {
        "deck": [_card(item, ranked, places) for item in deck],
        "progress": progress,
        "seen_count": seen.entries(user).count(),
        "steps": range(1, progress.goal + 1),
        "preview": ranked[:PREVIEW],
        "words": WORDS.items(),
        "has_films": bool(deck) or browse.films().exists(),
    }
    if (undo := UndoForm(request.user, request.GET)).is_valid():
        context |= _last_answer(user, undo.cleaned_data["last"])
    return render(request, "ratings/start.html", context)


def _card(
    item: Item, ranked: Recommendations, places: dict[tuple[int, str], int]
) -> tuple[Item, list[str], list[str]]:
    """A film, with the genres and other tags that help to recall it."""
    genres = ranked.genres_of(item)
    tags = [tag for tag in ranked.tags_on(item) if tag not in genres]
    tags.sort(key=lambda tag: places.get((item.pk, tag), len(places)))
    return item, genres[:MOST_GENRES], tags[:MOST_TAGS]


def _answer(request: RaterRequest) -> HttpResponse:
    """The page without JavaScript. With it, answers go to the API."""
    with refusal_as_message(request):
        if (undo := UndoForm(request.user, request.POST)).is_valid():
            item = undo.cleaned_data["last"]
            start.take_back(request.user, item, undo.cleaned_data["last_stars"])
            messages.success(request, _("Your answer about %(film)s is taken back.") % {"film": item})
        elif (form := AnswerForm(request.user, request.POST)).is_valid():
            item, answer = form.cleaned_data["item"], form.cleaned_data["answer"]
            if answer == UNSEEN:
                start.skip(request.user, item)
            elif answer == SEEN:
                seen.mark(request.user, item)
            else:
                saving.rate(request.user, item, float(answer))
            return redirect(f"{reverse('start')}?last={item.pk}")
        else:
            raise InputError(_("Not saved: that film has been removed, or the answer is not one on offer."))
    return redirect("start")


def _last_answer(user: User, item: Item) -> dict[str, object]:
    stars = saving.stars_by_item(user, [item.pk]).get(item.pk)
    is_seen = bool(seen.marked_ids(user, [item.pk]))
    is_answered = stars or is_seen or user.unseen.filter(item=item).exists()
    return {"last": item, "last_stars": stars, "last_seen": is_seen} if is_answered else {}
