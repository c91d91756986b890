"""Every button of every form, pressed twice. A new form fails here until it is found and can be filled in."""

import io
import re
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.template.defaulttags import CsrfTokenNode
from django.urls import get_resolver, resolve, reverse
from django.utils.html import format_html
from PIL import Image

from survey import models
from survey.services.catalogue import member_films, tmdb
from survey.services.catalogue.data_sets import uploads
from survey.services.catalogue.facts import Facts
from survey.services.catalogue.lookups import switch, trouble
from survey.services.operations import jobs, repeats
from survey.services.operations.backup.tables import backed_up
from survey.services.people import erasure, first_run
from survey.services.ratings import imports, saving, steering
from survey.services.studies import design, lists, taking_part
from tests.survey.forms import browser, forms_on
from tests.survey.test_access import QUERIES, arguments, people, routes  # noqa: F401

PASSWORD, NEW_PASSWORD = "a long password", "another long password"
RATINGS, FILMS = b"Title,Year,Rating\n3,,4\n", b"movieId,title,genres\n1,Heat (1995),Crime\n"


def picture():
    Image.new("RGB", (200, 300)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


# What is typed into a field that is empty: by its name. After a view's name, it is typed whatever is there.
TYPED = {
    "username": "newcomer",
    "login username": "rater",
    "admin:login username": "admin",
    "password": PASSWORD,
    "old_password": PASSWORD,
    **dict.fromkeys(["password1", "password2", "new_password1", "new_password2"], NEW_PASSWORD),
    "email": "someone@example.org",
    "people": "Ann <ann@example.org>",
    **dict.fromkeys(["name", "public_name", "title", "consent"], "Something new"),
    "tag": "space",
    "contact": "admin@example.org",
    "setup-lookups lookups": "on",
    "add-film year": "2024",
    "reset-password email": "admin@example.com",
    "admin:survey_rating_add stars": "4.0",
    **{
        f"admin:survey_study_{page} {name}": "2"
        for page in ("add", "change")
        for name in ("minimum_ratings", "list_length")
    },
    "poster": ("poster.png", picture()),
    "import-ratings file": ("mine.csv", RATINGS),
    "files": ("movies.csv", FILMS),
}
# Boxes that are ticked, the first and last of a name.
TICKED = r"_selected_action|agree|algorithms|shares_ratings|keep|film|preference|.*\d"
SAME_AS_SAVE = ({"_addanother": "Save and add another"}, {"_continue": "Save and continue editing"})


def everything():
    with connection.cursor() as cursor:
        return [
            cursor.execute(f"SELECT * FROM {model._meta.db_table} ORDER BY 1") and cursor.fetchall()
            for model in backed_up(apps).values()
        ]


def session(client):
    return getattr(client.cookies.get("sessionid"), "value", "")


class Presser:
    def __init__(self, typed):
        self.typed = typed
        self.tried, self.worked = set(), set()  # of (view, place in the templates, button)

    def visit(self, client, address):
        self.press_all(client, client.get(address, follow=True))

    def press_all(self, client, page):
        for form in forms_on(page):
            view = resolve(form.action.partition("?")[0]).view_name
            place = form.fields.pop("drawn-at", [""])[0]
            kind = form.fields.get("form", [""])[0]
            for button in self.choices(form):
                key = (view, place, kind + button.get("action", "".join(button)))
                if key not in self.worked and (key, form.action) not in self.tried:
                    self.tried.add((key, form.action))
                    with transaction.atomic():
                        self.press(client, form, self.filled(form, view) | button, key)
                        transaction.set_rollback(True)
                    repeats.forget_all()

    def press(self, client, form, values, key):
        first_click, second_click = browser(like=client), browser(like=client)
        before = everything()
        first = form.send(first_click, **values)
        assert first.status_code in (200, 302, 400), key
        after = everything()
        if after == before and session(first_click) == session(client):
            # It may have led to a page that asks for confirmation.
            known = len(self.worked)
            self.press_all(first_click, first_click.get(first.url) if first.status_code == 302 else first)
            self.worked |= {key} if len(self.worked) > known else set()
            return
        # The second click leaves before the first answer's cookies arrive, and a reload after.
        for again in (second_click, browser(like=first_click)):
            second = form.send(again, **values)
            assert (second.status_code, second.get("Location")) == (
                first.status_code,
                first.get("Location"),
            ), key
            assert (second.content, session(again)) == (first.content, session(first_click)), key
        assert everything() == after, key
        self.worked.add(key)

    def choices(self, form):
        if "action" in form.blanks:
            return [{"action": action, "index": "0"} for action in form.blanks["action"] if action]
        return [button for button in form.buttons if button not in SAME_AS_SAVE]

    def filled(self, form, view):
        values = {name.split()[1]: typed for name, typed in self.typed.items() if name.startswith(f"{view} ")}
        for name, offered in form.blanks.items():
            if name in values or any(form.fields.get(name, [])):
                continue
            if offered and re.fullmatch(TICKED, name):
                values[name] = list(dict.fromkeys([offered[-1], offered[0]]))
            elif typed := self.typed.get(name):
                values[name] = typed
        return values


@pytest.fixture
def places(monkeypatch, settings):
    """Where the templates draw a form. From now on each form says which of these it is."""
    folder, draw = Path(settings.TEMPLATES[0]["DIRS"][0]), CsrfTokenNode.render

    def draw_with_place(node, context):
        place = f"{node.origin.template_name}:{node.token.lineno}"
        return draw(node, context) + format_html('<input type="hidden" name="drawn-at" value="{}">', place)

    monkeypatch.setattr(CsrfTokenNode, "render", draw_with_place)
    return {
        f"{path.relative_to(folder)}:{number}"
        for path in folder.rglob("*.html")
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if "{% csrf_token %}" in line and path != folder / "api/docs.html"  # its token is for a script
    }


def test_every_form_can_be_sent_twice(people, arguments, films, places, settings, wikimedia):  # noqa: F811
    settings.OPEN_SIGNUP, settings.EMAIL_HOST, settings.TMDB_KEY = True, "mail.example.org", "key"
    rater, admin = people["rater"], people["admin"]
    presser = Presser(
        TYPED | {"admin:survey_rating_add user": admin.pk, "admin:survey_rating_add item": films[1].pk}
    )
    admin.set_password(PASSWORD)
    admin.save()
    for person in (rater, people["editor"]):
        person.email = f"{person.username}@example.org"
        person.save()
    models.Item.objects.create(title="Unrated")
    member_films.add(rater, [Facts("Added", 2024)])
    models.Participant.objects.update(finished="2020-01-01T00:00Z")
    member, staff = browser(rater), browser(admin)
    for number, stars in {2: 5, 3: 1, 4: 5, 5: 1, 6: 4}.items():
        saving.rate(rater, films[number], stars)
    steering.steer_tag(rater, "ghost", "less")
    steering.dismiss(rater, films[12])
    models.Tag.objects.bulk_create(models.Tag(name=name) for name in ("slow burn", "slowburn"))

    for name, parameters in routes(get_resolver().url_patterns):
        if not name.startswith("api:"):
            address = f"{reverse(name, args=arguments(name, parameters))}?{QUERIES.get(name, '')}"
            for_strangers = re.search("login|signup|invitation$|set-password", name)
            client = browser() if for_strangers else staff if re.search(":|setup", name) else member
            presser.visit(client, address)

    member.post(
        "/steering/", {"dismiss": films[11].pk, "csrfmiddlewaretoken": member.cookies["csrftoken"].value}
    )
    presser.visit(member, "/steering/")  # now with Undo
    presser.visit(staff, "/admin/survey/item/?q=unrated")  # one that can be deleted
    presser.visit(member, f"/start/?last={films[2].pk}")
    batch = imports.start(rater, ContentFile(RATINGS, "mine.csv"))
    jobs.run(batch.job_id)
    presser.visit(member, f"/import/{batch.pk}/")
    imports.apply(models.RatingImport.objects.get(pk=batch.pk))
    presser.visit(member, f"/import/{batch.pk}/")
    upload = uploads.start(admin, [ContentFile(FILMS, "movies.csv")], None)
    jobs.run(upload.pk)
    presser.visit(staff, reverse("admin:survey_item_import", args=[upload.pk]))
    failed = models.Job.objects.create(kind=tmdb.KIND, owner=admin, status="failed", error="No answer.")
    presser.visit(staff, reverse("admin:survey_item_posters", args=[failed.pk]))
    switch.turn_on("admin@example.org")
    wikimedia.add_film("Tide", 2024)
    presser.visit(member, "/films/look-up/?q=tide")
    trouble.note(trouble.WIKIPEDIA, "HTTP 500")
    presser.visit(staff, "/admin/")

    study = models.Study.objects.create(
        name="Film night",
        algorithms=["popular", "item-knn"],
        minimum_ratings=2,
        list_length=2,
        questions="Good.",
    )
    presser.visit(staff, reverse("admin:survey_study_overview", args=[study.pk]))
    design.open_study(study)
    presser.visit(member, reverse("study-join", args=[study.secret]))
    participant = taking_part.join(study, rater, taking_part.wording(study))
    presser.visit(member, "/study/")
    lists.draw(participant)
    presser.visit(member, "/study/")
    presser.visit(member, "/study/questions/")

    models.Job.objects.create(
        kind=uploads.IMPORT, owner=admin, arguments={"download": "ml-32m"}, status="failed", error="No."
    )
    presser.visit(staff, "/setup/ready/")
    erasure.erase(models.User.objects.filter(source=None))
    presser.visit(browser(), first_run.new_link())

    assert places - {place for _, place, _ in presser.worked} == set()
    assert {key for key, _ in presser.tried} - presser.worked == set()
