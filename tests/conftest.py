import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def public_data():
    """The folder of public test data, which is not part of this repository."""
    folder = os.environ.get("EVALCORE_TEST_DATA")
    if not folder:
        pytest.skip("EVALCORE_TEST_DATA does not name the folder of public test data")
    return Path(folder).resolve()
