import gc
import json
import os
from pathlib import Path

import pytest
from django.conf import settings
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from recommender.dataset import Dataset
from recommender.readers import read_dataset
from survey.models import Item, User
from survey.services.catalogue.data_sets import import_dataset
from survey.services.engine import cache
from survey.services.people.accounts import issue_token

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None
)
hypothesis_settings.load_profile("seeded")


def pytest_collection_finish():
    """What has been imported stays for good, so the collector need not walk it again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def empty_cache():
    """Every test's database counts its changes from zero."""
    cache.clear()


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent / "examples"


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("TAGREC_TEST_DATA"):
        pytest.skip("TAGREC_TEST_DATA does not name the folder of public data sets")
    return Path(os.environ["TAGREC_TEST_DATA"])


@pytest.fixture
def worked_example(examples):
    """The enriched model's worked example: 12 films and 5 raters."""
    return json.loads((examples / "enriched-model.json").read_text())


@pytest.fixture
def films(db, worked_example):
    """The worked example imported into the site, as {film number: Item}. Film 1 is titled "1"."""
    given = worked_example["input"]
    data = Dataset.from_records(
        {int(item): tags for item, tags in given["item_tags"].items()},
        {
            int(user): {int(item): stars for item, stars in own.items()}
            for user, own in given["ratings"].items()
        },
    )
    import_dataset(data, "example")
    return {int(item.title): item for item in Item.objects.all()}


@pytest.fixture(scope="session")
def starter_part():
    """The first 607 of the bundled films, which span all kinds and are quicker to import."""
    data = read_dataset(settings.STARTER_CATALOGUE)
    return data.with_items(data.catalogue.ids <= 607)


@pytest.fixture
def starter(db, starter_part):
    import_dataset(starter_part, "starter")


@pytest.fixture
def rater(db):
    return User.objects.create_user("rater", password="a long password")


@pytest.fixture
def api(rater):
    """A client holding `rater`'s token."""
    return APIClient(headers={"Authorization": f"Token {issue_token(rater)}"})
