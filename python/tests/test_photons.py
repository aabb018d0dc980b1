"""Optical photons through Python. The physics has its own tests in C++."""

import dataclasses
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import framework

import trilume as tl
from trilume import photon as ph

MANY = 100_000
CATCHER = ph.PlainSurface(detect=1)
UP = {"position": [0, 0, -10], "direction": [0, 0, 1], "photons": MANY, "wavelength": 400}


def assert_share(count, truth, total=MANY):
    assert abs(count / total - truth) <= 4 * np.sqrt(truth * (1 - truth) / total)


def ball(device, material=ph.VACUUM, **fields):
    mesh = tl.shapes.icosphere(1000, subdivisions=5, device=device)
    return ph.Solid(mesh, material, ph.VACUUM, CATCHER, sensor=True, **fields)


def sheet(device, surface, below=ph.VACUUM, above=ph.VACUUM, **fields):
    corners = [[-100, -100, 0], [100, -100, 0], [100, 100, 0], [-100, 100, 0]]
    mesh = tl.Mesh(corners, [[0, 1, 2], [0, 2, 3]], device=device)
    return ph.Solid(mesh, below, above, surface, sheet=True, **fields)


def flash(photons=MANY, **fields):
    return ph.Isotropic([0, 0, 0], photons=photons, wavelength=400, **fields)


def test_a_table_is_read_at_the_photons_wavelength(device):
    water = ph.Material([[300, 1.35], [500, 1.33]], absorption_length=[[300, 250], [500, 750]])
    detector = ph.Detector(ball(device, water))
    result = detector.propagate(flash())
    assert result.hits.time.device == detector.device == device
    assert_share(result.summary.fates.detected, np.exp(-2))
    assert sum(dataclasses.astuple(result.summary.fates)) == result.summary.photons == MANY
    assert_allclose(result.hits.time, 1380 / ph.SPEED_OF_LIGHT, rtol=1e-3)
    slow = detector.propagate(flash(10_000), velocity="phase").hits.time
    assert_allclose(slow, 1340 / ph.SPEED_OF_LIGHT, rtol=1e-3)


@pytest.mark.parametrize(
    ("surface", "flag", "truth"),
    [
        (None, ph.Flag.REFLECT_SPECULAR, 0.04),
        (ph.PlainSurface(diffuse=0.3, absorb=0.1), ph.Flag.REFLECT_DIFFUSE, 0.3),
        # A quarter-wave layer of index 2 reflects ((1.5 - 4) / (1.5 + 4)) ** 2.
        (ph.ThinFilm(refractive_index=2, thickness_nm=50), ph.Flag.REFLECT_SPECULAR, 25 / 121),
        (ph.ThinFilm(refractive_index=2, thickness_mm=5e-5), ph.Flag.REFLECT_SPECULAR, 25 / 121),
        (ph.WavelengthShifter(absorb=0.5, reemit=0.4, spectrum=450), ph.Flag.SURFACE_REEMIT, 0.2),
        (ph.Dichroic([ph.DichroicRow(0, transmit=0.7)]), ph.Flag.SURFACE_TRANSMIT, 0.7),
        (ph.AngularSurface(specular=[[0, 0.6], [90, 1]]), ph.Flag.SURFACE_ABSORB, 0.4),
    ],
)
def test_each_surface_reaches_the_library(device, surface, flag, truth):
    detector = ph.Detector(sheet(device, surface, above=ph.Material(1.5)))
    ends = detector.propagate(ph.Beam(**UP), final_photons=True).final_photons
    assert_share(np.count_nonzero(ends.flags.numpy() & flag), truth)


def test_components_reemit_with_their_spectrum_and_delay(device):
    fluor = ph.Component(
        [[400, 0.01], [410, np.inf]],
        reemit=0.6,
        spectrum=ph.Distribution.uniform(420, 460),
        delay=ph.Distribution.decay(5),
    )
    hits = ph.Detector(ball(device, ph.Material(1, components=[fluor]))).propagate(flash()).hits
    assert_share(len(hits), 0.6)
    assert stats.kstest(hits.wavelength.numpy(), stats.uniform(420, 40).cdf).pvalue > 1e-4
    assert stats.kstest(hits.time - 1000 / ph.SPEED_OF_LIGHT, stats.expon(0, 5).cdf).pvalue > 1e-4


def test_triangles_can_differ(device):
    solid = sheet(device, [CATCHER, None], sensor=True)
    positions = [[50, -50, -1], [-50, 50, -1]]
    result = ph.Detector(solid).propagate(ph.GivenPhotons(positions, [0, 0, 1], 400))
    assert result.hits.photon.tolist() == [0]
    assert result.summary.fates.escaped == 1


def test_channels_have_their_ids_efficiencies_and_responses(device):
    places = [[0, 0, 0], [1000, 0, 0]]
    solid = sheet(
        device,
        ph.PlainSurface(detect=0.5, absorb=0.5),
        placements=[[*place, 0, 0, 90] for place in places],
        sensor=True,
        channel_ids=[70, 7],
        efficiencies=[1, 0.5],
        channel_type=3,
    )
    detector = ph.Detector(solid, responses={3: ph.Response(time_offset=-20, charge=2)})
    assert detector.channel_ids.tolist() == [7, 70]
    assert detector.channel_types.tolist() == [3, 3]
    assert detector.channel_positions.tolist() == places[::-1]
    beams = [ph.Beam(**UP, event=4), ph.Beam(**UP | {"position": [1000, 0, -10]}, event=9)]
    result = detector.propagate(beams, readouts=3)
    channels = result.channels
    assert channels.count.shape == (2, 3, 2)
    assert channels.hit[:, 0].tolist() == [[False, True], [True, False]]
    assert_share(channels.count[0, 0, 1], 0.5)
    assert_share(channels.count[1, 0, 0], 0.25)
    assert_array_equal(channels.charge, 2 * channels.count)
    truth = np.where(channels.hit, 10 / ph.SPEED_OF_LIGHT - 20, ph.UNHIT_TIME)
    assert_allclose(channels.time, truth, rtol=1e-6)
    by_event = result.hits.by_event()
    assert {event: set(rows["channel"]) for event, rows in by_event.items()} == {4: {70}, 9: {7}}
    sparse = detector.propagate(beams, readouts=3, sparse=True).channels
    assert_array_equal(sparse.to_numpy(), channels.to_numpy()[channels.hit])


def test_a_pmt_sees_with_its_front_alone(device):
    tube = ph.pmt(
        [[50, -50], [50, 50]],
        outside=ph.VACUUM,
        glass=ph.Material(1.5),
        photocathode=CATCHER,
        back=ph.PlainSurface(absorb=1),
        device=device,
    )
    beams = [
        ph.Beam([5, 100 * side, 0], [0, -side, 0], photons=MANY, wavelength=400, event=event)
        for event, side in enumerate([1, -1])
    ]
    front, back = ph.Detector(tube).propagate(beams).channels.count.numpy().ravel()
    assert_share(front, 0.96)
    assert back == 0


def test_steps_make_both_kinds_of_light(device):
    glow = ph.Scintillation(1000, spectrum=430, birks=0.5)
    oil = ph.Material(1.33, scintillation=glow)
    steps = ph.ParticleSteps(
        [0, 0, 0], [0, 0, 100], beta=1, energy=200, min_wavelength=300, max_wavelength=600
    )
    detector = ph.Detector(ball(device, oil))
    hits = detector.propagate(steps).hits.to_numpy()
    prompt = hits[hits["flags"] & ph.Flag.CHERENKOV > 0]
    assert abs(len(prompt) - 3321.7) < 4 * 3321.7**0.5
    assert abs(len(hits) - len(prompt) - 1e5) < 4 * 1e5**0.5
    assert_allclose(prompt["direction"][:, 2], 1 / 1.33, rtol=1e-5)
    named = detector.propagate(dataclasses.replace(steps, material=oil))
    assert_array_equal(named.hits.to_numpy(), hits)


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_given_photons_keep_their_events(device, library):
    directions = np.random.default_rng(0).normal(size=(50, 3))
    events = np.arange(50) % 3
    given = (
        directions if library == "numpy" else framework("torch").tensor(directions, device=device)
    )
    source = ph.GivenPhotons([0, 0, 0], given, 400, event=events, time=100.0 * events)
    hits = ph.Detector(ball(device)).propagate(source).hits
    order = np.argsort(events, kind="stable")
    assert_array_equal(hits.event, events[order])
    units = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    assert_allclose(hits.position, 1000 * units[order], atol=0.5)
    assert_allclose(hits.time, 100 * events[order] + 1000 / ph.SPEED_OF_LIGHT, atol=2e-3)


def test_stopped_photons_go_on(device):
    detector = ph.Detector(ball(device, ph.Material(1, scattering_length=200)))
    whole = detector.propagate(flash(2000), final_photons=True).final_photons
    begun = detector.propagate(flash(2000), final_photons=True, max_steps=3)
    assert begun.summary.fates.step_limit > 1000
    ended = detector.propagate(begun.final_photons, final_photons=True).final_photons
    assert_array_equal(ended.position, whole.position)


def test_the_likelihood_is_that_of_its_formula(device):
    times = np.random.default_rng(0).normal(10, 2, (4000, 2))
    times[:3000, 1] = ph.UNHIT_TIME
    simulated = tl.asarray(times, device=device)
    found = ph.likelihood(simulated, [11, ph.UNHIT_TIME], method="kernel", time_window=(-50, 50))
    density = stats.gaussian_kde(times[:, 0], "silverman")(11)[0]
    assert found.density[0] == pytest.approx(density, rel=1e-3)
    assert found.nll == pytest.approx(-np.log((1 - 0.5 / 4000) * density * 0.75), rel=1e-3)
    counts = ph.histogram(simulated, time_window=(5, 15), time_bins=10)
    assert_array_equal(counts, [np.histogram(each, 10, (5, 15))[0] for each in times.T])


def test_the_display_colours_sensors_by_value(device):
    places = [[-150, 0, 0], [150, 0, 0]]
    detector = ph.Detector(sheet(device, CATCHER, placements=places, sensor=True))
    camera = detector.make_camera(width=40, height=20, eye=[0, 0, 600], up=[0, 1, 0])
    beams = [
        ph.Beam([x, 0, -10], [0, 0, 1], photons=photons, wavelength=400)
        for x, photons in ((-150, 1), (150, 9))
    ]
    picture = detector.render_event(detector.propagate(beams).channels, camera).numpy()
    assert picture[10, 10, :3].argmax() == 2
    assert picture[10, 30, :3].argmin() == 2
    assert_array_equal(detector.render_event([1, 9], camera), picture)


def test_the_hybrid_picture_has_the_light_of_a_wall(device):
    mesh = tl.shapes.icosphere(1000, subdivisions=3, device=device)
    wall = ph.Solid(mesh, ph.VACUUM, ph.VACUUM, ph.PlainSurface(diffuse=0.5, absorb=0.5))
    detector = ph.Detector(wall)
    camera = detector.make_camera(width=32, height=32, eye=[0, 0, 0], look_at=[1, 0, 0], fov=90)
    picture = detector.render_hybrid([0, 0, 0], camera, photons=2e5)
    assert np.mean(picture.exitance.numpy()) == pytest.approx(0.5 / mesh.area(), rel=0.03)
    assert picture.color.shape == (32, 32, 3)


def test_doubtful_solids_are_named(device):
    cut = dataclasses.replace(sheet(device, None), sheet=False, name="lid")
    with pytest.warns(tl.TrilumeWarning, match="'lid' is open"):
        ph.Detector(cut)
    oil = ph.Material(1.5, name="oil")
    detector = ph.Detector([sheet(device, None), ball(device, oil)])
    with pytest.warns(tl.TrilumeWarning, match=f"{MANY} photons met inconsistent media.*'oil'"):
        assert detector.propagate(ph.Beam(**UP)).summary.inconsistent == MANY


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (ph.Beam([10, 20, -500], [0, 0, 1], photons=1, wavelength=400), "10,20,-500 lies on a"),
        (ph.GivenPhotons([0, 0, 0], [0, 0, 1], 400, flags=4), "all have ended"),
        (ph.ParticleSteps([0, 0, 0], [1, 0, 0], beta=0.5), "make no light"),
        (ph.ParticleSteps([0, 0, 0], [0, 0, 0], energy=1), "no length"),
        (ph.ParticleSteps([0, 0, 0], [1, 0, 0], beta=1), "200 to 800 nm, but .* 300 to 600"),
    ],
)
def test_a_doubtful_source_is_named(device, source, message):
    glow = ph.Scintillation(100, spectrum=430, birks=0.1)
    oil = ph.Material([[300, 1.5], [600, 1.4]], scintillation=glow)
    detector = ph.Detector(ph.Solid(tl.shapes.box(1000, device=device), oil, ph.VACUUM))
    with pytest.warns(tl.TrilumeWarning, match=message):
        detector.propagate(source)


def test_a_film_cannot_detect_more_than_it_absorbs():
    film = ph.ThinFilm(
        refractive_index=2.7, extinction=1.5, thickness_nm=2, detect=0.35, detect_per="incident"
    )
    with pytest.warns(tl.TrilumeWarning, match="0.35 of the light .* absorbs only 0.2"):
        ph.Detector(sheet("cpu", film, below=ph.Material(1.5), sensor=True))
    ph.Detector(sheet("cpu", dataclasses.replace(film, detect=0.1), sensor=True))


def test_the_likelihood_needs_the_same_channels():
    one, other = (
        ph.Detector(ball("cpu", channel_ids=[each])).propagate(flash(9)).channels for each in (1, 7)
    )
    with pytest.raises(tl.ArgumentError, match="different channel ids"):
        ph.likelihood(one, other)


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"surface": ph.PlainSurface(detect=0.7, absorb=0.7, name="s")}, ValueError, "'s'.*1.4"),
        ({"inside": ph.Material([[500, 1.3], [400, 1.4]], name="m")}, ValueError, "'m'.*400"),
        ({"inside": ph.Material(1, absorption_length=-1)}, ValueError, "absorption_length.*-1"),
        ({"inside": ph.Material([300, 400, 500])}, ValueError, "refractive_index"),
        ({"inside": "water"}, TypeError, "inside must be a material"),
        ({"surface": [None, None, None]}, ValueError, "3.*2"),
        ({"placements": [[0, 0]]}, ValueError, "placements"),
        ({"placements": np.diag([2, 2, 2, 1])}, ValueError, "rotation"),
        ({"channel_ids": [1, 2]}, ValueError, "channel_ids"),
        ({"channel_ids": [1.5]}, (TypeError, ValueError), "channel_ids"),
        ({"surface": ph.ThinFilm(refractive_index=2)}, ValueError, "thickness"),
    ],
)
def test_a_bad_solid_is_refused(fields, error, message):
    with pytest.raises(error, match=message):
        ph.Detector(dataclasses.replace(sheet("cpu", CATCHER, sensor=True), **fields))


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        (flash(-1), {}, ValueError, "photons"),
        (flash(1.5), {}, TypeError, "photons"),
        (flash(), {"sead": 1}, TypeError, "sead"),
        (flash(), {"velocity": "fast"}, ValueError, "velocity"),
        (flash(), {"shard": (2, 2)}, ValueError, "shard"),
        (flash(), {"channels": "c.csv"}, TypeError, "propagate_to_files"),
        ("sun", {}, TypeError, "source"),
        (ph.GivenPhotons([0, 0, 0], [[0, 0, 1], [0, 0, 0]], 400), {}, ValueError, "1.*direction"),
        (ph.GivenPhotons(np.ones((3, 3)), np.ones((2, 3)), 400), {}, ValueError, "direction"),
        (ph.ParticleSteps([0, 0, 0], [0, 0, 1], beta=1.5), {}, ValueError, "beta"),
    ],
)
def test_a_bad_run_is_refused(source, options, error, message):
    with pytest.raises(error, match=message):
        ph.Detector(ball("cpu")).propagate(source, **options)


def test_a_result_says_how_to_get_what_it_lacks():
    result = ph.Detector(ball("cpu")).propagate(flash(10), hits=False)
    with pytest.raises(AttributeError, match="hits=True"):
        _ = result.hits
    copy = pickle.loads(pickle.dumps(result))
    assert copy.channels.count.tolist() == [[[10]]]
