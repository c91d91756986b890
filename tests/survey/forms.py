"""Reading forms off a page, and sending them as a browser does."""

import copy
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client


@dataclass
class Form:
    action: str
    fields: dict = field(default_factory=dict)  # name -> the values that it would send untouched
    blanks: dict = field(default_factory=dict)  # name -> the values on offer, if any
    buttons: list = field(default_factory=list)  # what each adds: {name: value}, or nothing

    def send(self, client, **values):
        """A file is given as (name, bytes)."""
        sent = {
            name: SimpleUploadedFile(*value) if isinstance(value, tuple) else value
            for name, value in (self.fields | values).items()
        }
        return client.post(self.action, sent)


class _Reader(HTMLParser):
    def __init__(self, address):
        super().__init__()
        self.address, self.forms, self.form, self.open = address, [], Form(""), None

    def handle_starttag(self, tag, pairs):
        given = {name: value or "" for name, value in pairs}
        name, value, kind = given.get("name"), given.get("value", ""), given.get("type")
        if tag == "form":
            self.form = Form(urljoin(self.address, given.get("action", "")))
            self.forms += [self.form] * (given.get("method", "").lower() == "post")
        elif "disabled" in given or kind == "button":
            return
        elif tag == "button" or kind == "submit":
            self.form.buttons.append({name: value} if name else {})
        elif tag in ("select", "textarea"):
            self.open = (tag, name, "multiple" in given)
        elif tag == "option" and self.open:
            _, name, multiple = self.open
            self.form.blanks.setdefault(name, []).append(value)
            if "selected" in given and multiple:
                self.form.fields.setdefault(name, []).append(value)
            elif "selected" in given or not (multiple or name in self.form.fields):
                self.form.fields[name] = [value]
        elif tag == "input" and name:
            ticks = kind in ("checkbox", "radio")
            value = given.get("value", "on" * ticks)
            if ticks or not value:
                self.form.blanks.setdefault(name, []).extend([value] * bool(value))
            if "checked" in given or not (ticks or kind == "file"):
                self.form.fields.setdefault(name, []).append(value)

    def handle_data(self, text):
        if self.open and self.open[0] == "textarea":
            self.form.fields[self.open[1]] = [text.removeprefix("\n")]
            self.form.blanks.setdefault(self.open[1], [])
        elif self.open and self.form.fields.get(self.open[1]) == [""] and self.lasttag == "option":
            self.form.fields[self.open[1]] = [text] * ("value" not in self.get_starttag_text()) or [""]

    def handle_endtag(self, tag):
        if tag == "form":
            self.form = Form("")
        elif tag in ("select", "textarea"):
            self.open = None


def forms_on(response):
    reader = _Reader(response.wsgi_request.get_full_path())
    if response.get("Content-Type", "").startswith("text/html") and not response.streaming:
        reader.feed(response.text)
    return reader.forms


def form_at(client, address, having):
    """The first form on that page with a field, a button or a field's value of that name."""
    return next(
        form
        for form in forms_on(client.get(address, follow=True))
        if [having] in form.fields.values()
        or any(having in each for each in (form.fields, form.blanks, *form.buttons))
    )


def browser(user=None, like=None):
    """A client that, like a browser, needs the CSRF token. `like` is one whose cookies it starts with."""
    client = Client(enforce_csrf_checks=True)
    if user:
        client.force_login(user)
    if like:
        client.cookies = copy.deepcopy(like.cookies)
    return client
