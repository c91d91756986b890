"""The poster part of a film's form."""

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from survey.models import Item
from survey.services import film_editing, posters
from survey.views.account_forms import as_form_error


class PosterForm(forms.ModelForm):
    upload = forms.FileField(
        label=_("Upload"),
        required=False,
        widget=forms.FileInput({"accept": "image/jpeg,image/png,image/webp,image/gif"}),
        help_text=format_lazy(
            _("JPEG, PNG, WebP or GIF, up to {} MB and {} megapixels. It is shown instead of the image URL."),
            posters.MOST_MEGABYTES,
            posters.MOST_MEGAPIXELS,
        ),
    )
    remove_upload = forms.BooleanField(label=_("Remove the upload"), required=False)

    def clean_upload(self) -> bytes | None:
        with as_form_error():
            return posters.shrink(upload) if (upload := self.cleaned_data["upload"]) else None

    def clean_image_url(self) -> str:
        with as_form_error():
            return film_editing.check_image_url(self.cleaned_data["image_url"], self.instance)

    def save_poster(self, item: Item) -> None:
        if self.cleaned_data["upload"] or self.cleaned_data["remove_upload"]:
            posters.keep(item, self.cleaned_data["upload"])
