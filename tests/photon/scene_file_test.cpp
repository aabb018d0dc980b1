#include <fmt/format.h>

#include "trilume/io/image_file.h"
#include "trilume/mesh/measure.h"
#include "trilume/photon/scene_run.h"

#include "photon/photon_test.h"
#include "support/scratch_folder.h"

namespace trilume::photon {
namespace {

/// Four lines, and then more keys of the solid.
constexpr std::string_view box =
    "[[solids]]\nshape = { type = 'box', size = [2, 2, 2] }\ninside = 'vacuum'\noutside = "
    "'vacuum'\n";
constexpr std::string_view flash_source =
    "[[sources]]\ntype = 'isotropic'\nposition = [0, 0, 0]\nwavelength = 400\nphotons = 10\n";

class PhotonSceneFile : public PhotonTest {
 protected:
  Experiment load(std::string_view text) {
    return load_experiment(context(), folder.write("scene.toml", text));
  }
  Experiment load_with_box(std::string_view text) { return load(fmt::format("{}\n{}", text, box)); }

  /// With no folder.
  std::string fault_of(std::string_view text) {
    try {
      load(text);
    } catch (const FileError& error) {
      return std::string(error.what()).substr(folder.path().native().size() + 1);
    }
    return "no fault";
  }

  ScratchFolder folder;
};
TRILUME_ON_EACH_DEVICE(PhotonSceneFile);

TEST_P(PhotonSceneFile, ReadsEveryKindOfOptics) {
  folder.write("water.csv",
               "# measured\nWavelength (nm),refractive_index,absorption_length "
               "[mm],ls\n300,1.36,inf,1\n500,1.33,4e4,2\n");
  folder.write("qe.csv", "300 0.1\n400 0.3\n");
  const Experiment read = load_with_box(R"(
    seed = 7
    weighted = true
    velocity = "phase"
    readouts = 3
    [materials.water]
    refractive_index = "water.csv"
    absorption_length = "water.csv"
    scattering_length = { file = "water.csv", column = "LS" }
    [materials.oil]
    refractive_index = [[300, 1.5], [400, 1.4]]
    components = [{ absorption_length = 5, reemit = 0.8, spectrum = { cdf = [[400, 0], [450, 2]] }, delay = { decay = 2 } }]
    scintillation = { light_yield = 1e4, birks = 0.1, spectrum = [[400, 0], [420, 1], [440, 0]] }
    [surfaces.film]
    model = "thin_film"
    refractive_index = 2.7
    thickness_mm = 2e-5
    detect = "qe.csv"
    detect_per = "incident"
    [surfaces.tpb]
    model = "wavelength_shifter"
    absorb = 1
    reemit = 0.5
    spectrum = { gaussian = [430, 10], min = 400 }
    [surfaces.filter]
    model = "dichroic"
    rows = [{ degrees = 0, reflect = 0.2 }, { degrees = 45, transmit = "qe.csv" }]
    [surfaces.mesh]
    model = "angular"
    transmit = [[0, 0.9], [90, 0]]
    [responses.2]
    charge = { edges = [0, 1, 3], counts = [1, 3] }
  )");
  const auto& [materials, surfaces, solids, responses] = read.geometry;
  EXPECT_EQ(read.options.seed, 7);
  EXPECT_TRUE(read.options.weighted && read.options.velocity == Velocity::phase &&
              read.options.readouts == 3);
  EXPECT_THAT(materials.at("water").refractive_index.y, ElementsAre(1.36, 1.33));
  EXPECT_THAT(materials.at("water").absorption_length.y, ElementsAre(INFINITY, 4e4));
  EXPECT_THAT(materials.at("water").scattering_length.y, ElementsAre(1, 2));
  EXPECT_THAT(materials.at("oil").components[0].spectrum.value_or(0.0).cumulative(),
              ElementsAre(0, 1));
  EXPECT_EQ(materials.at("oil").scintillation.value_or(Scintillation{}).birks, 0.1);
  const auto& film = std::get<ThinFilm>(surfaces.at("film"));
  EXPECT_NEAR(film.thickness_nm, 20, 1e-12);
  EXPECT_NEAR(film.detect(350), 0.2, 1e-12);
  EXPECT_EQ(film.detect_per, ThinFilm::DetectPer::incident);
  EXPECT_EQ(std::get<WavelengthShifter>(surfaces.at("tpb")).spectrum.value_or(0.0).x().front(),
            400);
  EXPECT_EQ(std::get<Dichroic>(surfaces.at("filter")).rows[1].transmit(400), 0.3);
  EXPECT_EQ(std::get<AngularSurface>(surfaces.at("mesh")).transmit(45), 0.45);
  EXPECT_THAT(responses.at(2).charge.cumulative(), ElementsAre(0, 0.25, 1));
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_P(PhotonSceneFile, ReadsGroupsPlacementsAndPmts) {
  folder.write("pair.obj",
               "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\ng left\nf 1 2 3\ng right side\nf 2 4 3\n");
  folder.write("angles.csv", "channel_id,x,y,z,rz,efficiency\n12,1,2,3,90,0.5\n");
  folder.write("matrix.csv",
               "x,y,z,r00,r01,r02,r10,r11,r12,r20,r21,r22\n1,2,3,0,-1,0,1,0,0,0,0,1\n");
  const std::vector<Solid> solids = load(R"(
    materials.glass.refractive_index = 1.5
    surfaces.cathode.detect = 1
    [[solids]]
    mesh = "pair.obj"
    scale = 10
    translate = [0, 0, 5]
    inside = "vacuum"
    outside = "vacuum"
    color = "#e07a5fc0"
    groups.right = { inside = "glass", surface = "cathode", color = 0xFF0000 }
    placements = "angles.csv"
    sensor = true
    [[solids]]
    pmt = { profile = [[20, -50], [40, 0], [0, 30]], glass = "glass", photocathode = "cathode", back = "" }
    outside = "vacuum"
    placements = "matrix.csv"
  )")
                                        .geometry.solids;
  EXPECT_EQ(bounds(context(), *solids[0].mesh), (Box3d{{0, 0, 5}, {10, 10, 5}}));
  EXPECT_THAT(solids[0].inside.names, ElementsAre("vacuum", "glass"));
  EXPECT_THAT(solids[0].inside.per_triangle, ElementsAre(0, 1));
  EXPECT_THAT(solids[0].colors, ElementsAre(0x3FE07A5F, 0xFF0000));
  EXPECT_THAT(solids[0].surface.names, ElementsAre("", "cathode"));
  EXPECT_EQ(solids[0].colors[1], 0xFF0000);
  EXPECT_EQ(solids[0].placements[0].channel_id, 12);
  EXPECT_EQ(solids[0].placements[0].efficiency, 0.5);
  EXPECT_TRUE(solids[1].sensor);
  for (const Solid& solid : solids)
    EXPECT_EQ(transform_point(solid.placements[0].transform, {1, 0, 0}), (Vec3d{1, 3, 3}));
}

TEST_P(PhotonSceneFile, ReadsEveryKindOfSource) {
  folder.write("light.csv", "event,x,y,z,dx,dy,dz,wavelength,t\n4,0,0,0.5,0,0,1,410,7\n");
  folder.write("steps.csv", "x0,y0,z0,x1,y1,z1,edep,event\n0,0,0,0,0,0,1000,5\n");
  const Experiment read = load_with_box(R"(
    materials.oil = { refractive_index = 1, scintillation = { light_yield = 1, spectrum = 420 } }
    sources = [
      { type = "isotropic", positions = [[0, 0, 0], [0, 0, 0.25]], wavelength = 400, photons = 1 },
      { type = "beam", position = [0, 0, 0], direction = [0, 2, 0], wavelength = 405, photons = 1e0, event = 3 },
      { type = "photons", file = "light.csv", copies = 2 },
      { type = "steps", file = "steps.csv", material = "oil" },
      { type = "steps", start = [0, 0, 0], end = [0, 0, 0.5], energy = 500, material = "oil", event = 6 },
    ])");
  geometry = read.geometry;
  options.max_steps = 0;
  const Photons light = run(read.sources).final_photons;
  const std::vector<std::int32_t> events = download(light.event);
  EXPECT_THAT(std::vector(events.begin(), events.begin() + 5), ElementsAre(0, 1, 3, 4, 4));
  EXPECT_NEAR(static_cast<double>(std::ranges::count(events, 5)), 1000, 130);
  EXPECT_NEAR(static_cast<double>(std::ranges::count(events, 6)), 500, 90);
  EXPECT_EQ(download(light.position)[1].z, 0.25);
  EXPECT_EQ(download(light.time)[3], 7);
  EXPECT_EQ(read.files.size(), 3);
}

TEST_P(PhotonSceneFile, RunsAWholeJobWithTheScenesOptionsUnlessOverridden) {
  SceneJob job{.scene = folder.write("scene.toml",
                                     fmt::format("seed = 3\nrepeats = 2\n{}{}", box, flash_source)),
               .files = {.tracks = folder.path() / "tracks.csv"},
               .options = {.seed = 8, .repeats = 5},
               .overrides = {"seed"},
               .photons = 150,
               .display = folder.path() / "event.png",
               .camera = {.width = 4, .height = 3}};
  std::vector<std::string> stages;
  const SceneResult result = SceneRun(job).run(context(), [&](std::string_view stage) {
    stages.emplace_back(stage);
    EXPECT_FALSE(std::filesystem::exists(job.display));
  });
  EXPECT_THAT(stages, ElementsAre("read", "build", "propagate", "draw"));
  EXPECT_EQ(result.seed, 8);
  EXPECT_EQ(result.summary.fates.escaped, 2 * 150);
  // Each tracked photon has a row for its start, one at the box, and one as it escapes.
  EXPECT_EQ(std::ranges::count(read_whole_file(job.files.tracks), '\n'), 1 + 2 * 100 * 3);
  EXPECT_EQ(load_image(context(), job.display).width(), 4);

  job.display = job.scene;
  EXPECT_THAT([&] { SceneRun{job}; }, throws<FileError>("never overwritten"));
  job.options.shard = {0, 2};
  EXPECT_THAT([&] { SceneRun{job}; }, throws<ArgumentError>("needs a whole run"));
}

/// The first release wrote this fingerprint, and its shards must go on merging with new ones.
TEST_P(PhotonSceneFile, KeepsTheFingerprintOfAShard) {
  constexpr std::string_view settings =
      "max_steps = 7\nweighted = true\nfirst_scatter = 'forbid'\nvelocity = 'phase'\n"
      "repeats = 3\nreadouts = 4\nacceptance = 0.5\n";
  SceneRun({.scene = folder.write("scene.toml", fmt::format("{}{}{}", settings, box, flash_source)),
            .files = {.tracks = folder.path() / "tracks.csv"},
            .options = {.shard = {0, 2}, .sparse = true, .track_count = 5}})
      .run(context());
  EXPECT_THAT(read_whole_file(folder.path() / "tracks.csv.shard.json"),
              HasSubstr(R"("scene": "1e9025bde19377fe")"));
}

TEST(PhotonPlacement, TurnsBeforeItMoves) {
  const auto moved = [](const std::vector<double>& numbers) {
    return transform_point(placement_transform(numbers), {1, 0, 0});
  };
  EXPECT_EQ(moved({1, 2, 3}), (Vec3d{2, 2, 3}));
  EXPECT_EQ(moved({1, 2, 3, 0, 0, 90}), (Vec3d{1, 3, 3}));
  EXPECT_EQ(moved({0, -1, 0, 1, 1, 0, 0, 2, 0, 0, 1, 3, 0, 0, 0, 1}), (Vec3d{1, 3, 3}));
  EXPECT_THAT([&] { moved({1, 2}); }, throws<ArgumentError>("3, 6 or 16 numbers"));
}

TEST_P(PhotonSceneFile, NamesTheLineOfAMistake) {
  const std::string solid(box);
  const std::pair<std::string, std::string> cases[] = {
      {"\nmax_step = 3", "scene.toml:2: unknown key 'max_step'; the nearest is 'max_steps'"},
      {"max_steps = 1.5", "scene.toml:1: max_steps must be a whole number, not 1.5"},
      {"\nacceptance = 2", "scene.toml:2: acceptance must be from 0 to 1, not 2"},
      {"seed = \n", "scene.toml:1: this is not TOML"},
      {"", "scene.toml: the scene has no [[solids]]"},
      {"[materials.a]\nabsorption_length = 1", "scene.toml:1: a needs the key refractive_index"},
      {"[surfaces.a]\ndiffuse = 0.1\ndetect = 25",
       "scene.toml:3: detect is 25, but must be from 0 to 1"},
      {"\n[surfaces.a]\ndetect = 0.5\nabsorb = 0.75",
       "scene.toml:2: surface 'a': detect + absorb is 1.25"},
      {"[surfaces.a]\ndetect = [[400, 0.1],\n[500, 0.1],\n[450, 0.1]]",
       "scene.toml:4: detect is not sorted: 450 follows 500"},
      {"[surfaces.a]\nmodel = 'thinfilm'",
       "scene.toml:2: unknown model 'thinfilm'; the nearest is 'thin_film'"},
      {"[materials.a]\nrefractive_index = 1\nscattering_length = [[400, 1],\n[500, -1]]",
       "scene.toml:4: scattering_length is -1"},
      {"[materials.a]\nrefractive_index = [[1.5, 1.3], [4, 1.4]]",
       "scene.toml:2: refractive_index has a point at 1.5, which must be in nm"},
      {"[materials.a]\nrefractive_index = 'none.csv'",
       "scene.toml:2: refractive_index: there is no file"},
      {"[responses.0]\ncharge = [[0, 0], [1, 0.7], [2, 1]]",
       "scene.toml:2: charge only rises from 0, as a CDF does"},
      {solid + "surface = 'wal'\n[surfaces.wall]",
       "scene.toml:5: unknown surface 'wal'; the nearest is 'wall'"},
      {solid + "sensor = 'yes'", "scene.toml:5: sensor must be true or false, not the text 'yes'"},
      {solid + "groups.top.inside = 'vacuum'", "scene.toml:5: unknown group 'top'"},
      {"[[solids]]\ninside = 'vacuum'\noutside = 'vacuum'\nshape = { type = 'sphere', radius = -1 "
       "}",
       "scene.toml:4: sphere: radius must be above 0"},
      {solid + "[[sources]]\ntype = 'beam'\nposition = [0, 0, 0]\ndirection = [0, 0, "
               "0]\nwavelength = 400\nphotons = 1",
       "scene.toml:8: direction is zero"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_THAT(fault_of(text), testing::StartsWith(message));
}

TEST_P(PhotonSceneFile, WarnsOfAnglesThatLookLikeRadians) {
  load(std::string(box) + "placements = [[0, 0, 0, 90, 0, 2.5]]");
  EXPECT_THAT(warnings(), IsEmpty());
  load(std::string(box) + "placements = [[0, 0, 0, 3.1416, 0, 0]]");
  EXPECT_THAT(warnings(),
              ElementsAre(HasSubstr("scene.toml:5: the placements' angles reach only 3.1416")));
}

TEST_P(PhotonSceneFile, ATableOfSuchAnglesMustGiveTheirUnit) {
  const std::string scene = std::string(box) + "placements = 'at.csv'";
  folder.write("at.csv", "x,y,z,rx,ry,rz\n0,0,0,3.1416,0,0\n");
  EXPECT_THAT(fault_of(scene), HasSubstr("give their unit in a header"));
  folder.write("at.csv", "x,y,z,rx [deg],ry [deg],rz [deg]\n0,0,0,3.1416,0,0\n");
  load(scene);
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_P(PhotonSceneFile, NamesTheLineOfAMistakeInATable) {
  const std::string table = "[materials.a]\nrefractive_index = 1\nabsorption_length = 't.csv'";
  const std::string placed = std::string(box) + "placements = 't.csv'";
  const std::string given = std::string(box) + "[[sources]]\ntype = 'photons'\nfile = 't.csv'";
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {table, "nm,length\n300,1\n\n# gap\n400,-2\n", "t.csv:5: absorption_length is -2"},
      {table, "400,1\n300,1\n", "t.csv:2: absorption_length is not sorted"},
      {table, "400,1\n500,nan\n", "t.csv:2: absorption_length is nan"},
      {table, "wavelength,length (s)\n400,1\n", "t.csv:1: the column 'length (s)' must be in mm"},
      {table, "wavelength,scattering_length\n400,1\n",
       "t.csv:1: the column 'scattering_length' is not absorption_length"},
      {table, "wavelength,length\nnm,ns\n400,1\n", "t.csv:1: the column 'length' must be in mm"},
      {placed, "x,y,z\n[px],[px],[px]\n1,2,3\n", "t.csv:1: the column 'x' must be in mm"},
      {table, "nm,absorption_coefficient\n400,1\n",
       "t.csv:1: the column 'absorption_coefficient' must be a length"},
      {table, "wavelength,length\n", "t.csv: there are no values"},
      {placed, "x_px,y_px,z_px\n1,2,3\n", "t.csv:1: the column 'x_px' must be in mm"},
      {placed, "x,y,z,r00\n1,2,3,1\n", "t.csv:1: there is a column 'r00', but none called r01"},
      {placed, "x,y,z,channel_id\n1,2,3,1\n1,2,3,1.5\n", "t.csv:3: channel_id is 1.5"},
      {given, "0,0,0,0,0,1,400\n0,0,0,0,0,0,400\n", "t.csv:2: direction is zero"},
  };
  for (const auto& [text, rows, message] : cases) {
    folder.write("t.csv", rows);
    EXPECT_THAT(fault_of(text), testing::StartsWith(message));
  }
}

}  // namespace
}  // namespace trilume::photon
