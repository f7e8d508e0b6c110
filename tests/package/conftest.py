import pytest
from tools import BUILD, call, pkg_config


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation, moved from where it was made."""
    folder = tmp_path_factory.mktemp("installed")
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="session")
def flags(prefix):
    """What pkg-config says to compile and link with."""
    return pkg_config(prefix, "--cflags", "--libs", "warpdice")
