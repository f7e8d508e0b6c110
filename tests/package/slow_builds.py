"""Ways to install that build the last commit anew. scripts/slow-checks runs them."""

import pytest
from installed import APART, FIRST_VALUE, SAMPLE, check_package
from support import ROOT
from tools import blocks, call, consumer


@pytest.fixture
def clone(tmp_path):
    call("git", "clone", "--quiet", ROOT, tmp_path / "clone")
    call("git", "checkout", "--quiet", "-B", "main", cwd=tmp_path / "clone")
    return tmp_path / "clone"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment") / "conda"
    call("micromamba", "create", "-y", "-p", folder, "-f", ROOT / "environment.yml")
    return folder


@pytest.fixture
def conda(environment, tmp_path):
    """The words that run a command there. All builds lie alike, so that ccache can serve them."""
    words = ("micromamba", "run", "-p", environment)
    yield (*words, "env", f"TMPDIR={tmp_path}", f"CCACHE_BASEDIR={tmp_path.parent}")
    call(*words, "pip", "uninstall", "--yes", "warpdice", env=APART)


def check_uses_only_conda(program):
    """This machine has the libraries from apt too, and a user without root has not."""
    loaded = [line.split() for line in call("ldd", program).splitlines() if "=>" in line]
    ours = [words for words in loaded if words[0].startswith(("libfmt", "libzstd", "libgomp"))]
    assert len(ours) == 3
    assert all("/conda/" in words[2] for words in ours)
    assert not any(words[0].startswith("libcsv") for words in loaded)


# Only this test builds CUDA, and for one architecture, since each takes as long as all else.
def test_pip_from_a_folder(clone, conda, environment):
    options = ("-Cbuild-dir=build", "-Ccmake.define.WARPDICE_CUDA_PTX=OFF")
    call(*conda, "pip", "install", ".", *options, cwd=clone, env=APART)
    check_package(environment)
    check_uses_only_conda(next(environment.glob("lib/*/site-packages/warpdice/_core*.so")))


def test_pip_from_a_git_url(clone, conda, environment):
    options = ("-Cbuild-dir=build", "-Ccmake.define.WARPDICE_CUDA=OFF")
    call(*conda, "pip", "install", f"git+file://{clone}", *options, env=APART)
    check_package(environment)


def test_cmake_in_conda(clone, conda, environment, tmp_path):
    call(*conda, "cmake", "--preset", "release", "-DWARPDICE_CUDA=OFF", cwd=clone)
    call(*conda, "cmake", "--build", "--preset", "release", cwd=clone)
    call(*conda, "cmake", "--install", clone / "build-release", "--prefix", tmp_path / "prefix")
    assert float(call(tmp_path / "prefix/bin/warpdice", *SAMPLE)) == FIRST_VALUE
    check_uses_only_conda(tmp_path / "prefix/bin/warpdice")
    found = f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}"
    assert "and cpu agree" in consumer(
        tmp_path, blocks("cmake")["installing_1"], found, within=conda
    )


def test_fetch_content_as_the_manual_has_it(clone, tmp_path):
    options = (f"-DWARPDICE_URL=file://{clone}", "-DWARPDICE_CUDA=OFF")
    assert "and cpu agree" in consumer(tmp_path, blocks("cmake")["installing_2"], *options)
