#include <random>

#include "trilume/io/model_file.h"
#include "trilume/pipeline/convert.h"
#include "trilume/pipeline/info.h"
#include "trilume/pipeline/queries.h"
#include "trilume/pipeline/views.h"

#include "pipeline/models/placed_shapes.h"
#include "support/npy_file.h"
#include "support/npz_reader.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using Arrays = std::map<std::string, SavedArray>;

constexpr std::string_view one_triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// Each job runs on a model's file, and on the same triangles in a PLY file.
class ModelJobs : public MeshFileTest {
 protected:
  fs::path at(const std::string& name) const { return folder.path() / name; }

  void write_both(const PlacedShapes& placed) {
    model = placed.write(folder, "m");
    save_mesh(context(), placed.flat().on(context()), flat = at("flat.ply"));
  }

  /// Compares all arrays. At an edge, rounding may give a few rows to the neighbouring triangle.
  template <class Run>
  Arrays expect_same(const Run& run) {
    run(flat, at("flat.npz"));
    run(model, at("model.npz"));
    Arrays wanted = read_npz(at("flat.npz"));
    Arrays found = read_npz(at("model.npz"));
    EXPECT_EQ(found.size(), wanted.size());
    for (const auto& [name, array] : wanted) {
      EXPECT_EQ(found[name].form, array.form) << name;
      if (found[name].form != array.form) continue;
      const auto compare = [&]<class T>(T tolerance) {
        const std::vector<T> a = found[name].template values<T>();
        const std::vector<T> b = array.template values<T>();
        std::size_t differing = 0;
        for (std::size_t i = 0; i < a.size(); ++i)
          differing += a[i] == b[i] || std::abs(a[i] - b[i]) <= tolerance ? 0 : 1;
        EXPECT_LE(differing, a.size() / 200) << name;
      };
      if (array.form.starts_with("<f4")) compare(2e-3f);
      if (array.form.starts_with("<f8")) compare(1e-4);
      if (array.form.starts_with("<i4")) compare(0);
      if (array.form.starts_with("|u1")) compare(std::uint8_t{3});
    }
    return found;
  }

  std::vector<std::string> outputs_of(const Batch& batch) {
    info_each(context(), batch);
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(batch.out_dir)) {
      if (entry.path().extension() == ".json") names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return names;
  }

  fs::path model;
  fs::path flat;
};

TEST_P(ModelJobs, RaysGiveAndTakeTheIdsOfTheFlattenedFile) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> across(-5, 12);
  std::vector<float> numbers;
  for (int i = 0; i < 600; ++i)
    numbers.insert(numbers.end(), {across(random), across(random), 5, 0.1f, 0.2f, -1});
  const RayInput rays{.file = folder.write("rays.npy", npy_file("'<f4'", "(600, 6)", numbers))};
  const fs::path first = folder.write("first.obj", one_triangle);
  for (const int count : {12, 75}) {
    write_both(ellipsoids(count));
    const auto cast = [&](const RaycastJob& job) {
      return expect_same([&](const fs::path& file, const fs::path& output) {
        save_hits(context(), {.files = {first, file}}, output, job);
      });
    };
    EXPECT_THAT(cast({.rays = rays, .all = true})["instance"].values<std::int32_t>(),
                testing::Contains(1).Times(testing::Gt(100)));
    save_hits(context(), {.files = {first, flat}}, at("skip.npy"), {.rays = rays});
    cast({.rays = rays, .count = true, .skip = at("skip.npy")});
  }
}

TEST_P(ModelJobs, ATieGoesToTheFirstTriangleOfTheFile) {
  PlacedShapes placed = ellipsoids(75);
  placed.placements.push_back(placed.placements[0]);
  placed.placements.push_back(placed.placements[2]);
  const RayInput rays{.file = folder.write("rays.csv", "-4,0.5,5,0,0,-1\n3.1,0.1,5,0,0,-1\n")};
  save_hits(context(), {.files = {placed.write(folder, "m")}}, at("h.npz"), {.rays = rays});
  EXPECT_THAT(read_npz(at("h.npz"))["triangle"].values<std::int32_t>(),
              ElementsAre(testing::Lt(12), testing::AllOf(testing::Ge(972), testing::Lt(1932))));
}

TEST_P(ModelJobs, ViewsAndDistancesAreThoseOfTheFlattenedFile) {
  write_both(ellipsoids(75));
  RenderJob job{.maps = {ViewMap::depth, ViewMap::normals, ViewMap::ids},
                .normalize = true,
                .camera = {.width = 40, .height = 30, .up = Vec3d{0, 1, 0}},
                .orbit = OrbitOptions{.views = 2}};
  expect_same([&](const fs::path& file, const fs::path& output) {
    save_views(context(), {.files = {file}}, {.archive = output}, job);
  });
  job.normalize = false;
  job.maps = {ViewMap::color, ViewMap::ids};
  job.render = {.samples = 1,
                .shading = Shading::headlight,
                .instance_colors = {InstanceColor{{1, 0, 0}}, std::nullopt}};
  expect_same([&](const fs::path& file, const fs::path& output) {
    const fs::path second = folder.write("b.obj", "v 0 0 3\nv 9 0 3\nv 0 9 3\nf 1 2 3\n");
    save_views(context(), {.files = {file, second}}, {.archive = output}, job);
  });
  const DistanceJob grid{
      .normalize = true, .grid = Vec3i{30, 24, 5}, .distance = {.is_signed = true}};
  Arrays field = expect_same([&](const fs::path& file, const fs::path& output) {
    save_distances(context(), {.files = {file}}, output, grid);
  });
  EXPECT_THAT(field["distance"].values<float>(), testing::Contains(testing::Lt(0)));
}

TEST_P(ModelJobs, SamplesSpreadByAreaAndNameTheirTriangles) {
  PlacedShapes placed{{sphere(16)}, {{0, Matrix4::scaling({10, 10, 10})}}};
  for (int i = 0; i < 100; ++i)
    placed.placements.push_back({0, Matrix4::translation({20.0 + 3 * i, 0, 0})});
  save_distances(context(), {.files = {placed.write(folder, "m")}}, at("s.npz"),
                 {.samples = 2000, .mix = {.shares = {1, 0, 0}}});
  Arrays samples = read_npz(at("s.npz"));
  EXPECT_FALSE(samples.contains("instance"));
  const auto points = samples["query"].values<Vec3f>();
  const auto triangles = samples["triangle"].values<std::int32_t>();
  EXPECT_NEAR(std::ranges::count_if(points, [](Vec3f p) { return p.x < 15; }), 1000, 90);
  for (std::size_t i = 0; i < points.size(); ++i)
    ASSERT_EQ(triangles[i] / 960, points[i].x < 15 ? 0 : std::lround((points[i].x - 17) / 3));
}

TEST_P(ModelJobs, ThousandsOfInstancesTakeLittleMemoryAndIdsHaveALimit) {
  PlacedShapes placed{{sphere(16)}, {}};
  placed.shapes[0].triangles.resize(500);
  for (int i = 0; i < 6000; ++i)
    placed.placements.push_back({0, Matrix4::translation({3.0 * i, 0, 0})});
  Context limited({.device = GetParam(), .memory_limit = 32 << 20});
  const DistanceJob job{.grid = Vec3i{4, 2, 2}, .distance = {.is_signed = true}};
  const SceneSource source{.files = {placed.write(folder, "m")}};
  EXPECT_EQ(save_distances(limited, source, at("d.npz"), job).triangles, 3'000'000);

  placed.shapes[0] = sphere(100);
  placed.placements.resize(55'000, placed.placements[0]);
  placed.write(folder, "m");
  EXPECT_THAT([&] { save_distances(context(), source, at("d.npz"), {.samples = 1}); },
              throws<FileError>("have 2178000000 triangles, and ids can number only 2147483647"));
}

TEST_P(ModelJobs, ManyModelsLoadInOrderAndABadOneFailsAlone) {
  const std::vector paths{ellipsoids(3).write(folder, "a"), folder.write("b.obj", "f 1 2 3\n"),
                          folder.write("c.obj", one_triangle), at("a.gltf")};
  std::vector<Index> nodes;
  load_models(context(), paths, [&](const LoadedModel& loaded) {
    nodes.push_back(loaded.error ? -1 : std::ssize(loaded.model.nodes));
    validate(context(), loaded.model);
  });
  EXPECT_THAT(nodes, ElementsAre(8, -1, 1, 8));
}

TEST_P(ModelJobs, OutputsGetFullNamesOnlyWhereTheyWouldCollide) {
  fs::create_directory(at("in"));
  const auto add = [&](const std::string& name) {
    save_mesh(context(), cube().on(context()), at("in/" + name));
  };
  for (const char* name : {"a.obj", "a.ply", "a.obj.stl", "b.obj"}) add(name);
  Batch batch{.source = at("in"), .out_dir = at("out"), .shard = {1, 2}};
  EXPECT_THAT(outputs_of(batch), ElementsAre("a.obj.stl.json", "b.json"));
  batch.shard = {0, 2};
  EXPECT_THAT(outputs_of(batch),
              ElementsAre("a.obj.json", "a.obj.stl.json", "a.ply.json", "b.json"));

  // Neither a new file nor a missing one renames the others.
  add("b.ply");
  fs::remove(at("in/a.obj"));
  batch.shard = {0, 1};
  EXPECT_EQ(info_each(context(), batch).skipped, 3);
  EXPECT_THAT(outputs_of(batch),
              ElementsAre("a.obj.json", "a.obj.stl.json", "a.ply.json", "b.json", "b.ply.json"));
}

TEST_P(ModelJobs, ABatchTakesTheNewFormatsAndNamesThoseThatAreNotRead) {
  fs::create_directory(at("in"));
  for (const char* name : {"in/c.usda", "in/d.usdz", "in/e.blend", "in/a.bin", "in/a.png"})
    folder.write(name, "?");
  Batch batch{.source = at("in"), .out_dir = at("out")};
  const RenderJob job{.camera = {.width = 8, .height = 8}};
  EXPECT_THAT([&] { render_each(context(), batch, job); }, throws<FileError>("c.usda (USD)"));
  folder.write("in/a.obj", one_triangle);
  folder.write("in/b.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n");
  const BatchResult result = render_each(context(), batch, job);
  EXPECT_THAT((std::array{result.models, result.done}), ElementsAre(2, 2));
  EXPECT_THAT(result.unread, ElementsAre(at("in/c.usda"), at("in/d.usdz"), at("in/e.blend")));
  EXPECT_THAT(warnings(),
              ElementsAre(HasSubstr("e.blend: "), HasSubstr("c.usda: USD is not read")));

  batch.load.time = 1;
  EXPECT_THAT([&] { render_each(context(), batch, job); }, throws<FileError>("other options"));
}

TEST_P(ModelJobs, ARestartDoesAgainWhatAnEarlierReleaseMisread) {
  fs::create_directory(at("in"));
  const std::string text = read_whole_file(ellipsoids(1).write(folder, "in/plain"));
  folder.write("in/skinned.gltf", R"({"skins":[{"joints":[0]}],)" + text.substr(1));
  const Batch batch{.source = at("in"), .out_dir = at("out")};
  EXPECT_EQ(info_each(context(), batch).done, 2);
  EXPECT_EQ(info_each(context(), batch).done, 0);
  std::string manifest = read_whole_file(at("out/manifest.jsonl"));
  const std::string mark = R"(,"readers":1)";
  for (int i = 0; i < 2; ++i) manifest.erase(manifest.find(mark), mark.size());
  folder.write("out/manifest.jsonl", manifest);
  EXPECT_EQ(info_each(context(), batch).done, 1);
  EXPECT_EQ(info_each(context(), batch).done, 0);
}

TEST_P(ModelJobs, ARestartConvertsAgainAnStlFileWhoseColoursWereNotRead) {
  fs::create_directory(at("in"));
  save_mesh(context(), cube().on(context()), at("in/plain.stl"));
  std::string bytes = read_whole_file(at("in/plain.stl"));
  bytes.back() = '\xFC';
  folder.write("in/red.stl", bytes);
  const Batch batch{.source = at("in"), .out_dir = at("out")};
  const ConvertJob job{.save = {.format = MeshFormat::ply}};
  EXPECT_EQ(convert_each(context(), batch, job).done, 2);
  std::string manifest = read_whole_file(at("out/manifest.jsonl"));
  const std::string mark = R"(,"readers":1)";
  for (int i = 0; i < 2; ++i) manifest.erase(manifest.find(mark), mark.size());
  folder.write("out/manifest.jsonl", manifest);
  EXPECT_EQ(convert_each(context(), batch, job).done, 1);
}

TRILUME_ON_EACH_DEVICE(ModelJobs);

}  // namespace
}  // namespace trilume
