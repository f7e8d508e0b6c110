"""Pictures without a display, against a plain caster of rays."""

import io
import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from support import BIN, ROOT, output, refusal, run

Image = pytest.importorskip("PIL.Image")
pytestmark = pytest.mark.skipif(
    not (BIN / "warpdice-offscreen.so").exists(), reason="built without the viewer"
)

GLIDER = ROOT / "examples" / "life" / "glider-5766.rle3"
SOUP = "--rule 445 --size 24 --soup 0.2 --seed 1"
LENS = 0.25


def pixels_of(data):
    return np.asarray(Image.open(io.BytesIO(data))).astype(int)


def picture(line, *more, **options):
    return pixels_of(output(f"view --resolution 160x120 --png - {line}", *more, **options))


def saved(tmp_path, grid):
    np.save(tmp_path / "grid.npy", grid.astype(np.uint8))
    return tmp_path / "grid.npy"


def is_cell(pixels):
    """The backdrop is a dark blue-grey, and no cell is, even in the shade."""
    red, green, blue = np.moveaxis(pixels, -1, 0)
    return ~((green >= red) & (green - red <= 12) & (blue >= green) & (blue - green <= 32))


def first_hits(cells, size, camera, shape=(120, 160)):
    """For each pixel, the number of the nearest cell on its ray, or -1."""
    yaw, pitch = np.radians(camera[:2])
    back = np.array([np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), np.sin(pitch)])
    right = np.array([-np.sin(yaw), np.cos(yaw), 0])
    rows, columns = np.indices(shape) + 0.5
    scale = 2 * LENS / min(shape) / camera[2]
    across, up = scale * (columns - shape[1] / 2), scale * (shape[0] / 2 - rows)
    rays = across[..., None] * right + up[..., None] * np.cross(back, right) - back
    origin = np.divide(size, 2) + back * np.linalg.norm(size) / 2 * np.hypot(1, 1 / LENS)
    nearest, hits = np.full(shape, np.inf), np.full(shape, -1)
    for number, cell in enumerate(cells):
        low, high = (cell - origin) / rays, (cell + 1 - origin) / rays
        entry = np.minimum(low, high).max(-1)
        is_nearer = (entry < np.maximum(low, high).min(-1)) & (entry < nearest)
        nearest[is_nearer], hits[is_nearer] = entry[is_nearer], number
    return hits


@pytest.mark.parametrize(
    ("size", "camera"),
    [
        ((9, 7, 5), (35, 25, 1)),
        ((40, 33, 17), (200, -40, 1.5)),
        ((20, 20, 20), (0, 0, 1)),
        ((21, 20, 20), (90, 90, 2)),
        ((150, 70, 66), (115, 10, 3)),
    ],
)
def test_rays_find_the_nearest_cell_and_its_state(tmp_path, size, camera):
    random = np.random.default_rng(size)
    cells = np.unique(random.integers(size, size=(min(np.prod(size) // 9, 400), 3)), axis=0)
    states = random.choice([1, 4], len(cells))
    grid = np.zeros(size[::-1])
    grid[tuple(cells.T[::-1])] = states
    line = f"--rule 445 --samples 1 --camera {','.join(map(str, camera))}"
    pixels = picture(line, saved(tmp_path, grid))
    hits = first_hits(cells, size, camera)
    expected = np.where(hits < 0, 0, states[hits])
    # The living are gold, and the oldest blue.
    seen = np.where(is_cell(pixels), np.where(pixels[..., 0] > pixels[..., 2], 1, 4), 0)
    assert np.count_nonzero(expected) > 300
    assert np.count_nonzero(seen != expected) <= 10


def test_opengl_33_draws_the_same(tmp_path):
    old = {**os.environ, "MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330"}
    line = f"view {SOUP} --steps 5 --resolution 160x120 --json --png"
    renderers = [
        json.loads(output(line, tmp_path / name, env=env))["renderer"]
        for name, env in (("new.png", None), ("old.png", old))
    ]
    if "NVIDIA" in renderers[1]:
        pytest.skip("only Mesa can be held to OpenGL 3.3")
    assert [name.split(", ")[-1] for name in renderers] == ["compute shader", "fragment shader"]
    new, old = (pixels_of((tmp_path / name).read_bytes()) for name in ("new.png", "old.png"))
    assert is_cell(new).mean() > 0.1
    assert (abs(new - old) > 2).mean() < 0.001


def test_faces_differ_and_corners_are_darker(tmp_path):
    cube = picture("--colour state --samples 1", saved(tmp_path, np.ones((1, 1, 1)))).sum(-1)
    top, left, right = cube[25, 80], cube[65, 60], cube[65, 105]
    assert min(abs(top - left), abs(left - right)) > 20

    # A floor with a pillar, from above. The side towards the light is in no shadow.
    grid = np.zeros((2, 5, 5))
    grid[0], grid[1, 2, 2] = 1, 1
    floor = picture("--colour state --camera 0,90 --samples 1", saved(tmp_path, grid)).sum(-1)
    assert floor[60, 70] < floor[60, 50] - 10


def test_a_cut_shows_the_inside(tmp_path):
    grid = np.ones((12, 12, 12))
    grid[2:10, 2:10, 2:10] = 4
    file = saved(tmp_path, grid)
    whole, cut = (picture(f"--rule 445 {more}", file) for more in ("", "--cut z=0.5"))
    grid[6:] = 0
    assert (is_cell(cut) == is_cell(picture("--rule 445", saved(tmp_path, grid)))).mean() > 0.998
    blue = [np.count_nonzero(each[..., 2] > each[..., 0] + 80) for each in (whole, cut)]
    assert blue[0] == 0
    assert blue[1] > 400
    assert not is_cell(picture("--rule 445 --cut x=0", file)).any()


def test_position_colours_run_from_top_to_bottom(tmp_path):
    file = saved(tmp_path, np.ones((30, 6, 6)))
    warmth = {
        by: np.dot(picture(f"--colour {by} --camera 35,0", file)[[12, 107], 78], [1, 0, -1])
        for by in ("position", "state")
    }
    assert warmth["position"][0] > 50 > -50 > warmth["position"][1]
    assert (warmth["state"] > 50).all()


def test_the_camera_finds_small_and_far_patterns(tmp_path):
    near = picture("--boundary unbounded", GLIDER)
    assert 0.005 < is_cell(near).mean() < 0.5
    assert (picture("--size 1e6 --steps 4096", GLIDER) != near).mean() < 0.02
    (tmp_path / "far.csv").write_text("x,y,z\n-16000000,0,0\n16000000,0,0\n0,0,0\n")
    line = "--boundary unbounded --camera 90,0,64"
    assert is_cell(picture(line, tmp_path / "far.csv")).any()
    assert not is_cell(picture("--soup 0 --seed 1")).any()


def test_a_recording_looks_like_its_run(tmp_path):
    run(f"life {SOUP} --steps 6 --record-every 2 --record", tmp_path / "run")
    assert (picture("", tmp_path / "run") == picture(f"{SOUP} --steps 6")).all()
    assert (picture("--steps 1", tmp_path / "run") == picture(f"{SOUP} --steps 7")).all()
    run("view --resolution 160x120 --still --frame 2", tmp_path / "run", "--frames", tmp_path / "a")
    files = sorted((tmp_path / "a").iterdir())
    assert [file.name for file in files] == [f"frame-00000{k}.png" for k in range(3)]
    assert (pixels_of(files[1].read_bytes()) == picture(f"{SOUP} --steps 4")).all()


def test_frames_orbit_and_lifes_files_are_written(tmp_path):
    (tmp_path / "block.txt").write_text(
        "".join(f"{k % 2} {k // 2 % 2} {k // 4}\n" for k in range(8))
    )
    line = "view block.txt --rule 5766 --size 4 --boundary torus --steps 2 --resolution 80x60"
    line += " --frames f -o last.csv --json"
    summary = json.loads(output(line, cwd=tmp_path))
    assert (summary["frames"], summary["generation"], summary["life"]["population"]) == (3, 2, 8)
    assert len({file.read_bytes() for file in (tmp_path / "f").iterdir()}) == 3
    assert len((tmp_path / "last.csv").read_text().splitlines()) == 9


def test_a_file_without_its_rule_is_drawn_but_not_stepped(tmp_path):
    file = saved(tmp_path, np.ones((2, 2, 2)))
    assert is_cell(picture("", file)).any()
    for line in ("--steps 1 --png -", "--steps 2 --benchmark", "--steps 1 --frames f"):
        assert "give --rule and --boundary" in refusal(f"view {line}", file, cwd=tmp_path)


def test_a_film_is_never_mixed_with_the_end_of_a_longer_one(tmp_path):
    line = f"view {SOUP} --resolution 16x16 --frames {tmp_path} --steps"
    run(line, 3)
    run(line, 3)
    assert "longer film" in refusal(line, 1)
    assert len(list(tmp_path.iterdir())) == 4
    run(line, 1, "--force")
    assert len(list(tmp_path.iterdir())) == 2


def test_each_named_rule_has_a_start_worth_seeing():
    names = [line[:26].strip() for line in output("life --rules").decode().splitlines()]
    assert {"4555", "5766", "445"} < set(names)
    for name in names:
        for steps in ("", "--steps 30"):
            found = json.loads(output(f"life --json {steps} --rule", name))
            assert 20 < found["population"] + found["decaying"] < np.prod(found["size"]) / 2, name
    for line in ("", "--rule 445"):
        assert 0.02 < is_cell(picture(line)).mean() < 0.4


def test_large_cells_have_outlines(tmp_path):
    slab = picture("--colour state --camera 0,90", saved(tmp_path, np.ones((1, 6, 6)))).sum(-1)
    across = slab[53, 45:115]
    is_line = across < 0.85 * np.median(across)
    assert np.count_nonzero(is_line[1:] & ~is_line[:-1]) == 5


def test_a_film_goes_through_ffmpeg(tmp_path):
    line = f"view {SOUP} --resolution 20x10 --steps 2 --film"
    film, tools = tmp_path / "-a b.mp4", tmp_path / "tools"
    tools.mkdir()
    env = {**os.environ, "PATH": str(tools)}
    assert "needs ffmpeg" in refusal(line, film, status=1, env=env)
    assert ".mp4, .webm" in refusal(line, tmp_path / "a.rle3")
    # These stand in for an encoder that fails, and for one that copies its input.
    (tools / "ffmpeg").write_text("#!/bin/sh\necho half\nexit 1\n")
    (tools / "ffmpeg").chmod(0o755)
    assert "ffmpeg" in refusal(line, film, status=1, env=env)
    assert not film.exists()
    (tools / "ffmpeg").write_text("#!/bin/sh\nexec /bin/cat\n")
    run(line, film, "--still", env=env)
    frames = np.fromfile(film, np.uint8).reshape(3, 10, 20, 3)
    last = output(f"view {SOUP} --resolution 20x10 --steps 2 --png -")
    assert (frames[2, ::-1] == pixels_of(last)).all()


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize("extension", ["mp4", "webm", "gif"])
def test_a_real_film_shows_the_frames(tmp_path, extension):
    film = tmp_path / f"film.{extension}"
    run(f"view {SOUP} --resolution 159x120 --steps 2 --still --film", film)
    subprocess.run(["ffmpeg", "-v", "error", "-i", film, tmp_path / "%d.png"], check=True)
    assert len(list(tmp_path.glob("*.png"))) == 3
    last = np.asarray(Image.open(tmp_path / "3.png").convert("RGB"))[:, :159]
    assert abs(last - picture(f"{SOUP} --steps 2")[:, :159]).mean() < 10


def test_the_benchmark_plays_every_frame():
    summary = json.loads(output(f"view {SOUP} --steps 9 --benchmark --resolution 32x32 --json"))
    assert summary["frames"] == 10
    assert 0 < summary["usual_seek_seconds"] <= summary["slowest_seek_seconds"]


def test_a_damaged_recording_says_what_to_do(tmp_path):
    file = tmp_path / "run"
    run(f"life {SOUP} --steps 2 --record", file)
    whole = file.read_bytes()
    file.write_bytes(whole + b"x" * 100)
    assert "--frame 2" in refusal("view --png -", file)
    assert b"damaged after generation 2" in run("view --png - --frame 2", file).stderr
    file.write_bytes(whole[:-20] + bytes(20))
    assert "generation 2 is damaged; try another frame" in refusal("view --png -", file)
    file.write_bytes(whole[:-20])
    assert b"cut off after generation 1" in run("view --png -", file).stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--png a.rle3", "--png takes a .png file"),
        ("--png a.png --frames f", "only one of"),
        ("--frames f", "--frames needs --steps"),
        ("--benchmark", "--benchmark needs --steps"),
        ("--png a.png --resolution 800", "like 1920x1080"),
        ("--png a.png --resolution 0x5", "from 1 to 16384"),
        ("--png a.png --camera 0,91", "pitch of --camera"),
        ("--png a.png --camera nan,0", "yaw of --camera"),
        ("--png a.png --cut w=1", "--cut must be like"),
        ("--png a.png --colour red", "state or position"),
        ("--png a.png --size 1e6", "needs"),
    ],
)
def test_bad_options_leave_no_file(tmp_path, line, words):
    assert words in refusal(f"view --soup 0.1 --seed 1 {line}", cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_no_driver_says_what_to_install(tmp_path):
    env = {**os.environ, "__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    assert "install" in refusal(f"view {SOUP} --png -", status=1, env=env)


def test_the_command_runs_without_the_viewers_libraries(tmp_path):
    needed = subprocess.check_output(["ldd", BIN / "warpdice"], text=True)
    assert not any(name in needed for name in ("epoxy", "GL", "glfw", "png", "X11"))
    # An empty file is a library that cannot be loaded.
    (tmp_path / "libepoxy.so.0").touch()
    env = {**os.environ, "LD_LIBRARY_PATH": f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
    assert "install libepoxy" in refusal(f"view {SOUP} --png -", status=1, env=env)
    alone = shutil.copy(BIN / "warpdice", tmp_path)
    done = subprocess.run([alone, "view", *SOUP.split()], capture_output=True, text=True)
    assert done.returncode == 1
    assert "build warpdice from source" in done.stderr
