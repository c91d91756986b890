from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from survey.models import Item, Study

AGREEMENT = [
    (1, _("Strongly disagree")),
    (2, _("Disagree")),
    (3, _("Neutral")),
    (4, _("Agree")),
    (5, _("Strongly agree")),
]
PREFERENCES = [("A", _("List A")), ("B", _("List B")), ("neither", _("No preference"))]
LONGEST_COMMENT = 5000


class Questionnaire(forms.Form):
    comment = forms.CharField(
        label=_("Anything to add? (optional)"),
        help_text=_("The researchers read this as you wrote it, so leave out names."),
        required=False,
        max_length=LONGEST_COMMENT,
        widget=forms.Textarea({"rows": 3}),
    )

    def __init__(self, study: Study, shown: dict[str, list[Item]], data: Any = None) -> None:
        super().__init__(data)
        self.shown = shown
        # Nobody is asked about a list that is empty.
        self.names = {
            side: [f"{side}{number}" for number in range(len(study.statements) if items else 0)]
            for side, items in shown.items()
        }
        for names in self.names.values():
            for name, statement in zip(names, study.statements, strict=False):
                self.fields[name] = forms.TypedChoiceField(
                    label=statement, choices=AGREEMENT, coerce=int, widget=forms.RadioSelect
                )
        if study.is_side_by_side and any(shown.values()):
            self.fields["preference"] = forms.ChoiceField(
                label=_("Which list do you prefer?"), choices=PREFERENCES, widget=forms.RadioSelect
            )

    def sections(self) -> list[tuple[str, list[Item], list[forms.BoundField]]]:
        return [
            (side, self.shown[side], [self[name] for name in names])
            for side, names in self.names.items()
            if names
        ]

    def answers(self) -> list[list[int]]:
        return [[self.cleaned_data[name] for name in names] for names in self.names.values()]
