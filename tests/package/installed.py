"""Checks of an installed Python package, which the slow tests share."""

import os

from tools import call

# Python must not find the checkout's modules.
APART = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
SAMPLE = ("sample", "gamma", "--shape", "2", "-n", "1", "--seed", "1")
# A seed keeps its values.
FIRST_VALUE = 0.3327510076393231


def run_python(environment, code):
    return call(environment / "bin/python", "-c", code, env=APART, cwd=environment)


def check_package(environment):
    assert float(call(environment / "bin/warpdice", *SAMPLE, env=APART)) == FIRST_VALUE
    code = """import warpdice
print(warpdice.Generator(1).gamma(2.0), warpdice.__version__, warpdice.get_include(), sep="\\n")"""
    value, version, include = run_python(environment, code).splitlines()
    assert float(value) == FIRST_VALUE
    package = (environment / include).parent
    assert package.is_relative_to(environment)
    assert (package.parent / f"warpdice-{version}.dist-info").exists()
    for file in ("py.typed", "_core.pyi", "include/warpdice/kernel/distributions/gamma.inc"):
        assert (package / file).exists()
