// The memory limit bounds what a file can make the host allocate, and one cause gives one warning.

#include "cli/command_fixture.h"
#include "support/npy_file.h"
#include "support/picture_files.h"

namespace trilume {
namespace {

class LimitsTest : public CommandTest {
 protected:
  void expect_refusal(const std::string& arguments, const std::string& file,
                      Device device = Device::cpu()) {
    const Outcome outcome = run(arguments + " --memory-limit 3MB");
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_THAT(outcome.error, testing::ContainsRegex(file + "(:[0-9]+)?: out of memory on " +
                                                      device.name() + ": .*the limit is 3 MB"));
  }

  static std::string repeated(std::string_view pattern, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(pattern), i);
    return text;
  }

  /// Its pixels take 4 MB.
  void write_large_png(const fs::path& name) {
    folder.write(name, PngPicture{.width = 2000,
                                  .height = 2000,
                                  .color_type = 0,
                                  .values = std::vector<std::uint16_t>(4'000'000)}
                           .encode());
  }

  /// Writes a model that places 3,000 points `count` times, and its buffer.
  void write_instances(const fs::path& name, int count) {
    json model = json::parse(gltf_of_a_point);
    model["accessors"][0]["count"] = 3000;
    model["bufferViews"][0]["byteLength"] = model["buffers"][0]["byteLength"] = 36'000;
    model["nodes"] = json::array();
    for (int i = 0; i < count; ++i) model["nodes"].push_back({{"mesh", 0}});
    folder.write(name, model.dump());
    folder.write(name.parent_path() / "g.bin", std::string(36'000, '\0'));
  }
};

TEST_P(LimitsTest, PicturesAndFramesAreCounted) {
  write_large_png("large.png");
  expect_refusal("filter large.png -o out.png --gray", "large.png");
  expect_refusal("track large.png large.png -o out.csv", "large.png");
  // Its pixels fit, but not its coefficients as well.
  folder.write("scans.jpg", JpegPicture{.width = 1100,
                                        .height = 1100,
                                        .channels = 1,
                                        .progressive = true,
                                        .values = std::vector<std::uint8_t>(1'210'000)}
                                .encode());
  expect_refusal("filter scans.jpg -o out.png --gray", "scans.jpg");
  folder.write("bits.pbm", "P4 2000 2000\n" + std::string(500'000, '\0'));
  expect_refusal("filter bits.pbm -o out.png --gray", "bits.pbm");
  folder.write("bytes.npy", npy_file("'|i1'", "(1000, 1000)", std::vector<char>(1'000'000)));
  expect_refusal("filter bytes.npy -o out.npy --gray", "bytes.npy");
  folder.write("large.y4m", "YUV4MPEG2 W2000 H2000 Cmono\nFRAME\n" + std::string(4'000'000, 'a'));
  expect_refusal("track large.y4m -o out.csv", "large.y4m");
}

TEST_P(LimitsTest, ATextureIsCountedWhenDrawnButNotWhenCopied) {
  write_large_png("large.png");
  folder.write("a.mtl", "newmtl m\nmap_Kd large.png\n");
  folder.write("a.obj",
               "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  expect_refusal("render a.obj -o a.png --size 16x16", "large.png");
  fs::create_directories(folder.path() / "far/away");
  EXPECT_EQ(run("convert a.obj -o far/away/a.obj --memory-limit 3MB").status, 0);
}

TEST_P(LimitsTest, ModelsAndSceneFilesAreCounted) {
  write_instances("many.gltf", 100);
  expect_refusal("info many.gltf", "many.gltf", GetParam());
  folder.write("names.obj", repeated("usemtl m{}\n", 20'000) + std::string(square));
  expect_refusal("info names.obj", "names.obj");
  folder.write("list.toml", "a = [" + repeated("0,", 50'000) + "]\n");
  expect_refusal("simulate list.toml -o out.ply", "list.toml");
  expect_refusal("photons list.toml -o out.csv", "list.toml");
  folder.write("ball.toml",
               "[[solids]]\ninside = 'vacuum'\noutside = 'vacuum'\nshape = {type = 'sphere', "
               "radius = 1, segments = 2000}\n");
  expect_refusal("photons ball.toml -o out.csv", "ball.toml");
  folder.write("cameras.json", "[" + repeated("[],", 100'000) + "[]]");
  expect_refusal("render square.obj -o a.npz --use-cameras cameras.json", "cameras.json");
}

TEST_P(LimitsTest, AModelThatDoesNotFitFailsAlone) {
  fs::create_directory(folder.path() / "in");
  write_instances("in/a.gltf", 1);
  write_instances("in/b.gltf", 100);
  write_instances("in/c.gltf", 1);
  const Outcome outcome = run("info --each in --out-dir out --memory-limit 3MB --json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(json::parse(outcome.out)["done"], 2);
  EXPECT_THAT(outcome.error, HasSubstr("in/b.gltf: out of memory"));
  EXPECT_THAT(outcome.error, testing::Not(HasSubstr("b.gltf: in/b.gltf")));
}

TEST_P(LimitsTest, ManyModelsAndBodiesGiveOneWarning) {
  const auto expect_one = [&](const std::string& arguments, const std::string& cause) {
    const std::vector<std::string> given = run_json(arguments)["warnings"];
    EXPECT_THAT(given, testing::Contains(HasSubstr(cause)).Times(1));
    EXPECT_THAT(given, testing::Contains(testing::AllOf(
                           HasSubstr(cause), testing::EndsWith("(and 8 more like it)"))));
  };
  fs::create_directory(folder.path() / "in");
  for (int i = 0; i < 9; ++i) {
    folder.write(fmt::format("in/{}.obj", i), fmt::format("mtllib m{}.mtl\n{}", i, square));
  }
  expect_one("info --each in --out-dir out", "cannot read the material library");
  expect_one("render in/*.obj -o a.png --size 16x16", "cannot read the material library");
  folder.write("sunk.toml",
               "duration = 0\n[ground]\n" +
                   repeated("[[bodies]]\nshape = {{type = 'box', size = [0.5, 0.5, "
                            "0.5]}}\ntranslate = [{}, 0, 0]\nspacing = 0.1\nmaterial = 'rubber'\n",
                            9));
  expect_one("simulate sunk.toml -o out.ply", "below the ground");
}

TRILUME_ON_EACH_DEVICE(LimitsTest);

}  // namespace
}  // namespace trilume
