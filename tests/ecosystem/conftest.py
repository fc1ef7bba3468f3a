import os

import pytest


@pytest.fixture(autouse=True, scope="session")
def ray_stays_on_this_machine(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    # Without this file, a Ray head asks the clouds' metadata servers where it runs, even when
    # usage statistics are off.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.update(
        HOME=str(home),
        RAY_USAGE_STATS_ENABLED="0",
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # on any system, this keeps Ray on 127.0.0.1
    )
