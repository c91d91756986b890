"""A film's form, where tags and genres are chosen by name and a new name makes a new one."""

import re
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AutocompleteSelectMultiple
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from recommender.readers.tables import cells
from recommender.readers.tables.table import BadCell
from recommender.titles.normalising import imdb_code
from survey.admin.catalogue.posters import PosterForm
from survey.models import Genre, Item, Tag
from survey.models.catalogue.films import LONGEST_RUNTIME
from survey.services.catalogue import film_editing
from survey.views.base import as_form_error


class ImdbField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        with suppress(BadCell):
            if number := cells.imdb_id(text):
                return number
        raise forms.ValidationError(_("Give an id such as tt0133093, or the film's IMDb address."))

    def prepare_value(self, value: Any) -> Any:
        return imdb_code(value) if isinstance(value, int) else value


class WikidataField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        if not (text := super().to_python(value)):
            return None
        if found := re.fullmatch(r"(?:\S*wikidata\.org/\w+/)?Q([1-9][0-9]{0,11})", text, re.IGNORECASE):
            return int(found[1])
        raise forms.ValidationError(_("Give an id such as Q83495, or the film's Wikidata address."))

    def prepare_value(self, value: Any) -> Any:
        return f"Q{value}" if isinstance(value, int) else value


class LinesField(forms.CharField):
    """Names, one a line."""

    def __init__(self, label: Any, rows: int, help_text: Any = None) -> None:
        help_text = help_text or _("One a line.")
        widget = forms.Textarea({"rows": rows, "class": "vTextField"})
        super().__init__(required=False, label=label, widget=widget, help_text=help_text)

    def to_python(self, value: Any) -> str:
        with as_form_error():
            return "\n".join(film_editing.check_names((value or "").splitlines()))


class NamesWidget(AutocompleteSelectMultiple):
    """Its values are names, since with ids a new tag "1984" could not be told from tag number 1984."""

    @property
    def media(self) -> forms.Media:
        return super().media + forms.Media(js=["admin/js/autocomplete.js", "js/admin-names.js"])

    def get_url(self) -> str:
        return reverse(f"admin:survey_{self.field.remote_field.model._meta.model_name}_names")

    def optgroups(self, name: str, value: Any, attr: Any = None) -> Any:
        options = [self.create_option(name, text, text, True, place) for place, text in enumerate(value)]
        return [(None, options, 0)]


class NamesField(forms.MultipleChoiceField):
    def __init__(self, relation: str, label: Any) -> None:
        field: Any = Item._meta.get_field(relation)
        widget = NamesWidget(field, admin.site, {"data-tags": "true", "data-width": "100%"})
        help_text = _("Type to search. A new name creates it.")
        super().__init__(required=False, label=label, widget=widget, help_text=help_text)

    def valid_value(self, value: str) -> bool:
        return True


class ItemForm(PosterForm):
    user: Any  # set by the admin

    imdb_number = ImdbField(label=_("IMDb id"), required=False)
    wikidata_number = WikidataField(label=_("Wikidata id"), required=False)
    runtime = forms.IntegerField(
        label=_("Runtime"), required=False, min_value=1, max_value=LONGEST_RUNTIME, help_text=_("In minutes.")
    )
    countries = LinesField(_("Countries"), 2)
    directors = LinesField(_("Directors"), 2)
    cast = LinesField(_("Cast"), 5, _("One a line, the leads first. The first three also become tags."))
    synopsis = forms.CharField(
        label=_("Synopsis"),
        required=False,
        max_length=film_editing.LONGEST_SYNOPSIS,
        widget=forms.Textarea({"rows": 6, "class": "vLargeTextField"}),
    )
    # The admin will not edit a many-to-many field that has a model of its own under that field's name.
    chosen_genres = NamesField("genres", _("Genres"))
    chosen_tags = NamesField("tags", _("Tags"))

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial = dict(self.initial) | {
                "chosen_genres": [genre.name for genre in self.instance.genres.all()],
                "chosen_tags": [tag.name for tag in self.instance.tags.all()],
                "directors": "\n".join(self.instance.directors),
                "cast": "\n".join(self.instance.cast),
            }

    def clean_synopsis_url(self) -> str:
        with as_form_error():
            return film_editing.check_synopsis_url(self.cleaned_data["synopsis_url"], self.instance)

    def clean_chosen_genres(self) -> list[str]:
        return self._checked(Genre, self.cleaned_data["chosen_genres"])

    def clean_chosen_tags(self) -> list[str]:
        return self._checked(Tag, self.cleaned_data["chosen_tags"])

    def _checked(self, model: Any, texts: list[str]) -> list[str]:
        with as_form_error():
            labels = film_editing.labels_named(model, texts)
        new = [label for label in labels if not label.pk]
        if new and not self.user.has_perm(f"survey.add_{model._meta.model_name}"):
            raise forms.ValidationError(_("You may not create “%(name)s”.") % {"name": new[0].name})
        return texts
