"""The poster part of a film's form."""

from base64 import b64decode, b64encode
from contextlib import suppress
from copy import copy
from typing import Any

from django import forms
from django.core import signing
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from survey.models import Item
from survey.services.catalogue import film_editing, posters
from survey.views.base import as_form_error

SIGNER_SALT = "tagrec poster"


class PosterInput(forms.FileInput):
    """A browser forgets the chosen file when a form comes back with errors, so the page carries it."""

    kept = b""  # already shrunk

    def read_kept(self, data: Any) -> bytes:
        with suppress(signing.BadSignature):
            return b64decode(signing.Signer(salt=SIGNER_SALT).unsign(data.get("kept_upload", "")))
        return b""

    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        image = b64encode(self.kept).decode()
        signed = signing.Signer(salt=SIGNER_SALT).sign(image)
        context = {"input": super().render(*args, **kwargs), "image": image, "signed": signed}
        return render_to_string("admin/survey/item/poster_input.html", context)


class PosterForm(forms.ModelForm):
    upload = forms.FileField(
        label=_("Upload"),
        required=False,
        widget=PosterInput({"accept": "image/jpeg,image/png,image/webp,image/gif"}),
        help_text=format_lazy(
            _("JPEG, PNG, WebP or GIF, up to {} MB and {} megapixels. It is shown instead of the image URL."),
            posters.MOST_MEGABYTES,
            posters.MOST_MEGAPIXELS,
        ),
    )
    remove_upload = forms.BooleanField(label=_("Remove the upload"), required=False)

    def clean_upload(self) -> bytes | None:
        """A newly chosen file comes first, then Remove, then the file chosen before an error."""
        widget = self.fields["upload"].widget
        widget.kept = b"" if self["remove_upload"].data else widget.read_kept(self.data)
        if upload := self.cleaned_data["upload"]:
            with as_form_error():
                widget.kept = posters.shrink(upload)
            # Were it shown ticked again, it would remove this file on the next try.
            data: Any = copy(self.data)
            data.pop("remove_upload", None)
            self.data = data
        return widget.kept or None

    def clean_image_url(self) -> str:
        with as_form_error():
            return film_editing.check_image_url(self.cleaned_data["image_url"], self.instance)

    def save_poster(self, item: Item) -> None:
        if self.cleaned_data["upload"] or self.cleaned_data["remove_upload"]:
            posters.keep(item, self.cleaned_data["upload"])
