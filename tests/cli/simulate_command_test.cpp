#include <sstream>

#include "trilume/io/image_file.h"

#include "cli/command_fixture.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

constexpr std::string_view cube = R"(mtllib cube.mtl
v 1 1 1
v 0 0 0
v 1 0 0
v 1 1 0
v 0 1 0
v 0 0 1
v 1 0 1
v 0 1 1
vt 0.25 0.75
usemtl red
f 2/1 5/1 4/1 3/1
f 6/1 7/1 1/1 8/1
f 2/1 3/1 7/1 6/1
f 3/1 4/1 1/1 7/1
f 4/1 5/1 8/1 1/1
f 5/1 2/1 6/1 8/1
)";

/// Its body's table is still open.
constexpr std::string_view fall = R"(duration = 0.25
fps = 10
[[bodies]]
mesh = "cube.obj"
spacing = 0.25
density = 1000
young = 1e4
poisson = 0.3
)";

double drop_after(double time) { return 9.81 * time * time / 2; }

class SimulateCommand : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    folder.write("cube.obj", cube);
    folder.write("cube.mtl", "newmtl red\nKd 1 0 0\n");
    write_scene("");
  }
  void write_scene(std::string_view more) {
    folder.write("scene.toml", fmt::format("{}{}", fall, more));
  }
  bool has(const std::string& name) { return fs::exists(folder.path() / name); }
  std::string file(const std::string& name) { return read_whole_file(folder.path() / name); }
  Mesh mesh(const std::string& name) { return load_mesh(context(), folder.path() / name); }

  void expect_moved_cube(const std::string& name, Vec3d offset, std::size_t first = 0) {
    const std::vector<Vec3f> start = download(mesh("cube.obj").positions);
    const Mesh moved = mesh(name);
    const std::vector<Vec3f> end = download(moved.positions);
    for (std::size_t i = 0; i < start.size(); ++i) {
      const Vec3d move = moved.origin + cast<double>(end.at(first + i)) - cast<double>(start[i]);
      EXPECT_LT(length(move - offset), 1e-3) << name << ", vertex " << i;
    }
  }

  /// Of a CSV file's last row.
  std::vector<double> last_row(const std::string& name) {
    const std::string text = file(name);
    std::istringstream row(text.substr(text.rfind('\n', text.size() - 2) + 1));
    std::vector<double> numbers;
    for (std::string cell; std::getline(row, cell, ',');) numbers.push_back(std::stod(cell));
    return numbers;
  }
};
TRILUME_ON_EACH_DEVICE(SimulateCommand);

TEST_P(SimulateCommand, DropsABodyAsGalileoSays) {
  const json result = run_json("simulate scene.toml -o out.obj --points points.csv");
  expect_moved_cube("out.obj", {0, 0, -drop_after(0.25)});
  EXPECT_EQ(result["points"], 64);
  EXPECT_EQ(result["frames"], 4);
  EXPECT_GE(result["steps"].get<double>() * result["time_step"].get<double>(), 0.24);
  EXPECT_TRUE(result["ms"].contains("simulate") && result["ms"].contains("write"));
  const json& body = result["bodies"][0];
  EXPECT_NEAR(body["mass"].get<double>(), 1000, 1e-2);
  EXPECT_NEAR(body["momentum"][2].get<double>(), -1000 * 9.81 * 0.25, 1);

  const std::string points = file("points.csv");
  EXPECT_THAT(points, StartsWith("body,position_x,position_y,position_z,velocity_x,velocity_y,"
                                 "velocity_z,strain_xx,strain_yy,strain_zz,strain_xy,strain_yz,"
                                 "strain_zx,stress_xx,"));
  EXPECT_EQ(std::ranges::count(points, '\n'), 65);
  EXPECT_NEAR(last_row("points.csv").at(6), -9.81 * 0.25, 1e-3);
  EXPECT_FALSE(has("out.partial.obj"));
}

TEST_P(SimulateCommand, WritesEveryFrameAndAVideo) {
  const json result = run_json(
      "simulate scene.toml -o out_%04d.ply --points p_%d.npy --picture p_%02d.png --video out.y4m "
      "--size 32x24 --samples 1 --duration 0.2 --integrator rk4");
  EXPECT_EQ(result["integrator"], "rk4");
  for (int frame = 0; frame < 3; ++frame)
    expect_moved_cube(fmt::format("out_{:04}.ply", frame), {0, 0, -drop_after(0.1 * frame)});
  EXPECT_FALSE(has("out_0003.ply"));
  EXPECT_THAT(file("p_2.npy"), HasSubstr("('stress', '<f4', (6,))"));
  EXPECT_EQ(load_image(context(), folder.path() / "p_02.png").width(), 32);
  const std::string video = file("out.y4m");
  EXPECT_THAT(video, StartsWith("YUV4MPEG2 W32 H24 F10:1"));
  EXPECT_EQ(video.size() - video.find("FRAME"), 3 * (6 + 32 * 24 * 3 / 2));
}

TEST_P(SimulateCommand, JoinsBodiesAsNamedObjectsWithTheirOwnMaterials) {
  fs::create_directory(folder.path() / "other");
  folder.write("other/cube.obj", cube);
  folder.write("other/cube.mtl", "newmtl red\nKd 0.5 0 0\n");
  write_scene(R"(
    [[bodies]]
    name = "two\nv 9 9 9"
    mesh = "other/cube.obj"
    translate = [3, 0, 0]
    spacing = 0.25
    material = "rubber"
    young = 1e4
    [[bodies]]
    shape = { type = "box", size = [1, 1, 1] }
    translate = [6, 0, 0]
    refine = false
    spacing = 0.25
    material = "rubber"
    young = 1e4
  )");
  run_json("simulate scene.toml -o out.obj --points points.csv");
  expect_moved_cube("out.obj", {0, 0, -drop_after(0.25)});
  expect_moved_cube("out.obj", {3, 0, -drop_after(0.25)}, 8);
  const Mesh joined = mesh("out.obj");
  EXPECT_EQ(joined.positions.size(), 24);
  EXPECT_THAT(joined.objects, ElementsAre("body 0", "two_v 9 9 9", "body 2"));
  ASSERT_EQ(joined.parts.size(), 3);
  EXPECT_EQ(joined.materials.at(joined.parts[0].material).color.x, 1);
  EXPECT_EQ(joined.materials.at(joined.parts[1].material).color.x, 0.5);
  EXPECT_EQ(joined.parts[2].material, -1);
  const std::vector<Vec3i> uvs = download(joined.uv_triangles);
  EXPECT_THAT((std::array{uvs.at(0).x, uvs.at(12).x, uvs.at(24).x}), ElementsAre(0, 1, -1));
  EXPECT_EQ(download(joined.triangles).at(12), download(joined.triangles).at(0) + (Vec3i{8, 8, 8}));
  EXPECT_EQ(last_row("points.csv").at(0), 2);
}

TEST_P(SimulateCommand, KeepsTheDetailOfAFarBody) {
  write_scene("translate = [5e6, 0, 0]");
  run_json("simulate scene.toml -o out.obj --points points.csv");
  expect_moved_cube("out.obj", {5e6, 0, -drop_after(0.25)});
  EXPECT_NEAR(std::fmod(last_row("points.csv").at(1) - 5e6, 0.25), 0.125, 1e-3);
}

TEST_P(SimulateCommand, KeepsTheFramesBeforeItDiverges) {
  write_scene("pins = [{ min = [-1, -1, -1], max = [0.3, 2, 2] }]");
  folder.write("out.obj", "older");
  const Outcome outcome =
      run("simulate scene.toml -o out.obj --points p_%d.csv --picture p.png --video v.y4m "
          "--size 16x12 --samples 1 --fps 2 --time-step 0.5 --duration 100");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.error, HasSubstr("diverged"));
  EXPECT_THAT(outcome.error, HasSubstr("is kept in out.partial.obj"));
  EXPECT_EQ(file("out.obj"), "older");
  EXPECT_EQ(mesh("out.partial.obj").positions.size(), 8);
  EXPECT_TRUE(has("p_0.csv") && has("p.partial.png") && has("v.partial.y4m"));
  EXPECT_FALSE(has("p_200.csv") || has("p.png") || has("v.y4m"));
}

TEST_P(SimulateCommand, RefusesBadOutputsBeforeTheRun) {
  const auto refused = [&](const std::string& flags, int status, const std::string& message) {
    expect_failure("simulate scene.toml " + flags, status, message);
  };
  refused("-o cube.obj", 1, "never overwritten");
  refused("-o a_%d.obj --points a.txt", 1, "must end in .npy or .csv");
  refused("-o a_%d.fbx", 1, "not written");
  refused("-o a_%d.obj --video a.gif", 1, "must end in .mp4");
  refused("-o a_%d.obj --picture missing/a.png", 1, "its folder does not exist");
  refused("-o a_%d.csv --points a_2.csv", 1, "cannot share one file");
  refused("-o a_%d_%d.obj", 2, "two places");
  refused("-o - --json", 2, "standard output");
  refused("--integrator leapfrog", 2, "verlet, euler, rk4 or implicit");
  refused("--duration -1", 2, "--duration");
  refused("--picture a.png --size 0x5", 2, "0x5");
  refused("-o a.obj --size 5x5", 2, "--picture or --video");
  fs::create_symlink("cube.obj", folder.path() / "a_3.obj");
  refused("-o a_%d.obj", 1, "never overwritten");
  EXPECT_EQ(file("cube.obj"), cube);
}

}  // namespace
}  // namespace trilume
