from functools import cache

import pytest

from tests.media.films import KINDS, film


@pytest.fixture(scope="session")
def video_of_kind(tmp_path_factory):
    folder = tmp_path_factory.mktemp("films")
    return cache(lambda name: film(folder / name, **KINDS[name]))


@pytest.fixture(scope="session")
def long_video(tmp_path_factory):
    return film(tmp_path_factory.mktemp("films") / "long.mp4", seconds=20, options={"movflags": "+faststart"})
