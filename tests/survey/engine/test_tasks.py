import pytest

from survey import tasks
from survey.models.engine.results import StoredPatterns
from survey.models.engine.state import SiteState
from survey.services.engine import results
from survey.services.operations import queue
from survey.services.ratings import saving


@pytest.fixture
def sent(monkeypatch):
    """Messages held back, for the test to deliver. tests/site has the real brokers."""
    messages = []
    monkeypatch.setattr(queue, "send", lambda task, *arguments: messages.append((task, arguments)))
    return messages


def deliver(messages):
    while messages:
        task, arguments = messages.pop(0)
        getattr(tasks, task)(*arguments)


def test_rating_queues_a_task_only_after_commit(
    films, common_patterns, rater, sent, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        saving.rate(rater, films[1], 5)
        assert sent == []
    deliver(sent)
    stored = StoredPatterns.objects.get(user=rater).classes["positive"]
    assert [pattern["tags"] for pattern in stored["patterns"]] == [["action", "robot", "space"]]
    assert stored["enriched_patterns"]


def test_sweep_finds_work_whose_messages_were_lost(films, rater, sent):
    for _ in range(2):
        tasks.sweep()
        deliver(sent)
        assert not results.stale_users(SiteState.load().snapshot).exists()
        saving.rate(rater, films[1], 5)
    assert results.stale_users(SiteState.load().snapshot).get() == rater


def test_task_for_a_deleted_user_does_nothing(films):
    tasks.refresh_rater(10**9)
    assert not StoredPatterns.objects.exists()
