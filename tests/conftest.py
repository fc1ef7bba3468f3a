import os

import pytest
from hypothesis import HealthCheck, settings

# Tests run side by side, so one thread each is quickest.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# No deadline: a first call compiles.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    """Keeps solutions out of the user's cache folder."""
    os.environ["GHOSTGAMES_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def runs_here(tmp_path, monkeypatch):
    """In an empty folder, and without the curves, which take longer than a tiny run."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ghostgames_experiments.training.logs.draw_curves", lambda *_: None)


@pytest.fixture
def simulated_card(monkeypatch):
    from simulated_gpu import SimulatedGpu

    card = SimulatedGpu()
    monkeypatch.setattr("ghostgames_env.simulation.gpu.open_gpu", lambda name: card)
    monkeypatch.setattr("ghostgames_env.api.game.require_extra", lambda name: None)
    return card


@pytest.fixture
def card(request):
    """What device="cuda" stands for: a real GPU if there is one."""
    import torch

    from ghostgames_env.simulation.gpu import open_gpu

    is_real = torch.cuda.is_available()
    return open_gpu("cuda") if is_real else request.getfixturevalue("simulated_card")
