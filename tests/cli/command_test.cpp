#include "cli/command_fixture.h"

namespace trilume {
namespace {

using testing::StartsWith;
using Command = CommandTest;

TEST_P(Command, Devices) {
  const json result = run_json("devices");
  EXPECT_EQ(result["devices"][0]["name"], "cpu");
  EXPECT_EQ(result["cuda_problem"].is_null(), result["devices"].size() > 1);
  expect_failure("devices --device cuda:99", 1, "cannot use cuda:99: ");
}

TEST_P(Command, Info) {
  folder.write(
      "a \xFF.obj",
      "mtllib gone.mtl\no \xFF\nv 0.1 0 0\nv 2 0 0\nv 2 3 0\nv 9 9 9\nvt 0 0\nf 1 2 3\nf 3 2 1/1");
  const json result = run_json("info a?*.obj");
  EXPECT_EQ(result["positions"], 4);
  EXPECT_EQ(result["triangles"], 2);
  EXPECT_EQ(result["vertices"], 4);
  EXPECT_EQ(result["bbox"], json::parse("[[0.1, 0, 0], [9, 9, 9]]"));
  EXPECT_NEAR(result["area"], 5.7, 1e-6);
  EXPECT_EQ(result["closed"], true);
  EXPECT_THAT(result["warnings"][0].get<std::string>(), HasSubstr("gone.mtl"));
  EXPECT_THAT(run("info -", "cat square.obj |").out, HasSubstr("triangles  2\n"));
}

TEST_P(Command, ConvertAppliesItsStepsInOrder) {
  folder.write("a.obj", "v 1 0 0\nv 0 1 0\nv 0 0 1\nv 1 0 0\nf 4 2 3\n");
  for (const char* matrix : {"-1,0,0,0,0,1,0,0,0,0,1,5,0,0,0,1", "-1 0 0 0 0 1 0 0 0 0 1 5"}) {
    EXPECT_EQ(run(fmt::format("convert --weld --matrix {} a.obj --translate -1,0,.5 --rotate "
                              "90,0,90 --scale 2 -o -",
                              matrix))
                  .out,
              "v 1 2 5.5\nv 1 0 7.5\nv -1 0 5.5\nf 1 3 2\n");
  }
}

TEST_P(Command, EveryFormatGoesThroughAPipe) {
  for (const char* format :
       {"obj", "ply", "ply --ascii", "stl", "stl --ascii", "csv", "xyz", "pts"}) {
    folder.write("piped",
                 run(fmt::format("convert square.obj -o /dev/stdout --format {}", format)).out);
    EXPECT_THAT(run("info - --read-budget 80", "cat piped |").out, HasSubstr("-1,-1,0 to 1,1,0"))
        << format;
  }
}

TEST_P(Command, PtsIsAFormatLikeAnyOther) {
  const std::string scan = "2\n1 2 3 -7 255 0 10\n4 5 6.5 9 0 128 0\n";
  folder.write("in/scan.pts", scan);
  EXPECT_EQ(run("convert in/scan.pts -o - --format pts").out, scan);
  EXPECT_EQ(run("convert - -o - --input-format pts --format pts", "tail -n 2 in/scan.pts |").out,
            scan);
  folder.write("in/point.obj", "v 1 2 3\n");
  run("convert --each in --out-dir all --format pts");
  EXPECT_EQ(read_whole_file(folder.path() / "all/scan.pts"), scan);
  EXPECT_EQ(read_whole_file(folder.path() / "all/point.pts"), "1\n1 2 3\n");
  run("convert in/point.obj -o plain.pts --format xyz");
  EXPECT_EQ(read_whole_file(folder.path() / "plain.pts"), "1 2 3\n");
}

TEST_P(Command, ConvertNamesTheTurnThatKeepsAModelUpright) {
  const auto summary = [&](const std::string& arguments) {
    return run("convert " + arguments).out;
  };
  // Each of these points lies straight up from zero, by the custom of its format.
  folder.write("top.obj", "v 0 1 0\n");
  folder.write("top.xyz", "0 0 1\n");
  EXPECT_THAT(summary("top.obj -o a.xyz"), HasSubstr("--rotate=90,0,0 "));
  EXPECT_EQ(summary("top.obj -o - --format xyz --rotate=90,0,0"), "0 0 1\n");
  EXPECT_THAT(summary("top.xyz -o a.obj"), HasSubstr("--rotate=-90,0,0 "));
  EXPECT_EQ(summary("top.xyz -o - --rotate=-90,0,0"), "v 0 1 0\n");
  for (const char* quiet : {"top.obj -o a.obj", "top.xyz -o a.ply", "top.xyz -o a.glb",
                            "top.obj -o a.ply --rotate 90,0,0"}) {
    EXPECT_THAT(summary(quiet),
                testing::AllOf(StartsWith("Wrote"), testing::Not(HasSubstr("upright"))));
  }
  EXPECT_THAT(run_json("convert top.obj -o a.ply")["warnings"], testing::IsEmpty());
}

TEST_P(Command, RenderWritesEveryOutput) {
  const json result = run_json(
      "render square.obj square.obj -o a.png --size 9x5 --eye 0,0,-4 --look-at 0,0,0 --up 0,1,0 "
      "--fov 90 --depth d.npy --normals n.npy --ids i.npy");
  EXPECT_EQ(result["triangles"], 4);
  EXPECT_NEAR(result["camera"]["K"][1][1], 2.5, 1e-12);
  EXPECT_EQ(result["camera"]["world_to_camera"][2], json::parse("[0, 0, 1, 4]"));
  EXPECT_THAT(read_whole_file(folder.path() / "a.png"), StartsWith("\x89PNG"));
  EXPECT_EQ(npy_value<float>("d.npy", 22), 4);
  EXPECT_EQ(npy_value<float>("d.npy", 0), INFINITY);
  EXPECT_EQ(npy_value<Vec3f>("n.npy", 22), (Vec3f{0, 0, -1}));
  EXPECT_EQ(npy_value<Vec2i>("i.npy", 22), (Vec2i{0, 0}));
  EXPECT_EQ(npy_value<Vec2i>("i.npy", 44), (Vec2i{-1, -1}));
  EXPECT_THAT(run("render square.obj -o - --size 8x8").out,
              testing::EndsWith("IEND\xAE\x42\x60\x82"));
  EXPECT_EQ(run("render square.obj -o b.png --size 8x8 --quiet").out, "");
}

TEST_P(Command, BadInputIsOneLineAndStatus1) {
  folder.write("bad.obj", "v 0 0 0\nf 1 1 2\n");
  folder.write("points.obj", "v 0 0 0\n");
  fs::create_symlink("square.obj", folder.path() / "link.obj");
  expect_failure("render bad.obj -o a.png", 1, "bad.obj:2: ");
  expect_failure("render points.obj -o a.png", 1, "points.obj: the file has no faces");
  expect_failure("info 'no\nfile.obj'", 1, "no\\x0afile.obj: cannot open");
  expect_failure("render square.obj -o a.png --size 0x5", 2, "0x5");
  expect_failure("render square.obj -o a.png --fov -3", 2, "field of view");
  expect_failure("render square.obj -o a.png --eye 1,1,1 --look-at 1,1,1", 2, "the eye is at");
  expect_failure("render square.obj -o a.gif", 1, "a.gif: the name must end in .png");
  expect_failure("render square.obj -o a.png --depth no/d.npy", 1, "no/d.npy: cannot write");
  expect_failure("render square.obj --depth a.npy --ids ./a.npy", 1, "two outputs");
  expect_failure("render square.obj -o a.png --memory-limit 1MB", 1, "out of memory");
  expect_failure("render square.obj -o a.png --size 99x99 --depth d.npy", 1, "d.npy: cannot write",
                 "ulimit -f 40;");
  expect_failure("convert square.obj -o link.obj", 1, "never overwritten");
  expect_failure("convert - -o square.obj <square.obj", 1, "never overwritten");
  expect_failure("convert square.obj -o a.obj --scale 0", 2, "singular");
  expect_failure("info square.obj >/dev/full", 1, "standard output: cannot write");
  EXPECT_THAT(json::parse(run("info bad.obj --json").out)["error"].get<std::string>(),
              StartsWith("bad.obj:2: "));
}

TEST_P(Command, KeepsTheFilesThatAnInputIsMadeFrom) {
  folder.write("a.obj", fmt::format("mtllib a.mtl\nusemtl m\n{}", square));
  folder.write("a.mtl", "newmtl m\nmap_Kd a.png\n");
  folder.write("a.png", "a texture");
  folder.write("g.bin", std::string(12, '\0'));
  folder.write("g.gltf", gltf_of_a_point);
  expect_failure("convert a.obj -o a.mtl --format obj", 1, "a.mtl: this is a part of the input");
  expect_failure("render a.obj -o a.png", 1, "a.png: this is a part of the input");
  std::filesystem::create_hard_link(folder.path() / "a.png", folder.path() / "b.png");
  expect_failure("render a.obj -o b.png", 1, "b.png: this is a part of the input");
  expect_failure("convert g.gltf -o g.bin --format ply", 1, "g.bin: this is a part of the input");
  EXPECT_EQ(read_whole_file(folder.path() / "g.bin"), std::string(12, '\0'));
}

TEST_P(Command, BadUsageIsOneLineAndStatus2) {
  expect_failure("draw square.obj", 2, "there is no command 'draw'");
  expect_failure("render square.obj", 2, "give an output");
  expect_failure("render square.obj -o a.png --eye 1,2", 2, "--eye: '1,2' is not three numbers");
  expect_failure("render square.obj -o a.png --size big", 2, "--size");
  expect_failure("render square.obj -o - --json", 2, "standard output");
  expect_failure("convert square.obj -o a.obj --scale 1,5", 2, "--scale");
  expect_failure("convert square.obj -o a.obj --scale 2 --scale 3", 2, "--scale");
  expect_failure("info square.obj --device gpu", 2, "--device");
  expect_failure("info", 2, "MESH");
}

TEST_P(Command, EveryHelpHasExamples) {
  for (const std::string name : {"devices", "info", "convert", "render"}) {
    EXPECT_THAT(run(name + " --help").out, HasSubstr("Examples:\n  trilume " + name));
  }
}

TRILUME_ON_EACH_DEVICE(Command);

}  // namespace
}  // namespace trilume
