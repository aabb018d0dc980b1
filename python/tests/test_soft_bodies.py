"""Worlds, simulations, films and whole runs."""

import pickle
import re
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import framework, run_python, write_cube

import trilume as tl
from trilume import softbody as sb

SOFT = sb.Material(density=1000, young=1e5, poisson=0.25)
TOP = sb.Pin([-2, -2, 0.5], [2, 2, 2])
FALL = """duration = 0.2
fps = 10
[[bodies]]
mesh = "cube.obj"
spacing = 0.5
density = 1000
young = 1e5
poisson = 0.25
"""


def world_of(mesh, *, gravity=(0, 0, 0), **options):
    return sb.World([sb.Body(mesh, 0.5, SOFT, **options)], gravity=gravity, duration=0.2, fps=10)


def write_scene(text=FALL):
    write_cube("cube.obj")
    Path("scene.toml").write_text(text)


def plain(value):
    """In a form that compares by value."""
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tl.Mesh):
        return value.positions.numpy().tolist()
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def test_a_body_falls_as_galileo_says(cube):
    simulation = sb.Simulation(world_of(cube, gravity=[0, 0, -10], velocity=[1, 0, 0], name="die"))
    start = simulation.surface()
    assert [(frame, simulation.time) for frame in simulation.frames()] == [
        (0, 0),
        (1, 0.1),
        (2, 0.2),
    ]
    points = simulation.points("die")
    assert len(points) == simulation.point_counts[0] == 64
    assert points.position.device == simulation.device == cube.device
    assert_allclose(points.position - points.rest - [0.2, 0, -0.2], 0, atol=1e-4)
    assert_allclose(points.velocity - [1, 0, -2], 0, atol=1e-4)
    assert_allclose(simulation.surface().positions - [0.2, 0, -0.2], cube.positions, atol=1e-4)
    assert_allclose(start.positions, cube.positions, atol=1e-6)
    sums = simulation.measure()
    assert_allclose([sums.volume, sums.mass, sums.kinetic_energy], [8, 8000, 20000], rtol=1e-4)
    assert_allclose(sums.momentum, [8000, 0, -16000], atol=1)
    assert (sums.pieces, sums.broken_bonds, sums.molten_points) == (1, 0, 0)


def test_points_take_values_and_give_hookes_stress(cube):
    simulation = sb.Simulation(world_of(cube))
    rest = simulation.points().rest.numpy()
    gradient = np.array([[1e-3, 0, 0], [0, 0, 4e-3], [0, 0, 0]])
    simulation.set_points(displacement=rest @ gradient.T, velocity=[1, 2, 3], temperature=40)
    points = simulation.points()
    assert_allclose(points.strain - [1e-3, 0, 0, 0, 2e-3, 0], 0, atol=2e-5)
    # Both of Lamé's constants are 40 kPa.
    assert_allclose(points.stress - [120, 40, 40, 0, 160, 0], 0, atol=2)
    assert_allclose(points.von_mises, np.sqrt(80**2 + 3 * 160**2), atol=2)
    assert_array_equal(points.velocity, np.tile([1, 2, 3], (64, 1)))
    assert_array_equal(points.temperature, 40)
    assert_array_equal(points.plastic_strain, 0)
    assert_allclose(points.volume, 0.125)


def test_points_cross_to_pytorch_and_back(cube):
    torch = framework("torch")
    simulation = sb.Simulation(world_of(cube))
    rest = torch.from_dlpack(simulation.points().rest)
    simulation.set_points(velocity=2 * rest)
    assert torch.equal(torch.from_dlpack(simulation.points().velocity), 2 * rest)


def test_a_pin_carries_the_weight_and_can_be_moved(cube):
    simulation = sb.Simulation(world_of(cube, pins=[TOP], drag=15))
    simulation.set_gravity([0, 0, -1])
    simulation.move_pin(0, 0, sb.Keyframe(1, translate=[0.1, 0, 0]))
    simulation.advance_to(8)
    assert_allclose(simulation.reaction().force, [0, 0, 8000], atol=40)
    assert simulation.measure().center_of_mass[0] == pytest.approx(0.1, abs=1e-3)


@pytest.mark.parametrize("is_read_first", [False, True])
def test_the_world_has_the_present_gravity(cube, is_read_first):
    simulation = sb.Simulation(world_of(cube))
    if is_read_first:
        assert_array_equal(simulation.world.gravity, [0, 0, 0])
    simulation.set_gravity([0, 0, -1])
    assert_array_equal(simulation.world.gravity, [0, 0, -1])


def test_a_cut_makes_two_pieces(cube):
    simulation = sb.Simulation(world_of(cube))
    simulation.cut(0, sb.Cut([0, 0, 0], [1, 0, 0]))
    points = simulation.points()
    is_left = points.rest.numpy()[:, 0] < 0
    assert_array_equal(points.piece.numpy() == points.piece[0], is_left == is_left[0])


def test_a_far_body_has_float64_places(cube):
    far = cube.transformed(tl.translation([5e7, 0, 0]))
    position = sb.Simulation(world_of(far)).points().position
    assert position.dtype == np.float64
    assert_allclose(np.unique(position.numpy()[:, 0]) - 5e7, [-0.75, -0.25, 0.25, 0.75], atol=1e-5)


def test_a_scene_file_is_the_same_world_as_one_made_in_code(cube):
    write_scene("""
        duration = 2
        fps = 24
        gravity = [1, 2, 3]
        integrator = "rk4"
        time_step = 1e-3
        ground = { height = -2, friction = 0.5, temperature = 90 }
        heaters = [{ temperature = 9, min = [0, 0, 0], max = [1, 2, 3], rate = 4, stop = 5 }]
        obstacles = [{ mesh = "cube.obj", translate = [5, 0, 0], friction = 1, color = "#ff0000" }]
        [[bodies]]
        name = "die"
        mesh = "cube.obj"
        spacing = 0.5
        material = "rubber"
        law = "stvk"
        surface = "rebuilt"
        refine = true
        forces = [{ force = [7, 8, 9], start = 1 }]
        cuts = [{ center = [0, 1, 0], normal = [1, 0, 0], time = 1 }]
        pins = [{ min = [-2, -2, 0.5], max = [2, 2, 2], axes = "xz", path = [{ time = 1 }] }]
    """)
    body = sb.Body(
        cube,
        0.5,
        sb.preset("rubber", law="stvk"),
        name="die",
        surface="rebuilt",
        refine=True,
        forces=[sb.Force([7, 8, 9], start=1)],
        cuts=[sb.Cut([0, 1, 0], [1, 0, 0], time=1)],
        pins=[replace(TOP, axes="xz", path=[sb.Keyframe(1)])],
    )
    beside = cube.transformed(tl.translation([5, 0, 0]))
    made = sb.World(
        [body],
        duration=2,
        fps=24,
        gravity=[1, 2, 3],
        integrator="rk4",
        time_step=1e-3,
        ground=sb.Ground(-2, friction=0.5, temperature=90),
        heaters=[sb.Heater(9, min=[0, 0, 0], max=[1, 2, 3], rate=4, stop=5)],
        obstacles=[sb.Obstacle(beside, friction=1, color=[1, 0, 0])],
        camera={"size": (1280, 720), "fov": 30, "samples": 8},
    )
    loaded = sb.load_world("scene.toml", device=cube.device)
    assert {path.name for path in loaded.files} == {"scene.toml", "cube.obj"}
    assert plain(replace(loaded, files=())) == plain(made)
    assert plain(sb.Simulation(made).world) == plain(made)
    assert plain(pickle.loads(pickle.dumps(loaded))) == plain(loaded)


def test_a_film_shows_a_body_where_its_camera_projects_it(cube):
    world = world_of(cube, velocity=[20, 0, 0], color="#0000ff")
    simulation = sb.Simulation(replace(world, camera={"size": (64, 48), "samples": 1}))
    film = sb.Film(simulation, eye=[2, -20, 0], look_at=[2, 0, 0])
    for _ in simulation.frames():
        picture = film.render().numpy().astype(int)
        rows, columns = np.nonzero(picture[..., 2] > picture[..., 0] + 50)
        centre = film.camera.world_to_camera @ [20 * simulation.time, 0, 0, 1]
        pixel = film.camera.K @ centre[:3] / centre[2]
        assert picture.shape == (48, 64, 3)
        assert_allclose([columns.mean(), rows.mean()], pixel[:2], atol=0.7)


def test_simulate_writes_what_the_command_does(device):
    write_scene()
    simulation = tl.simulate(
        "scene.toml", "a_%d.obj", points="a.npy", video="a.y4m", size=(16, 12), device=device
    )
    outputs = ["-o", "b.obj", "--points", "b.npy", "--video", "b.y4m", "--size", "16x12"]
    run_python("-m", "trilume", "simulate", "scene.toml", *outputs, "--device", device)
    for ours, its in [("a_2.obj", "b.obj"), ("a.npy", "b.npy"), ("a.y4m", "b.y4m")]:
        assert Path(ours).read_bytes() == Path(its).read_bytes()
    records, points = np.load("a.npy"), simulation.points()
    for field in fields(points):
        assert_array_equal(records[field.name], getattr(points, field.name))
    assert_allclose(records["velocity"][:, 2], -9.81 * 0.2, atol=1e-4)
    with pytest.raises(tl.FileError, match="never overwritten"):
        tl.simulate(simulation.world, "cube.obj")


def test_a_run_that_diverges_keeps_its_last_good_frame(cube):
    world = world_of(cube, gravity=[0, 0, -10], pins=[TOP])
    with pytest.warns(tl.TrilumeWarning) as warned, pytest.raises(sb.Diverged):
        tl.simulate(world, "out.obj", duration=100, fps=1, time_step=1)
    assert any("out.partial.obj" in str(warning.message) for warning in warned)
    assert len(tl.load("out.partial.obj").triangles) == 12
    assert not Path("out.obj").exists()


def test_the_warning_of_a_long_run_comes_before_it(cube):
    stiff = sb.World(sb.Body(cube, 0.5, "steel"), duration=1e6)
    warned = []

    def note_and_interrupt(stage, _fraction):
        warned[:] = [str(warning.message) for warning in caught]
        if stage == "simulating":
            raise KeyboardInterrupt

    with (
        pytest.warns(tl.TrilumeWarning) as caught,
        pytest.raises(KeyboardInterrupt),
        tl.progress(note_and_interrupt),
    ):
        tl.simulate(stiff)
    assert any("implicit" in message for message in warned)


@pytest.mark.parametrize(
    ("changes", "kind", "message"),
    [
        ({"material": "ruber"}, ValueError, "the nearest is 'rubber'"),
        ({"material": replace(SOFT, poisson=0.5)}, ValueError, "poisson"),
        ({"material": tl.Material()}, TypeError, "material must be a softbody.Material"),
        ({"mesh": None}, TypeError, "world.bodies[0].mesh must be a Mesh"),
        ({"spacing": None}, TypeError, "spacing must be a number"),
        ({"pins": TOP}, TypeError, "pins must be a sequence"),
        ({"pins": [TOP, sb.Pin([0, 0], [1, 1, 1])]}, ValueError, "pins[1].min must be three"),
        ({"pins": [replace(TOP, axes="w")]}, ValueError, "axes must be"),
        ({"surface": "smooth"}, ValueError, "one of 'auto'"),
        ({"color": "red"}, ValueError, "#e07a5f"),
    ],
)
def test_a_bad_body_is_named(changes, kind, message):
    body = replace(sb.Body(tl.shapes.box(2), 0.5, SOFT), **changes)
    with pytest.raises(kind, match=re.escape(message)):
        sb.Simulation(sb.World([body]))


def test_bad_calls_are_named(cube):
    simulation = sb.Simulation(world_of(cube, name="die"))
    with pytest.raises(tl.ArgumentError, match="the nearest is 'die'"):
        simulation.points("dye")
    with pytest.raises(tl.ArgumentError, match="body"):
        simulation.set_points(1, velocity=[0, 0, 0])
    with pytest.raises(tl.ArgumentError, match="velocity"):
        simulation.set_points(velocity=np.zeros((63, 3)))
    with pytest.raises(TypeError, match="there is no 'width'"):
        sb.Film(simulation, width=5)
    with pytest.raises(TypeError, match="scene must be a path"):
        tl.simulate(cube)
    write_scene(FALL + "pins = [{ min = [5, 5, 5], max = [6, 6, 6] }]")
    with pytest.raises(tl.ParseError) as raised:
        tl.simulate("scene.toml")
    assert raised.value.line == 9
