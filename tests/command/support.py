"""Runs the built programs as a user would."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("WARPDICE_BIN", ROOT / "build" / "bin"))


def command(line, *more):
    return [BIN / "warpdice", *line.split(), *map(str, more)]


def run(line, *more, status=0, **options):
    done = subprocess.run(command(line, *more), capture_output=True, timeout=120, **options)
    assert done.returncode == status, done.stderr.decode()
    return done


def output(line, *more, **options):
    return run(line, *more, **options).stdout


def refusal(line, *more, status=2, **options):
    """The one-line message of a run that fails and prints no data."""
    done = run(line, *more, status=status, **options)
    assert done.stdout == b""
    message = done.stderr.decode()
    assert message.startswith("warpdice: ")
    assert message.count("\n") == 1
    return message


def device_named(backend, **options):
    """What `devices` says of a back end's first device, or of its absence."""
    devices = json.loads(output("devices --json", **options))["devices"]
    return next(device for device in devices if device["name"].startswith(backend))
