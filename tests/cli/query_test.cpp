#include <random>

#include "cli/command_fixture.h"
#include "support/npy_file.h"
#include "support/npz_reader.h"
#include "support/shapes.h"

namespace trilume {
namespace {

using testing::ElementsAre;

/// To the surface of the cube from -1 to 1; negative inside.
double cube_distance(Vec3d point) {
  const Vec3d beyond = absolute(point) - Vec3d{1, 1, 1};
  return length(maximum(beyond, Vec3d{})) + std::min(max_component(beyond), 0.0);
}

class Query : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    write_obj("cube.obj", cube());
  }

  void write_obj(const std::string& name, const Shape& shape, double scale = 1, Vec3d shift = {}) {
    std::string text;
    for (const Vec3f position : shape.positions) {
      const Vec3d p = cast<double>(position) * scale + shift;
      text += fmt::format("v {} {} {}\n", p.x, p.y, p.z);
    }
    for (const Vec3i t : shape.triangles)
      text += fmt::format("f {} {} {}\n", t.x + 1, t.y + 1, t.z + 1);
    folder.write(name, text);
  }

  std::string contents(const std::string& name) { return read_whole_file(folder.path() / name); }
  /// The NPZ file that a command writes.
  std::map<std::string, SavedArray> arrays_from(const std::string& command) {
    result = run_json(command + " -o out.npz");
    return read_npz(folder.path() / "out.npz");
  }

  json result;
};

TEST_P(Query, RaycastKeepsTheShapeOfItsRays) {
  const std::vector<float> rays{0.5f, -0.5f, 3, 0, 0, -2, 5, 0, 3, 0, 0, -1};
  folder.write("rays.npy", npy_file("'<f4'", "(1, 2, 6)", rays));
  EXPECT_EQ(run_json("raycast square.obj --rays rays.npy -o hits.npy --count")["rays"], 2);
  EXPECT_THAT(contents("hits.npy"),
              HasSubstr("[('t', '<f4'), ('triangle', '<i4'), ('instance', '<i4'), ('uv', '<f4', "
                        "(2,)), ('crossings', '<i4')], 'fortran_order': False, 'shape': (1, 2)"));
  EXPECT_EQ(parse_npy(contents("hits.npy")).bytes,
            bytes_of(1.5f, 0, 0, 0.5f, 0.25f, 1, INFINITY, -1, -1, 0.0f, 0.0f, 0));
  EXPECT_EQ(run("raycast square.obj --rays - -o - --count", "cat rays.npy |").out,
            contents("hits.npy"));
}

TEST_P(Query, RaycastGivesAnyHitOrAllOfThemWithinIntervals) {
  folder.write("rays.csv", "0.5,-0.5,3,0,0,-1,0,inf\n9,9,9,1,0,0,0,1\n0.5,-0.5,3,0,0,-1,2.5,3.5\n");
  const std::string command = "raycast cube.obj square.obj --rays rays.csv ";
  auto all = arrays_from(command + "--all");
  EXPECT_THAT(all["ray"].values<int>(), ElementsAre(0, 0, 0, 2));
  EXPECT_THAT(all["t"].values<float>(), ElementsAre(2, 3, 4, 3));
  EXPECT_THAT(all["instance"].values<int>(), ElementsAre(0, 1, 0, 1));
  run_json(command + "--any --t-max 2.5 -o any.csv");
  EXPECT_EQ(contents("any.csv"), "hit\n1\n0\n0\n");
  EXPECT_THAT(arrays_from(command + "--t-min 3.75")["t"].values<float>(),
              ElementsAre(4, INFINITY, INFINITY));
  for (const std::string name : {"first.npy", "first.csv"}) {
    run_json(fmt::format("{} -o {}", command, name));
    EXPECT_THAT(arrays_from(fmt::format("{} --skip {}", command, name))["t"].values<float>(),
                ElementsAre(3, INFINITY, INFINITY));
  }
}

TEST_P(Query, FarModelsTakeAndGiveFloat64) {
  write_obj("far.obj", cube(), 1, {4e8, 0, 0});
  folder.write("rays.csv", "400000003.25,0.5,0.25,-1,0,0\n");
  EXPECT_THAT(arrays_from("raycast far.obj --rays rays.csv")["t"].values<float>(),
              ElementsAre(2.25f));
  folder.write("points.csv", "400000000.75,0.5,0.25\n");
  auto found = arrays_from("distance far.obj --points points.csv --signed");
  EXPECT_THAT(found["distance"].values<float>(), ElementsAre(-0.25f));
  EXPECT_LT(length(found["point"].values<Vec3d>().at(0) - Vec3d{4e8 + 1, 0.5, 0.25}), 1e-6);
}

TEST_P(Query, DistancesAtGivenPointsAreThoseOfACube) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> coordinate(-2, 2);
  std::vector<Vec3d> points(1000);
  for (Vec3d& p : points) p = {coordinate(random), coordinate(random), coordinate(random)};
  folder.write("points.npy", npy_file("'<f8'", "(1000, 3)", points));
  struct Record {
    float distance;
    int triangle;
    Vec3f point;
  };
  for (const std::string rule : {"auto", "crossings", "winding", "visibility", "shells"}) {
    result = run_json("distance cube.obj --points points.npy -o d.npy --sign " + rule);
    EXPECT_EQ(result["sign_rule"], rule == "auto" ? "crossings" : rule);
    const std::vector<Record> records = parse_npy(contents("d.npy")).values<Record>();
    ASSERT_EQ(records.size(), points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      ASSERT_NEAR(records[i].distance, cube_distance(points[i]), 1e-6);
      ASSERT_NEAR(length(cast<double>(records[i].point) - points[i]),
                  std::fabs(records[i].distance), 1e-6);
    }
  }
  EXPECT_THAT(contents("d.npy"),
              HasSubstr("[('distance', '<f4'), ('triangle', '<i4'), ('point', '<f4', (3,))]"));
  folder.write("few.csv", "x,y,z\n0,0,9\nnan,0,0\n");
  result = run_json("distance cube.obj square.obj --points few.csv --max-distance 2 -o d.csv");
  EXPECT_EQ(contents("d.csv"),
            "distance,triangle,point_x,point_y,point_z,instance\ninf,-1,nan,nan,nan,-1\n"
            "nan,-1,nan,nan,nan,-1\n");
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("1 of 2 points are not finite"));
}

TEST_P(Query, AGridHasCubicCellsRoundTheModel) {
  auto grid = arrays_from("distance cube.obj --grid 7,9,1 --padding 0.25 --signed");
  EXPECT_EQ(result["box"], json::parse("[[-1.5, -2, 0], [1.5, 2, 0]]"));
  EXPECT_THAT(grid["box"].values<double>(), ElementsAre(-1.5, -2, 0, 1.5, 2, 0));
  ASSERT_EQ(grid["distance"].form, "<f4 (7, 9, 1)");
  const std::vector<float> distances = grid["distance"].values<float>();
  for (int i = 0; i < 63; ++i)
    EXPECT_NEAR(distances[i], cube_distance(cast<double>(Vec3i{i / 9 - 3, i % 9 - 4, 0}) / 2.0),
                1e-6);
  EXPECT_THAT(
      arrays_from("distance cube.obj --grid 2,1,1 --box -4,0,0,0,0,0")["distance"].values<float>(),
      ElementsAre(3, 1));
}

TEST_P(Query, SamplesOfANormalisedModel) {
  write_obj("big.obj", cube(), 8, {100, 0, -4});
  auto set = arrays_from(
      "distance big.obj --normalize --samples 4000 --shares 1,2,1 --spread 0.02 --normals "
      "--signed");
  EXPECT_THAT(set["normalization"].values<double>(),
              ElementsAre(0.0625, 0, 0, -6.25, 0, 0.0625, 0, 0, 0, 0, 0.0625, 0.25, 0, 0, 0, 1));
  EXPECT_THAT(set["counts"].values<Index>(), ElementsAre(1000, 2000, 1000));
  EXPECT_EQ(set["sign_rule"].bytes, bytes_of(U'c', U'r', U'o', U's', U's', U'i', U'n', U'g', U's'));
  const auto query = set["query"].values<Vec3f>();
  const auto distance = set["distance"].values<float>();
  const auto normal = set["normal"].values<Vec3f>();
  ASSERT_EQ(query.size(), 4000);
  std::array<double, 4> squares{};
  for (int i = 0; i < 4000; ++i) {
    ASSERT_NEAR(distance[i], cube_distance(cast<double>(query[i]) * 2.0) / 2, 1e-6);
    ASSERT_NEAR(dot(normal[i], query[i]), i < 3000 ? 0.5 : 0, i < 1000 ? 1e-6 : 0.12);
    squares[i / 1000] += distance[i] * distance[i] / 1000;
  }
  EXPECT_LT(std::sqrt(squares[0]), 1e-6);
  EXPECT_NEAR(std::sqrt(squares[1]), 0.02, 0.002);
  EXPECT_GT(std::sqrt(squares[3]), 0.1);
}

TEST_P(Query, ATrainingSetDoesNotDependOnShards) {
  fs::create_directories(folder.path() / "in");
  for (const char* name : {"in/a.obj", "in/b.obj", "in/c.obj"}) write_obj(name, cube(), 3);
  const std::string options = " --normalize --samples 500 --signed";
  const std::string command = "distance --each in --seed 5" + options;
  EXPECT_EQ(run_json(command + " --out-dir whole")["done"], 3);
  EXPECT_EQ(run_json(command + " --out-dir whole")["skipped"], 3);
  EXPECT_EQ(run_json(command + " --out-dir part --shard 1/2 --threads 1")["done"], 1);
  EXPECT_EQ(contents("part/b.npz"), contents("whole/b.npz"));
  auto b = read_npz(folder.path() / "whole/b.npz");
  EXPECT_NE(b["query"].bytes, read_npz(folder.path() / "whole/a.npz")["query"].bytes);
  EXPECT_THAT(b["format_version"].values<int>(), ElementsAre(1));
  arrays_from(
      fmt::format("distance in/b.obj --seed {} {}", b["seed"].values<Index>().at(0), options));
  EXPECT_EQ(contents("out.npz"), contents("whole/b.npz"));
  EXPECT_EQ(run(command + " --out-dir whole --spread 0.5").status, 1);

  folder.write("in/d.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n");
  const Outcome outcome = run(command + " --out-dir whole");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.error, HasSubstr("d.obj: the file has no faces"));
}

TEST_P(Query, EmptyBatchesAndScenesAreFine) {
  folder.write("no_rays.npy", npy_file("'<f4'", "(0, 6)", std::vector<float>()));
  folder.write("no_points.csv", "x,y,z\n");
  for (const std::string mode : {"--count", "--all"})
    EXPECT_EQ(arrays_from("raycast cube.obj --rays no_rays.npy " + mode)["uv"].form, "<f4 (0, 2)");
  EXPECT_EQ(run_json("distance cube.obj --points no_points.csv -o d.npy --signed")["points"], 0);
  EXPECT_EQ(run_json("distance cube.obj --samples 0 -o d.csv")["points"], 0);
  folder.write("line.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n");
  folder.write("point.csv", "1,2,3\n");
  EXPECT_THAT(
      arrays_from("distance line.obj --points point.csv --signed")["distance"].values<float>(),
      ElementsAre(INFINITY));
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("no faces"));
}

TEST_P(Query, ACloudIsMeasuredToItsPointsAndHitOnItsDiscs) {
  folder.write("cloud.xyz", "0 0 0\n1 0 0\n0 1 0\n1 1 0\n");
  folder.write("point.csv", "1,4,4\n");
  folder.write("ray.csv", "0.1,0,2,0,0,-1\n");
  auto found = arrays_from("distance cloud.xyz --points point.csv");
  EXPECT_THAT(found["distance"].values<float>(), ElementsAre(5));
  EXPECT_THAT(found["triangle"].values<int>(), ElementsAre(3));
  EXPECT_THAT(arrays_from("raycast cloud.xyz --rays ray.csv")["t"].values<float>(),
              ElementsAre(testing::FloatNear(2, 1e-5f)));
  EXPECT_THAT(run("distance cloud.xyz --points point.csv --signed -o d.csv").error,
              HasSubstr("a point cloud has no inside"));
}

TEST_P(Query, FaultsAreRefusedBeforeTheMeshIsRead) {
  folder.write("rays.csv", "0,0,3,0,0,-1\n");
  folder.write("two.csv", "0\n1\n");
  const std::string raycast = "raycast missing.obj --rays rays.csv -o h.npy ";
  expect_failure(raycast + "--any --all", 2, "only one of");
  expect_failure(raycast + "--t-min -1", 2, "--t-min");
  expect_failure(raycast + "--t-min 2 --t-max 1", 2, "--t-min is greater");
  expect_failure(raycast + "cube.obj --skip two.csv", 1, "needs an instance");
  expect_failure("raycast missing.obj --rays rays.csv -o rays.csv", 1, "never overwritten");
  expect_failure("raycast missing.obj --rays rays.csv -o h.png", 1, "must end in .npy");
  expect_failure("raycast cube.obj --rays rays.csv --skip two.csv -o h.npy", 1,
                 "two.csv: it has 2 triangles for 1 ray");
  const std::string distance = "distance missing.obj -o d.npy ";
  expect_failure(distance + "--points rays.csv", 1, "rays.csv:1: the row has 6 fields");
  expect_failure(distance, 2, "give one of");
  expect_failure(distance + "--grid 8 --samples 8", 2, "give one of");
  expect_failure(distance + "--grid 0", 2, "--grid");
  expect_failure(distance + "--grid 8 --seed 1", 2, "need --samples");
  expect_failure(distance + "--grid 8 --box 1,1,1,0,2,2", 2, "--box");
  expect_failure(distance + "--samples 8 --shares 0,0,0", 2, "--shares");
  expect_failure(distance + "--samples 8 --sign parity", 2, "crossings, winding");
  expect_failure("distance --each . --out-dir out --points rays.csv", 2, "not --points");
}

TEST_P(Query, InfoChecksTheMesh) {
  Shape open = cube();
  open.triangles.pop_back();
  write_obj("open.obj", open);
  result = run_json("info open.obj");
  EXPECT_EQ(result["open_edges"], 3);
  EXPECT_EQ(result["flipped_edges"], 0);
  EXPECT_EQ(result["sign_rule"], "shells");
  EXPECT_THAT(run("info cube.obj").out, testing::ContainsRegex("\ncheck +no faults\n"));
  EXPECT_THAT(run("info open.obj").out, testing::ContainsRegex("\ncheck +3 open edges\n"));
}

TRILUME_ON_EACH_DEVICE(Query);

}  // namespace
}  // namespace trilume
