import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent.parent))


def pytest_runtest_setup():
    if os.environ.get("COLIEEFLOW_TEST_MODELS") != "1":
        pytest.skip("set COLIEEFLOW_TEST_MODELS=1 to test on real models")
