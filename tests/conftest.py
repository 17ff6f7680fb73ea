import pytest

import verbarm


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VERBARM_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def agent():
    return verbarm.Agent()


@pytest.fixture(scope="session")
def small_set(tmp_path_factory):
    """Forty labelled scenarios, from a seed that no shipped lexicon saw. Do not modify."""
    scenarios = verbarm.generate(40, tmp_path_factory.mktemp("sets") / "small", seed=7, video=False, jobs=1)
    verbarm.label(scenarios, jobs=1)
    return scenarios
