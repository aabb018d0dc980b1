// Who may write a folder of many models, and what a restart does again.

#include <set>
#include <sstream>

#include "trilume/pipeline/convert.h"
#include "trilume/pipeline/info.h"
#include "trilume/pipeline/views.h"

#include "cli/command_fixture.h"

namespace trilume {
namespace {

class Restart : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    fs::create_directory(at("in"));
    for (const char* name : {"in/a.obj", "in/100%dry.obj"}) folder.write(name, square);
  }

  fs::path at(const std::string& name) const { return folder.path() / name; }
  Batch batch(int shard = 0, int shards = 1) const {
    return {.source = at("in"), .out_dir = at("out"), .shard = {shard, shards}};
  }
  /// Returns how many models were converted.
  Index convert_all() { return convert_each(context(), batch()).done; }

  /// Calls `work` while a conversion has its shard.
  void while_converting(const Batch& running, const std::function<void()>& work) {
    const JobContext where([&](double) -> Context& {
      work();
      return context();
    });
    convert_each(where, running);
  }

  /// Changes one bit of a file, and so not its size.
  void damage(const std::string& name) {
    std::string bytes = read_whole_file(at(name));
    bytes[bytes.size() - 2] ^= 1;
    folder.write(name, bytes);
  }
};

TEST_P(Restart, ASecondRunIsRefusedJustWhereItsModelsOverlap) {
  const std::array<int, 2> shards[] = {{0, 1}, {0, 2}, {1, 2}, {1, 3}, {1, 4}, {2, 4}, {4, 6}};
  for (const std::array<int, 2>& first : shards) {
    while_converting(batch(first[0], first[1]), [&] {
      for (const auto& [shard, count] : shards) {
        bool overlaps = false;
        for (int model = 0; model < 12; ++model)
          overlaps |= model % first[1] == first[0] && model % count == shard;
        bool is_refused = false;
        try {
          convert_each(context(), batch(shard, count));
        } catch (const FileError& error) {
          is_refused = true;
          EXPECT_THAT(error.what(), HasSubstr("out: another run is writing"));
        }
        EXPECT_EQ(is_refused, overlaps)
            << first[0] << '/' << first[1] << ' ' << shard << '/' << count;
      }
    });
  }
}

TEST_P(Restart, TheCommandIsRefusedWhileAProgramHasTheFolder) {
  while_converting(batch(0, 2), [&] {
    const std::string command = "convert --each in --out-dir ./out/ ";
    expect_failure(command, 1, "another run is writing shard 0/2 of this folder; it is process");
    expect_failure(command + "--shard 1/2 --scale 1000", 1, "with other options");
    EXPECT_EQ(run_json(command + "--shard 1/2")["done"], 1);
  });
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(at("out"))) names.insert(entry.path().filename());
  EXPECT_THAT(names, testing::ElementsAre("100%dry.obj", "a.obj", "manifest-0-of-2.jsonl",
                                          "manifest-1-of-2.jsonl"));
}

TEST_P(Restart, AChangeThatKeepsAnOutputsSizeIsSeenAndACopyIsNoChange) {
  std::string large(square);
  for (int i = 0; i < 10'000; ++i) large += fmt::format("v {} 0 0\n", i);
  folder.write("in/large.obj", large);
  EXPECT_EQ(convert_all(), 3);
  for (const char* name : {"out/a.obj", "out/large.obj"}) {
    const std::string good = read_whole_file(at(name));
    damage(name);
    EXPECT_EQ(convert_all(), 1) << name;
    EXPECT_TRUE(read_whole_file(at(name)) == good);
  }
  fs::rename(at("out"), at("old"));
  fs::copy(at("old"), at("out"));
  EXPECT_EQ(convert_all(), 0);
}

TEST_P(Restart, ASideFileThatHasChangedOrGoneIsWrittenAgain) {
  folder.write("in/a.obj", "mtllib a.mtl\nusemtl m\n" + std::string(square));
  folder.write("in/a.mtl", "newmtl m\nKd 1 0 0\n");
  const auto color = [&] { return load_mesh(context(), at("out/a.obj")).materials.at(0).color; };
  EXPECT_EQ(convert_all(), 2);
  fs::remove(at("out/a.mtl"));
  EXPECT_EQ(convert_all(), 1);
  damage("out/a.mtl");
  EXPECT_EQ(convert_all(), 1);
  EXPECT_EQ(color(), (Vec3f{1, 0, 0}));
  EXPECT_EQ(convert_all(), 0);
}

TEST_P(Restart, ARecordOfTheFirstReleaseDoesNotHideAMissingLibrary) {
  folder.write("in/a.obj", "mtllib a.mtl\nusemtl m\n" + std::string(square));
  folder.write("in/a.mtl", "newmtl m\nKd 1 0 0\n");
  convert_all();
  std::istringstream lines(read_whole_file(at("out/manifest.jsonl")));
  std::string released;
  for (std::string line; std::getline(lines, line);) {
    auto record = nlohmann::ordered_json::parse(line);
    record.erase("written");
    released += record.dump() + '\n';
  }
  folder.write("out/manifest.jsonl", released);
  EXPECT_EQ(convert_all(), 0);
  fs::remove(at("out/a.mtl"));
  EXPECT_EQ(convert_all(), 1);
}

TEST_P(Restart, AMissingLibraryIsSeenWhenItAppearsUnderAnyName) {
  const std::string latin1 = "caf\xE9.mtl";
  folder.write("in/a.obj", "mtllib " + latin1 + "\nusemtl m\n" + std::string(square));
  context().on_warning([](const std::string&) {});
  EXPECT_EQ(info_each(context(), batch()).done, 2);
  EXPECT_EQ(info_each(context(), batch()).done, 0);
  folder.write("in/" + latin1, "newmtl m\nKd 1 0 0\n");
  EXPECT_EQ(info_each(context(), batch()).done, 1);
  EXPECT_EQ(info_each(context(), batch()).done, 0);
}

TEST_P(Restart, AMissingLibraryIsSeenWhereverItWouldNowBeFound) {
  context().on_warning([](const std::string&) {});
  const std::pair<std::string, fs::path> cases[] = {{"lost/a.mtl", "in/a.mtl"},
                                                    {"b%20b.mtl", "in/b b.mtl"},
                                                    {"C:/work/c.mtl", "in/work/c.mtl"},
                                                    {"C:/work/d.mtl", "materials/d.mtl"}};
  for (const auto& [name, place] : cases) {
    SCOPED_TRACE(name);
    folder.write("in/a.obj", "mtllib " + name + "\nusemtl m\n" + std::string(square));
    convert_all();
    EXPECT_EQ(convert_all(), 0);
    fs::create_directories(at(place).parent_path());
    folder.write(place, "newmtl m\nKd 1 0 0\n");
    EXPECT_EQ(convert_all(), 1);
    EXPECT_EQ(load_mesh(context(), at("out/a.obj")).materials.at(0).color, (Vec3f{1, 0, 0}));
  }
  // The data set can still be moved.
  fs::create_directory(at("moved"));
  for (const std::string name : {"in", "materials"}) fs::rename(at(name), at("moved/" + name));
  EXPECT_EQ(convert_each(context(), {.source = at("moved/in"), .out_dir = at("out")}).done, 0);
}

TEST_P(Restart, ChangedCamerasRedoEveryModelButOtherCamerasAreRefused) {
  const auto save = [&](const std::string& name, int width) {
    save_cameras({{Camera{width, 1, 2, 2, 0, 0, Matrix4::translation({0, 0, 3})}}}, at(name));
  };
  const std::string command = "render --each in --use-cameras c.json --out-dir ";
  save("c.json", 2);
  for (const char* shard : {"0/2", "1/2"}) run_json(command + "out --shard " + shard);
  save("other.json", 3);
  expect_failure("render --each in --use-cameras other.json --out-dir out", 1, "other options");
  save("c.json", 16);
  expect_failure(command + "out --normalize", 1, "other options");
  EXPECT_EQ(run_json(command + "out --shard 0/2")["done"], 1);
  EXPECT_EQ(run_json(command + "out")["done"], 1);
  EXPECT_EQ(run_json(command + "out")["skipped"], 2);
  run_json(command + "fresh");
  for (const std::string name : {"/a.npz", "/100%dry.npz"})
    EXPECT_TRUE(read_whole_file(at("out" + name)) == read_whole_file(at("fresh" + name)));
}

TEST_P(Restart, AnOutputThatHasBecomeALinkIsNotWrittenThrough) {
  convert_all();
  fs::rename(at("out/a.obj"), at("archived.obj"));
  fs::create_symlink(at("archived.obj"), at("out/a.obj"));
  const std::string good = read_whole_file(at("archived.obj"));
  folder.write("in/a.obj", "v 1 2 3\n");
  EXPECT_EQ(convert_all(), 1);
  EXPECT_EQ(read_whole_file(at("out/a.obj")), "v 1 2 3\n");
  EXPECT_EQ(read_whole_file(at("archived.obj")), good);
}

TEST_P(Restart, AStaleOutputReplacesNoEarlierOne) {
  convert_all();
  const std::string good = read_whole_file(at("out/a.obj"));
  folder.write("out/a.obj.stale", "earlier");
  folder.write("in/a.obj", "f 1 2 3\n");
  EXPECT_THAT(run("convert --each in --out-dir out").error, HasSubstr("now out/a.obj.stale-2"));
  EXPECT_EQ(read_whole_file(at("out/a.obj.stale")), "earlier");
  EXPECT_EQ(read_whole_file(at("out/a.obj.stale-2")), good);
}

TRILUME_ON_EACH_DEVICE(Restart);

}  // namespace
}  // namespace trilume
