from playwright.sync_api import expect

from survey.models import Job, User
from survey.services.operations import jobs
from tests.browser.conftest import expect_accessible


def test_an_admin_evaluates_and_opens_the_report(open_site, films, rater):
    User.objects.filter(pk=rater.pk).update(is_staff=True, is_superuser=True)
    Job.objects.create(kind="export_data", status="failed", error="No space left on device")
    page = open_site()
    for path in ("", "site/algorithm/?name=enriched", "site/preview/?username=rater", "site/evaluate/"):
        page.goto(f"/admin/{path}")
        expect_accessible(page)

    page.get_by_label("dislikes:").check()
    page.get_by_label("Splits").fill("1")
    page.get_by_role("button", name="Run the evaluation").click()
    page.wait_for_url("**/change/")
    jobs.run(Job.objects.get(kind="evaluate").pk)
    report = page.get_by_role("link", name="Open the report")
    report.wait_for()
    expect_accessible(page)
    report.click()
    expect(page.locator("table").first).to_have_css("border-collapse", "collapse")
