"""Builds and runs what a user would write, and finds the code in the manual."""

import os
import re
import shlex
import shutil
import subprocess

from support import BIN, ROOT

BUILD = BIN.parent
CXX = os.environ.get("CXX", "g++")
NVCC = os.environ.get("WARPDICE_NVCC", "")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def call(*words, **options):
    done = subprocess.run(
        list(map(str, words)), capture_output=True, text=True, stdin=subprocess.DEVNULL, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def blocks(language):
    """The manual's code, by names such as "random_2" for the second of that language on a page."""
    return {
        f"{page.stem.lower().replace('-', '_')}_{number}": code
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M), 1
        )
    }


def pkg_config(prefix, *words):
    (found,) = prefix.rglob("warpdice.pc")
    environment = os.environ | {"PKG_CONFIG_PATH": str(found.parent)}
    return shlex.split(call("pkg-config", *words, env=environment))


def run_fortran(prefix, source, folder):
    module = pkg_config(prefix, "--variable=fortran_module", "warpdice_c")
    libraries = pkg_config(prefix, "--libs", "warpdice_c")
    strict = ("-std=f2018", "-Wall", "-Werror", "-fcheck=all")
    call("gfortran", *strict, *module, source, *libraries, cwd=folder)
    return call(folder / "a.out")


def consumer(folder, lines, *options, within=()):
    """Builds examples/fill.cpp as a project of its own, and returns what it prints."""
    shutil.copy(ROOT / "examples/fill.cpp", folder)
    head = "cmake_minimum_required(VERSION 3.25)\nproject(app CXX)\nadd_executable(app fill.cpp)\n"
    (folder / "CMakeLists.txt").write_text(head + lines)
    call(*within, "cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", *options)
    call(*within, "cmake", "--build", folder / "build")
    return call(folder / "build/app")
