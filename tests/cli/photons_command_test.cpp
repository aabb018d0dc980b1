#include "cli/command_fixture.h"

namespace trilume {
namespace {

/// The square is one face of a cube round the source.
constexpr std::string_view scene = R"([surfaces.cathode]
detect = 0.25
absorb = 0.5
diffuse = 0.25
[[solids]]
mesh = "square.obj"
inside = "vacuum"
outside = "vacuum"
surface = "cathode"
placements = "sensors.csv"
sensor = true
sheet = true
[[sources]]
type = "isotropic"
position = [0, 0, 1]
wavelength = 400
photons = 60000
)";

class PhotonsCommand : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    folder.write("scene.toml", scene);
    folder.write("sensors.csv", "x,y,z,channel_id\n0,0,0,42\n");
  }
  std::string file(const std::string& name) { return read_whole_file(folder.path() / name); }
};
TRILUME_ON_EACH_DEVICE(PhotonsCommand);

TEST_P(PhotonsCommand, KeepsTheTexturesOfItsMeshes) {
  folder.write("wall.obj", fmt::format("mtllib wall.mtl\nusemtl m\n{}", square));
  folder.write("wall.mtl", "newmtl m\nmap_Kd wall.png\n");
  folder.write("wall.png", "a texture");
  std::string text(scene);
  folder.write("scene.toml", text.replace(text.find("square"), 6, "wall"));
  expect_failure("photons scene.toml --display wall.png", 1, "never overwritten");
  EXPECT_EQ(file("wall.png"), "a texture");
}

TEST_P(PhotonsCommand, ReportsFatesAndWritesHitsAndChannels) {
  const json result =
      run_json("photons scene.toml -o hits.csv --channels channels.csv --photons 1.2e5");
  const json& fates = result["fates"];
  const int detected = fates["detected"];
  EXPECT_EQ(result["photons"], 120'000);
  EXPECT_NEAR(detected, 5000, 280);
  EXPECT_EQ(detected + fates["surface_absorbed"].get<int>() + fates["escaped"].get<int>(), 120'000);
  EXPECT_EQ(fates["bulk_absorbed"], 0);
  EXPECT_EQ(fates["step_limit"], 0);
  EXPECT_GT(result["mean_detection_time"], 1 / 299.8);
  EXPECT_LT(result["mean_detection_time"], 1.733 / 299.8);
  EXPECT_THAT(
      file("hits.csv"),
      testing::StartsWith("event,photon,channel,time,wavelength,position_x,position_y,position_z,"
                          "direction_x,direction_y,direction_z,weight,flags\n"));
  EXPECT_EQ(std::ranges::count(file("hits.csv"), '\n'), detected + 1);
  EXPECT_THAT(file("channels.csv"), testing::EndsWith(fmt::format(",{0},{0},4\n", detected)));
  EXPECT_THAT(file("channels.csv"), HasSubstr("\n0,42,0.0033"));
  EXPECT_EQ(run("photons scene.toml -o - --photons 120000").out, file("hits.csv"));
  EXPECT_NE(run("photons scene.toml -o - --photons 120000 --seed 1").out, file("hits.csv"));
  EXPECT_TRUE(run_json("photons scene.toml --photons 0")["mean_detection_time"].is_null());
}

TEST_P(PhotonsCommand, ShardsFromAnyDeviceMergeIntoOneRun) {
  const json whole = run_json("photons scene.toml -o whole.npy");
  EXPECT_EQ(run("photons scene.toml -o part_0.npy --shard 0/2 --device cpu --threads 1").status, 0);
  EXPECT_EQ(run_json("photons scene.toml -o part_1.npy --shard 1/2")["skipped"], false);
  EXPECT_EQ(run_json("photons scene.toml -o part_1.npy --shard 1/2")["skipped"], true);
  const json merged = run_json("merge part_* -o merged.npy");
  EXPECT_TRUE(file("merged.npy") == file("whole.npy"));
  EXPECT_EQ(merged["fates"], whole["fates"]);
  expect_failure("merge part_1.npy -o other.npy", 1, "shard 0/2 of this run is missing");
  expect_failure("merge part_0.npy part_1.npy -o part_0.npy", 1, "never overwritten");
  expect_failure("photons scene.toml -o part_1.npy --shard 1/2 --seed 3", 1, "another seed");
  EXPECT_EQ(
      run_json("photons scene.toml -o part_1.npy --shard 1/2 --seed 3 --overwrite")["skipped"],
      false);
}

TEST_P(PhotonsCommand, DrawsItsPictures) {
  run_json(
      "photons scene.toml --display event.npy --hybrid lit.npy --light 0,0,1 --light-photons 1e4 "
      "--size 5x5 --eye 0,0,3 --up 0,1,0");
  EXPECT_GT(npy_value<std::uint8_t>("event.npy", 36), 240);
  EXPECT_LT(npy_value<std::uint8_t>("event.npy", 38), 60);
  EXPECT_GT(npy_value<std::uint8_t>("lit.npy", 36), 50);
}

TEST_P(PhotonsCommand, RefusesWhatItCannotDo) {
  expect_failure("photons scene.toml -o hits.txt", 1, "must end in .npy or .csv");
  expect_failure("photons scene.toml --channels sensors.csv", 1, "sensors.csv: this is an input");
  expect_failure("photons scene.toml -o a.csv --channels a.csv", 1, "two outputs");
  expect_failure("photons scene.toml --shard 2/2", 2, "is not I/N");
  expect_failure("photons scene.toml --photons -5", 2, "--photons");
  expect_failure("photons scene.toml --hybrid a.png", 2, "--hybrid needs --light");
  folder.write("bad.toml", std::string(scene) + "wavelenght = 3\n");
  expect_failure("photons bad.toml -o hits.npy", 1,
                 "bad.toml:18: unknown key 'wavelenght'; the nearest is 'wavelength'");
}

TEST_P(PhotonsCommand, KeepsAPartialFileWhenTheDiskFills) {
  const Outcome outcome =
      run("photons scene.toml -o hits.npy --photons 1e8 --threads 1 --memory-limit 100MB",
          "ulimit -f 4000;");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.error, HasSubstr("hits.npy: cannot write"));
  EXPECT_FALSE(fs::exists(folder.path() / "hits.npy"));
  const std::string kept = file("hits.partial.npy");
  const std::size_t header = kept.find('\n') + 1;
  constexpr std::size_t record_bytes = 72;
  EXPECT_THAT(kept.substr(0, header),
              HasSubstr(fmt::format("'shape': ({},)", (kept.size() - header) / record_bytes)));
  EXPECT_EQ((kept.size() - header) % record_bytes, 0);
}

}  // namespace
}  // namespace trilume
