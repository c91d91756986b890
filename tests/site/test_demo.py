from django.urls import reverse

from tests.site.installation import Visitor, demo_logins
from tests.site.processes import spare_port


def test_the_demo_keeps_apart_from_the_real_site_and_survives_a_restart(site):
    nowhere = f"127.0.0.1:{spare_port()}"
    site.env |= {
        "DATABASE_URL": f"postgresql://{nowhere}/films",
        "REDIS_URL": f"redis://{nowhere}",
        "TAGREC_URL": f"https://{nowhere}",
    }
    demo = site.start("demo", "--port", 0)
    assert [path.name for path in site.data.iterdir()] == ["demo"]
    site.data /= "demo"
    del site.env["DATABASE_URL"]
    simulated = (
        "SELECT count(*) FROM survey_user u JOIN survey_ratersource s ON s.id = source_id AND simulated"
    )
    assert site.query(simulated) == [(200,)]

    rater = Visitor(demo.address)
    rater.log_in(reverse("login"), "demo", demo_logins(demo)["demo"])
    film = rater.results("items")[0]["id"]
    rater.rate(film, 5)
    site.wait_for_worker("demo")
    assert demo.stop() == 0

    demo = site.start("demo", "--port", 0)
    rater = Visitor(demo.address)
    rater.log_in(reverse("login"), "demo", demo_logins(demo)["demo"])
    assert rater.ratings() == {film: 5}
    assert site.query(simulated) == [(200,)]
