import os
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent / "examples"


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("TAGREC_TEST_DATA"):
        pytest.skip("TAGREC_TEST_DATA does not name the folder of public data sets")
    return Path(os.environ["TAGREC_TEST_DATA"])
