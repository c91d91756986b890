from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from recommender import registry
from survey.services.studies import design
from survey.views.base import refusal_on

MOST_STATEMENTS = 20


class StudyForm(forms.ModelForm):
    """For a study that nobody has joined."""

    algorithms = forms.MultipleChoiceField(
        choices=lambda: [(name, f"{kind.label} ({name})") for name, kind in registry.ALGORITHMS.items()],
        widget=forms.CheckboxSelectMultiple,
        help_text=_("Two for side-by-side lists. The others are compared with the first that is ticked."),
    )

    def clean_questions(self) -> str:
        statements = [line.strip() for line in self.cleaned_data["questions"].splitlines() if line.strip()]
        if len(statements) > MOST_STATEMENTS:
            raise forms.ValidationError(_("Ask %(most)d questions at most.") % {"most": MOST_STATEMENTS})
        return "\n".join(dict.fromkeys(statements))

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.errors:
            return given
        given["algorithms"] = list(dict.fromkeys(given["algorithms"]))
        with refusal_on(self, "algorithms"):
            design.check_arms(given["design"], given["algorithms"])
        with refusal_on(self, "subset"):
            needed = given["minimum_ratings"] + given["list_length"]
            design.select_films(
                given["subset"], given["most_rated"], given["genres"], given["chosen_films"], needed
            )
        return given
