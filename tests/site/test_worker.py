from tests.site.installation import Visitor
from tests.site.processes import wait_for


def test_ratings_reach_a_worker_on_postgres_and_redis_also_after_restarts(site, postgres, redis):
    site.run("import_data", "starter")
    server, worker = site.serve(), site.start("worker")
    assert len(server.children()) == 2  # the web processes alone
    rater = Visitor(server.address, site.token_of_new_rater())
    films = [item["id"] for item in rater.results("items")]
    rater.rate(films[0], 5)
    site.wait_for_worker()
    wait_for(lambda: site.query("SELECT 1 FROM survey_sitestate WHERE snapshot_changes = changes"))
    assert worker.output == "The worker is running. Ctrl-C stops it.\n"

    for service, film in zip([postgres, redis], films[1:], strict=False):
        heard = worker.output
        service.stop()
        wait_for(lambda heard=heard: worker.output != heard)
        service.start()
        rater.rate(film, 2)
        site.wait_for_worker()
    assert rater.ratings() == {films[0]: 5, films[1]: 2, films[2]: 2}
    assert worker.stop() == 0
    assert "Traceback" not in worker.output


def test_ratings_are_saved_and_listed_with_redis_frozen_or_down(site, redis):
    site.begin_with("import_data", "starter")
    site.env["TAGREC_WEB_WORKERS"] = "1"
    token = site.token_of_new_rater()
    saved = {}
    for fault in (redis.process.freeze, redis.stop):
        rater = Visitor(site.serve().address, token)
        fault()
        film = rater.recommended()[0]
        rater.rate(film, 4)
        saved[film] = 4
        assert rater.ratings() == saved
        assert film not in rater.recommended()

    redis.start()
    site.start("worker")
    site.wait_for_worker()
