from django.db import connection
from django.test.utils import CaptureQueriesContext
from prometheus_client.parser import text_string_to_metric_families

from survey.models import Rating
from survey.services.engine import builds
from survey.services.people import roles


def test_only_admins_and_the_metrics_token_may_read_them(client, api, rater, settings):
    def status(who, secret=None):
        return who.get(
            "/metrics", headers={} if secret is None else {"Authorization": f"Bearer {secret}"}
        ).status_code

    assert [status(client), status(client, ""), status(api)] == [401] * 3
    settings.METRICS_TOKEN = "m" * 20
    assert [status(client, "m" * 20), status(client, "é" * 20)] == [200, 401]
    assert client.get("/api/v1/items/", headers={"Authorization": "Token " + "m" * 20}).status_code == 401
    client.force_login(rater)
    for role, expected in [(roles.Role.EDITOR, 401), (roles.Role.ADMIN, 200)]:
        roles.set_role(rater, role)
        assert [status(client), status(api)] == [expected] * 2


def test_gauges_read_no_ratings_and_routes_hold_no_secrets(admin_client, films):
    builds.rebuild()
    admin_client.get("/invitation/a-secret/")
    admin_client.generic("MADE-UP", "/made-up")
    with CaptureQueriesContext(connection) as queries:
        text = admin_client.get("/metrics").text
    values = {s.name: s.value for family in text_string_to_metric_families(text) for s in family.samples}
    assert not any("survey_rating" in query["sql"] for query in queries)
    assert (values["tagrec_films"], values["tagrec_snapshot_ratings"]) == (12, Rating.objects.count())
    assert 'route="/invitation/<slug:token>/"' in text
    assert "a-secret" not in text and "made-up" not in text.lower()
