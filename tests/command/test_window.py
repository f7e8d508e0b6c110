"""The real window, on a display of its own, with real keys and clicks."""

import json
import os
import re
import shutil
import subprocess
import time

import numpy as np
import pytest
from support import BIN, ROOT, command, output, refusal, run

Image = pytest.importorskip("PIL.Image")
pytestmark = pytest.mark.skipif(
    not (
        (BIN / "warpdice-window.so").exists() and shutil.which("Xvfb") and shutil.which("xdotool")
    ),
    reason="needs the viewer's window, Xvfb and xdotool",
)

SOUP = "--rule Pyroclastic --size 16 --soup 0.3 --seed 1"
WIDTH, HEIGHT = 560, 660
# Places in the panel.
RULE, NAMED_RULES, TIMELINE_START = (150, 22), (150, 47), (114, 259)
FILE, WIDTH_OF_GRID, BOUNDARY = (150, 72), (135, 329), (190, 354)


def eventually(probe):
    deadline = time.monotonic() + 60
    while not (found := probe()):
        assert time.monotonic() < deadline
        time.sleep(0.03)
    return found


class Display:
    def __init__(self, folder, *options):
        self.folder = folder
        line = f"Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 {WIDTH}x{HEIGHT}x24 -fbdir"
        self.server = subprocess.Popen([*line.split(), folder, *options], stdout=subprocess.PIPE)
        self.env = {**os.environ, "DISPLAY": f":{int(self.server.stdout.readline())}"}
        self.viewer = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.viewer:
            self.viewer.kill()
            self.viewer.communicate()
        self.server.terminate()
        self.server.communicate()

    def xdotool(self, *words):
        words = ["xdotool", *map(str, words)]
        return subprocess.run(words, env=self.env, capture_output=True, text=True).stdout.strip()

    def open(self, line):
        words = command(f"view --resolution {WIDTH}x{HEIGHT} --json {line}")
        self.viewer = subprocess.Popen(words, env=self.env, cwd=self.folder, stdout=subprocess.PIPE)
        self.window = eventually(lambda: self.xdotool("search", "--name", "generation"))
        self.xdotool("windowmove", self.window, 0, 0, "mousemove", 430, 600)

    def title_with(self, pattern):
        return eventually(lambda: re.search(pattern, self.xdotool("getwindowname", self.window)))

    def click(self, place):
        # ImGui looks at the mouse once a frame.
        self.xdotool("mousemove", *place, "sleep", 0.5, "mousedown", 1, "sleep", 0.5)
        self.xdotool("mouseup", 1, "sleep", 0.5)

    def screen(self):
        data = (self.folder / "Xvfb_screen0").read_bytes()[-4 * WIDTH * HEIGHT :]
        return np.frombuffer(data, np.uint8).reshape(HEIGHT, WIDTH, 4)[..., 2::-1].astype(int)

    def gold_pixels(self):
        scene = self.screen()[:600, 310:]
        return np.count_nonzero(scene[..., 0] > scene[..., 2] + 60)

    def quit(self, key):
        self.xdotool("key", key)
        summary = json.loads(self.viewer.communicate(timeout=60)[0])
        assert self.viewer.returncode == 0
        self.viewer = None
        return summary


@pytest.fixture
def display(tmp_path):
    with Display(tmp_path) as opened:
        yield opened


def test_pause_step_back_save_and_quit(display, tmp_path):
    display.open(SOUP)
    display.title_with(r"generation \d\d+$")
    display.xdotool("key", "space")
    paused = int(display.title_with(r"generation (\d+), paused")[1])
    display.xdotool("key", "Left", "Left", "Left")
    display.title_with(f"generation {paused - 3}, paused")
    display.xdotool("key", "Right")
    display.title_with(f"generation {paused - 2}, paused")
    eventually(lambda: display.gold_pixels() > 500)
    display.xdotool("key", "s", "s", "p")
    eventually((tmp_path / f"warpdice-{paused - 2}.png").exists)
    assert display.quit("q")["generation"] == paused - 2

    expected = output(f"life {SOUP} --steps {paused - 2} --format rle3")
    assert [file.read_bytes() for file in tmp_path.glob("*.rle3")] == [expected, expected]
    assert Image.open(tmp_path / f"warpdice-{paused - 2}.png").height == HEIGHT


def test_a_recording_plays_to_its_end_and_back(display, tmp_path):
    run(f"life {SOUP} --steps 40 --record-every 2 --record", tmp_path / "run")
    display.open("run --speed 60")
    display.title_with("generation 40, paused")
    display.xdotool("key", "b")
    display.title_with("generation 0, paused")
    display.xdotool("key", "End")
    display.title_with("generation 40, paused")
    display.click(TIMELINE_START)
    display.title_with("generation 0, paused")
    assert display.quit("Escape")["generation"] == 0


def test_rules_and_soups_change(display):
    display.open(f"{SOUP} --paused")
    display.xdotool("key", "Right")
    display.title_with("generation 1, paused")
    # The first is refused, and its letters are keys elsewhere.
    for rule in ("q%s%n", "Coral"):
        display.click(RULE)
        display.xdotool("type", rule)
        display.xdotool("key", "Return")
    display.title_with("5-8/6-7,9,12/4/M, generation 1, paused")
    # A rule from the list plays its own start, up to its best generation.
    display.click(NAMED_RULES)
    display.click((100, 128))
    display.title_with("4/4/5/M, generation 30, paused")
    display.xdotool("key", "ctrl+z")
    display.title_with("5-8/6-7,9,12/4/M, generation 1, paused")
    display.xdotool("key", "r")
    display.title_with("generation 0, paused")
    second = json.loads(output(f"life {SOUP.replace('seed 1', 'seed 2')} --steps 0 --json"))
    assert display.quit("q")["population"] == second["population"]


def test_cells_are_drawn_erased_and_taken_back(display, tmp_path):
    def cells():
        for file in tmp_path.glob("*.rle3"):
            file.unlink()
        display.xdotool("key", "s")
        file = eventually(lambda: next(tmp_path.glob("*.rle3"), None))
        return output("life --steps 0 --format csv", file).decode().split()[1:]

    def stroke(button, *places):
        display.xdotool("mousemove", *places[0], "sleep", 0.3, "mousedown", button, "sleep", 0.3)
        display.xdotool("mousemove", *places[-1], "sleep", 0.3, "mouseup", button, "sleep", 0.3)

    # From straight above, y runs to the right, and a cell is about 17 pixels wide.
    display.open("--size 9 --soup 0 --seed 1 --paused --still --camera 0,90")
    display.xdotool("key", "e", "Page_Down")
    stroke(1, (412, 330), (446, 330))
    assert cells() == ["4,3,3", "4,4,3", "4,5,3"]
    stroke(3, (429, 330))
    assert cells() == ["4,3,3", "4,5,3"]
    display.xdotool("key", "u", "sleep", 0.3)
    assert cells() == ["4,3,3", "4,4,3", "4,5,3"]


def test_a_file_opens_and_its_space_changes(display, tmp_path):
    display.open(f"{SOUP} --paused")
    for path in (tmp_path / "none.rle", ROOT / "examples" / "life" / "glider-4555.rle3"):
        display.click(FILE)
        display.xdotool("type", "--delay", 5, path)
        display.xdotool("key", "Return")
    display.title_with("3D4,5/5, generation 0, paused")
    display.click(WIDTH_OF_GRID)
    display.xdotool("type", "77")
    display.xdotool("key", "Return")
    display.click(BOUNDARY)
    display.click((190, 401))
    display.xdotool("key", "s")
    file = eventually(lambda: next(tmp_path.glob("*.rle3"), None))
    saved = json.loads(output("life --steps 0 --json", file))
    assert (saved["population"], saved["size"][0], saved["boundary"]) == (10, 77, "dead")


def test_the_camera_orbits_turns_zooms_and_cuts(display):
    display.open("--size 4 --soup 1 --seed 1 --colour state --paused --camera 35,25,0.7")
    first = eventually(display.gold_pixels)
    eventually(lambda: abs(display.gold_pixels() - first) > first / 100)
    display.xdotool("key", "z")
    eventually(lambda: display.gold_pixels() < 0.8 * first)
    display.xdotool("key", "z", "click", "--repeat", 3, 4)
    eventually(lambda: display.gold_pixels() > 1.8 * first)
    # Seen from straight above, the cube is one flat face, and the drag has stopped the orbit.
    display.xdotool("mousemove", 430, 20, "sleep", 0.5, "mousedown", 1, "sleep", 0.5)
    display.xdotool("mousemove", 430, 600, "sleep", 0.5, "mouseup", 1)

    def is_still_and_flat():
        before = display.screen()[:600, 310:]
        time.sleep(0.5)
        middle = before[290:370, 80:160].sum(-1)
        return (before == display.screen()[:600, 310:]).all() and np.ptp(
            np.percentile(middle, [25, 75])
        ) < 20

    eventually(is_still_and_flat)
    display.quit("q")


def test_no_display_says_what_to_do():
    env = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    assert "--png" in refusal(f"view {SOUP}", status=1, env=env)


def test_no_opengl_says_what_to_do(tmp_path):
    with Display(tmp_path, "-extension", "GLX") as plain:
        assert "no OpenGL 3.3" in refusal(f"view {SOUP}", status=1, env=plain.env)
