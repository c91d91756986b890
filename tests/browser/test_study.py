import csv
import io
import re
from urllib.parse import urlsplit
from zipfile import ZipFile

from playwright.sync_api import expect

from survey.models import User
from tests.browser.conftest import expect_accessible, expect_saved, star


def test_a_small_study_runs_from_invitation_to_export(starter, rater, open_site):
    User.objects.filter(pk=rater.pk).update(is_staff=True, is_superuser=True)
    owner = open_site("/login/?next=/admin/survey/study/add/")
    owner.get_by_label("Name:").fill("Film club trial")
    owner.get_by_label("Consent text").fill(
        "We are comparing two ways to pick films.\n\nIt takes five minutes."
    )
    owner.get_by_label("Design:").select_option("side-by-side")
    for name in ("hybrid", "vector"):
        owner.locator(f"[name=algorithms][value={name}]").check()
    owner.get_by_label("Minimum ratings").fill("3")
    owner.get_by_label("Films in a list").fill("3")
    owner.get_by_label("Questions:").fill("These films suit my taste.")
    owner.get_by_role("button", name="Save", exact=True).click()
    owner.get_by_role("button", name="Open the study").click()
    expect(owner.get_by_text("The study is open.")).to_be_visible()
    overview = owner.url
    owner.get_by_role("link", name="Invite people").click()
    owner.get_by_label("Paste a list").fill("volunteer@example.org")
    owner.get_by_role("button", name="Make links").click()
    expect(owner.get_by_role("heading", name="Invitations", level=1)).to_be_visible()
    invitation = urlsplit(re.search(r"http[^\s\"<]+/[0-9a-f]{32}/", owner.content())[0]).path

    page = open_site()
    page.context.clear_cookies()
    page.goto(invitation)
    page.get_by_label("Username").fill("volunteer")
    page.get_by_label("Password").fill("a long password")
    page.get_by_role("button", name="Create account").click()
    page.get_by_label("I agree to take part").check()
    expect_accessible(page)
    page.get_by_role("button", name="Join the study").click()

    go_on = page.get_by_role("button", name="Show my picks")
    for number in range(3):
        expect(go_on).to_be_disabled()
        card = page.locator(".film-card").nth(number)
        star(card, 5 - number).click()
        expect_saved(card, 5 - number)
    expect_accessible(page)
    go_on.click()

    picks = page.locator(".study-lists li")
    expect(picks).to_have_count(6)
    star(picks.first, 4).click()
    expect_saved(picks.first, 4)
    picks.last.get_by_role("button", name="Not interested").click()
    expect(picks.last).to_have_class("dismissed")
    assert not re.search("hybrid|vector", page.content(), re.I)
    expect_accessible(page)
    page.get_by_role("link", name="On to the questions").click()

    page.get_by_label("Strongly agree").first.check()
    page.get_by_label("Neutral").last.check()
    page.get_by_label("List A").check()
    page.get_by_label("Anything to add?").fill("=more westerns")
    expect_accessible(page)
    page.get_by_role("button", name="Send and finish").click()
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
    expect_accessible(page)
    page.get_by_role("link", name="Withdraw").click()
    expect(page.get_by_text("it is erased too")).to_be_visible()
    expect_accessible(page)

    owner.goto(overview)
    expect(owner.locator("#results")).to_contain_text("no interval, n = 1")
    with owner.expect_download() as download:
        owner.get_by_role("button", name="Download the data").click()
    with ZipFile(download.value.path()) as archive:

        def rows(name):
            return list(csv.DictReader(io.StringIO(archive.read(name).decode())))

        assert (len(rows("ratings.csv")), len(rows("study/impressions.csv"))) == (4, 6)
        assert {row["outcome"] for row in rows("study/outcomes.csv")} == {"rated", "dismissed"}
        left = next(row["arm"] for row in rows("study/arms.csv") if row["side"] == "A")
        assert rows("study/closing.csv") == [{"userId": "1", "preferred": left, "comment": "'=more westerns"}]
