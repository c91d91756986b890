import pytest

from survey.models import Tag
from survey.services.ratings import own_tags


@pytest.mark.parametrize(("action", "status"), [("approve", "approved"), ("hide", "hidden")])
def test_an_editor_clears_the_queue(admin_client, films, rater, action, status):
    tagging, _ = own_tags.add(rater, films[1], "cosy")
    queue = "/admin/survey/tag/?review=awaiting"
    assert [(tag.name, tag.people) for tag in admin_client.get(queue).context["cl"].result_list] == [
        ("cosy", 1)
    ]
    admin_client.post(queue, {"action": action, "_selected_action": [tagging.tag_id]})
    assert Tag.objects.get(name="cosy").status == status
    assert not admin_client.get(queue).context["cl"].result_list
