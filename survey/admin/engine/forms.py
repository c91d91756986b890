import math
from dataclasses import Field, fields
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from recommender import registry
from recommender.evaluation.plan import Plan
from recommender.evaluation.protocols import PROTOCOLS
from survey.models import User
from survey.services.people import accounts
from survey.views.base import as_form_error

MOST_SEEDS = 20


def _algorithms() -> list[tuple[str, str]]:
    return [(name, name) for name in registry.ALGORITHMS]


class ParametersForm(forms.Form):
    """A field for each of an algorithm's parameters. An empty one means the default."""

    def __init__(self, algorithm: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.config_type = registry.find(algorithm).config_type
        self.fields.update({declared.name: _field(declared) for declared in fields(self.config_type)})

    def clean(self) -> dict[str, Any]:
        given = {key: value for key, value in self.cleaned_data.items() if value not in (None, "")}
        with as_form_error():
            self.config_type.parse(given)
        return given


def _field(declared: Field[Any]) -> forms.Field:
    rules = declared.metadata
    shared: dict[str, Any] = {
        "required": False,
        "initial": declared.default,
        "help_text": _("%(about)s. Default: %(default)s.")
        % {"about": rules["about"].rstrip("."), "default": declared.default},
    }
    if rules["choices"]:
        return forms.ChoiceField(choices=[(choice, choice) for choice in rules["choices"]], **shared)
    number = forms.IntegerField if declared.type is int else forms.FloatField
    highest = rules["high"] if math.isfinite(rules["high"]) else 10**9
    return number(min_value=rules["low"], max_value=highest, **shared)


class PreviewForm(forms.Form):
    username = forms.CharField(label=_("Username"))
    algorithm = forms.ChoiceField(
        label=_("Algorithm"), choices=lambda: [("", _("The site's default")), *_algorithms()], required=False
    )

    def clean_username(self) -> User:
        if user := accounts.named(self.cleaned_data["username"]):
            return user
        raise forms.ValidationError(_("Nobody has that username."))


class EvaluationForm(forms.Form):
    algorithms = forms.MultipleChoiceField(
        label=_("Algorithms"),
        choices=_algorithms,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Each runs with the parameters that it has on this site."),
    )
    protocol = forms.ChoiceField(
        label=_("Protocol"),
        choices=[(name, f"{name}: {protocol.summary}") for name, protocol in PROTOCOLS.items()],
        initial=Plan.protocol,
        widget=forms.RadioSelect,
    )
    seeds = forms.IntegerField(label=_("Splits"), min_value=1, max_value=MOST_SEEDS, initial=Plan.seeds)
    sample_users = forms.IntegerField(
        label=_("Raters to sample"), min_value=1, required=False, help_text=_("Leave it empty for everyone.")
    )
