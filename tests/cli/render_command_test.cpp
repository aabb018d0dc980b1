#include "trilume/core/matrix.h"
#include "trilume/io/image_file.h"

#include "cli/command_fixture.h"
#include "support/npz_reader.h"

namespace trilume {
namespace {

using testing::ElementsAre;

/// A square of side 4 in the plane z = 7, about x = 12 and y = 2.
constexpr std::string_view far_square = "v 10 0 7\nv 14 0 7\nv 14 4 7\nv 10 4 7\nf 1 2 3 4\n";

class RenderCommand : public CommandTest {
 protected:
  std::string bytes(const std::string& name) { return read_whole_file(folder.path() / name); }

  /// Carries each pixel back through the saved cameras and normalisation, as a user would.
  void expect_views_of_far_square(const std::string& name, int views) {
    auto arrays = read_npz(folder.path() / name);
    ASSERT_EQ(arrays["depth"].form, fmt::format("<f4 ({}, 12, 16)", views));
    ASSERT_EQ(arrays["normals"].form, fmt::format("<f4 ({}, 12, 16, 3)", views));
    ASSERT_EQ(arrays["K"].form, fmt::format("<f8 ({}, 3, 3)", views));
    ASSERT_EQ(arrays["world_to_camera"].form, fmt::format("<f8 ({}, 4, 4)", views));
    EXPECT_THAT(arrays["format_version"].values<int>(), ElementsAre(1));
    const auto depth = arrays["depth"].values<float>();
    const auto normals = arrays["normals"].values<Vec3f>();
    const auto k = arrays["K"].values<double>();
    const auto poses = arrays["world_to_camera"].values<Matrix4>();
    const Matrix4 normalization = arrays["normalization"].values<Matrix4>().at(0);
    int hits = 0;
    for (int i = 0; i < std::ssize(depth); ++i) {
      if (std::isinf(depth[i])) continue;
      ++hits;
      const int view = i / (16 * 12);
      const int row = i / 16 % 12;
      const Vec3d seen{(i % 16 - k[9 * view + 2]) / k[9 * view],
                       (row - k[9 * view + 5]) / k[9 * view + 4], 1};
      const Matrix4 to_file = affine_inverse(poses[view] * normalization);
      const Vec3d point = transform_point(to_file, seen * depth[i]);
      ASSERT_NEAR(point.z, 7, 1e-4);
      ASSERT_LE(max_component(absolute(point - Vec3d{12, 2, 7})), 2.001);
      ASSERT_EQ(normals[i], (Vec3f{0, 0, transform_point(to_file, {}).z > 7 ? 1.0f : -1.0f}));
    }
    EXPECT_GT(hits, 10 * views);
  }
};

TEST_P(RenderCommand, ViewsAreTheSameInEveryKindOfFile) {
  folder.write("far.obj", far_square);
  const json result = run_json(
      "render far.obj --views 70 --seed 3 --size 16x12 --normalize -o all.npz --maps "
      "color,depth,normals --depth stack.npy --normals %s_%03d.npy --cameras c.json");
  expect_views_of_far_square("all.npz", 70);
  auto arrays = read_npz(folder.path() / "all.npz");
  EXPECT_EQ(arrays["color"].form, "|u1 (70, 12, 16, 3)");
  EXPECT_EQ(parse_npy(bytes("stack.npy")).form, arrays["depth"].form);
  EXPECT_TRUE(parse_npy(bytes("stack.npy")).bytes == arrays["depth"].bytes);
  EXPECT_TRUE(arrays["normals"].bytes.ends_with(parse_npy(bytes("%s_069.npy")).bytes));
  const json cameras = json::parse(bytes("c.json"));
  EXPECT_EQ(cameras["cameras"], result["cameras"]);
  EXPECT_EQ(cameras["normalization"][0], json({0.25, 0, 0, -3}));

  run_json("render far.obj --use-cameras c.json --normalize -o %d.png --depth again.npy");
  EXPECT_TRUE(bytes("again.npy") == bytes("stack.npy"));
  const auto last = download(load_image(context(), folder.path() / "69.png").values());
  EXPECT_TRUE(arrays["color"].bytes.ends_with(std::string(last.begin(), last.end())));
}

TEST_P(RenderCommand, ThereCanBeMoreViewsThanOpenFiles) {
  EXPECT_EQ(run("render square.obj --turntable 400 --size 2x2 -o t%d.png", "ulimit -n 256;").status,
            0);
  EXPECT_TRUE(fs::exists(folder.path() / "t399.png"));
}

TEST_P(RenderCommand, SavedCamerasBringTheirNormalization) {
  folder.write("far.obj", far_square);
  run_json("render far.obj --views 5 --size 16x12 --normalize --depth first.npy --cameras c.json");
  const json result = run_json("render far.obj --use-cameras c.json -o a.npz --depth again.npy");
  EXPECT_EQ(result["normalization"][0], json({0.25, 0, 0, -3}));
  EXPECT_TRUE(bytes("again.npy") == bytes("first.npy"));
  expect_views_of_far_square("a.npz", 5);

  folder.write("list", "far.obj");
  run_json("render --each list --out-dir out --use-cameras c.json");
  expect_views_of_far_square("out/far.npz", 5);
  EXPECT_EQ(
      run_json("render square.obj --use-cameras c.json --normalize -o a.npz")["normalization"][0],
      json({0.5, 0, 0, 0}));

  json cameras = json::parse(bytes("c.json"));
  cameras["normalization"][0][0] = 0;
  folder.write("c.json", cameras.dump());
  expect_failure("render far.obj --use-cameras c.json -o b.npz", 1,
                 "c.json: normalization must have an inverse");
}

TEST_P(RenderCommand, AnInterruptedRunLeavesNoFiles) {
  fs::create_directory(folder.path() / "out");
  // The signal comes once the first temporary file is there.
  const Outcome outcome = run(
      "render square.obj --turntable 20000 --size 64x64 -o out/%d.png",
      R"sh(sh -c '(while kill -0 $$ && [ -z "$(ls -A out)" ]; do sleep 0.01; done; kill -INT $$) &)sh"
      R"sh( exec env --default-signal=INT "$@"' sh)sh");
  EXPECT_THAT(outcome.error, HasSubstr("interrupted"));
  EXPECT_TRUE(fs::is_empty(folder.path() / "out"));
}

TEST_P(RenderCommand, FilesAreNamedAsTheReportSays) {
  const std::string command = "render square.obj --size 8x8 ";
  EXPECT_THAT(run(command + "-o 50%done.png --cameras 50%done.json").out,
              HasSubstr("Wrote 50%done.png, 50%done.json:"));
  EXPECT_THAT(run(command + "--views 2 -o 50%done_%02d.png").out,
              HasSubstr("Wrote 50%done_00.png to 50%done_01.png:"));
  for (const char* name : {"50%done.png", "50%done.json", "50%done_00.png", "50%done_01.png"})
    EXPECT_TRUE(fs::exists(folder.path() / name)) << name;
  expect_failure(command + "--views 2 -o 9%done.png", 2, "holds one view; number the files");
}

TEST_P(RenderCommand, BlankViewsAreNamed) {
  // Views 1 and 3 see the square edge on, from between the pixels' centres.
  for (const char* output : {"--depth", "--normals", "--ids", "--no-floor-shadow -o",
                             "--transparent --no-floor-shadow -o"}) {
    const json result = run_json(
        fmt::format("render square.obj --turntable 4 --eye 0,0,5 --size 8x8 {} a.npy", output));
    EXPECT_EQ(result["warnings"], json({"2 of 4 views are blank: 1, 3"})) << output;
  }
}

TEST_P(RenderCommand, MapsAloneSeeThroughAClearMaterialUnlessTheyAreSolid) {
  folder.write("t.mtl", "newmtl m\nd 0\n");
  folder.write("t.obj", "mtllib t.mtl\nusemtl m\n" + std::string(square));
  const std::string command = "render t.obj --size 1x1 --eye 0,0,3 --depth d.csv";
  EXPECT_THAT(run(command).error, HasSubstr("mesh 0 is invisible"));
  EXPECT_EQ(bytes("d.csv"), "inf\n");
  EXPECT_EQ(run(command + " --solid-maps").error, "");
  EXPECT_EQ(bytes("d.csv"), "3\n");
}

TEST_P(RenderCommand, OneViewIsNumberZeroAndAMissingTextureWarnsOnce) {
  folder.write("t.mtl", "newmtl m\nmap_Kd none.png\n");
  folder.write("t.obj",
               "mtllib t.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  EXPECT_EQ(run_json("render t.obj --size 8x8 -o v%03d.png")["warnings"],
            json({"t.mtl:2: cannot find the texture none.png"}));
  EXPECT_EQ(load_image(context(), folder.path() / "v000.png").width(), 8);
}

TEST_P(RenderCommand, CamerasOfVersion1StillOpen) {
  folder.write("c.json", R"({"trilume_cameras":1,"width":2,"height":1,"cameras":[
      {"K":[[2,0,0],[0,2,0],[0,0,1]],
       "world_to_camera":[[1,0,0,0],[0,1,0,0],[0,0,1,3],[0,0,0,1]]}]})");
  run_json("render square.obj --use-cameras c.json --depth d.csv");
  EXPECT_EQ(bytes("d.csv"), "3,inf\n");
}

TEST_P(RenderCommand, FlagsSetThePicturesColours) {
  const auto row = [&](const std::string& flags) {
    run_json("render square.obj -o a.npy --size 2x1 --samples 1 --eye 1,0,2 --look-at 1,0,0 " +
             flags);
    return parse_npy(bytes("a.npy")).values<std::uint8_t>();
  };
  EXPECT_THAT(row("--shading unlit --instance-colors '#102030' --background 0,0.2,1"),
              ElementsAre(16, 32, 48, 0, 51, 255));
  EXPECT_THAT(row("--shading unlit --instance-colors FF000080 --opacity 0.5 --transparent"),
              ElementsAre(255, 0, 0, 64, 0, 0, 0, 0));
  // 0.3 times the cosine of 15 degrees, in sRGB.
  EXPECT_THAT(row("--see-through --instance-colors white --background black"),
              ElementsAre(147, 147, 147, 0, 0, 0));
}

TEST_P(RenderCommand, ATrainingSetDoesNotDependOnShardsThreadsOrRestarts) {
  fs::create_directory(folder.path() / "in");
  for (int i = 0; i < 9; ++i) folder.write(fmt::format("in/{}.obj", i), far_square);
  const std::string command = "render --each in --views 5 --size 16x12 --normalize --out-dir ";
  EXPECT_EQ(run_json(command + "whole")["done"], 9);
  expect_views_of_far_square("whole/8.npz", 5);
  EXPECT_FALSE(bytes("whole/0.npz") == bytes("whole/1.npz"));
  EXPECT_EQ(run_json(command + "parts --shard 1/2 --threads 1")["done"], 4);
  EXPECT_EQ(run_json(command + "parts")["skipped"], 4);
  for (int i = 0; i < 9; ++i) {
    EXPECT_TRUE(bytes(fmt::format("whole/{}.npz", i)) == bytes(fmt::format("parts/{}.npz", i)));
  }
  expect_failure(command + "parts --seed 1", 1, "other options");

  const auto seed = read_npz(folder.path() / "whole/3.npz")["seed"].values<std::uint64_t>().at(0);
  run_json(
      fmt::format("render in/3.obj --views 5 --size 16x12 --normalize --seed {} -o 3.npz", seed));
  EXPECT_TRUE(bytes("3.npz") == bytes("whole/3.npz"));
}

TEST_P(RenderCommand, DrawsPointCloudsAsDiscs) {
  std::string cloud;
  for (int i = 0; i < 25; ++i) cloud += fmt::format("{} {} 0\n", i % 5, i / 5);
  folder.write("cloud.xyz", cloud);
  const std::string view = "render cloud.xyz --size 1x1 --up 0,1,0 --depth d.npy --ids i.npy ";
  const std::string beside_point_13 = view + "--eye 3.1,2.3,4 --look-at 3.1,2.3,0";
  EXPECT_EQ(run_json(beside_point_13)["triangles"], 100);
  EXPECT_NEAR(npy_value<float>("d.npy", 0), 4, 1e-5);
  run_json(beside_point_13 + " --point-radius 0.4");
  EXPECT_EQ(npy_value<int>("i.npy", 1) / 4, 13);
  run_json(beside_point_13 + " --point-radius 0.3");
  EXPECT_EQ(npy_value<int>("i.npy", 1), -1);

  folder.write("line.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n");
  expect_failure("render line.obj -o a.png", 1, "line.obj: the file has no faces, and lines");
  expect_failure(view + "--point-radius 0", 2, "the radius must be positive");
}

TEST_P(RenderCommand, AFailedWriteIsRecordedAgainstItsOwnModel) {
  fs::create_directory(folder.path() / "in");
  // Only b is in sight, and its maps are too large for the limit.
  for (const char* name : {"in/a.obj", "in/d.obj"}) folder.write(name, far_square);
  folder.write("in/b.obj", square);
  folder.write("in/c.obj", "v 0 0 0\n");
  const std::string command =
      "render --each in --out-dir out --size 256x256 --eye 1,2,2 --look-at 0,0,0";
  const Outcome outcome = run(command + " --json --quiet", "ulimit -f 64;");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.error,
            "out/b.npz: cannot write: file too large\n"
            "in/c.obj: the file has no faces, and a single point needs --point-radius\n");
  EXPECT_EQ(json::parse(outcome.out)["warnings"],
            json({"in/a.obj: the view is blank: it shows only the background",
                  "in/d.obj: the view is blank: it shows only the background"}));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path() / "out"), {}), 3);
  EXPECT_THAT(run(command).out, HasSubstr("1 done, 2 done before, 1 failed"));
}

TEST_P(RenderCommand, FaultsAreRefusedBeforeTheModelIsRead) {
  const auto refused = [&](const std::string& flags, int status, const std::string& message) {
    expect_failure("render none.obj " + flags, status, message);
  };
  refused("--views 2 -o a.png", 2, "view_%03d.png");
  refused("--views 2 -o %d%d.png", 2, "two places");
  refused("--views 2 -o no/%d.png", 1, "folder does not exist");
  refused("--views 2 -o %d.gif", 1, "must end in .png");
  refused("--views 11 --depth %d.npy --ids %02d.npy", 1, "10.npy: two outputs");
  refused("--views 2 -o %d.npz", 2, "takes no number");
  refused("--transparent -o a.npz", 2, "needs color in --maps");
  refused("--samples 4 --depth a.npy", 2, "--samples shapes the colour picture");
  refused("-o %d.npz", 2, "takes no number");
  refused("--views 0 -o a.npz", 2, "not 0");
  refused("--views 2 --turntable 2 -o a.npz", 2, "only one of");
  refused("--seed 2 -o a.png", 2, "--seed needs --views");
  refused("--maps depth -o a.png", 2, "--maps needs");
  refused("--maps deep -o a.npz", 2, "'deep' is not color, depth, normals or ids");
  refused("--instance-colors ff0000,own -o a.png", 2, "2 colours for 1 mesh");
  refused("--instance-colors 255,0,0 -o a.png", 2, "'255' is not RRGGBB");
  refused("--background 255,0,0 -o a.png", 2, "from 0 to 1");
  refused("--layers 0 -o a.png", 2, "layers must be");
  refused("square.obj --normalize -o a.png", 2, "one mesh");
  expect_failure("render --each . --out-dir out -o a.png", 2, "--each takes");
  folder.write("c.json", R"({"width":2,"height":1,"cameras":[{"K":[[2,0,0],[0,2,0]]}]})");
  refused("--use-cameras c.json -o a.png", 1, "c.json: camera 0: K must be 3 rows");
  folder.write("c.json", "{\n}}");
  refused("--use-cameras c.json -o a.png", 1, "c.json:2: the JSON is malformed");
}

TEST_P(RenderCommand, NoViewReplacesATexture) {
  folder.write("t.mtl", "newmtl m\nmap_Kd t1.png\n");
  folder.write("t.obj", "mtllib t.mtl\nusemtl m\n" + std::string(square));
  folder.write("t1.png", "kept");
  expect_failure("render t.obj --turntable 3 -o t%d.png", 1, "t1.png: this is a part of the input");
}

TRILUME_ON_EACH_DEVICE(RenderCommand);

}  // namespace
}  // namespace trilume
