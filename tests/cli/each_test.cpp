#include <sstream>

#include "cli/command_fixture.h"

namespace trilume {
namespace {

class Each : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    fs::create_directories(folder.path() / "in/sub");
    for (const char* name : {"in/a.obj", "in/b.OBJ", "in/sub/a.obj", "in/sub/z.obj"})
      folder.write(name, square);
    folder.write("in/README.txt", "not a model");
  }

  /// By output.
  json manifest(const std::string& name) {
    std::istringstream lines(read_whole_file(folder.path() / "out" / name));
    json records = json::object();
    for (std::string line; std::getline(lines, line);) {
      const json record = json::parse(line);
      if (record.contains("output")) records[record["output"].get<std::string>()] = record;
    }
    return records;
  }
};

TEST_P(Each, ABadModelIsRecordedAndARestartDoesOnlyWhatIsLeft) {
  folder.write("in/b.OBJ", "v 0 0 0\nf 1 2 3\n");
  const std::string command = "info --each in/ --out-dir out";
  const Outcome first = run(command + " --json");
  EXPECT_EQ(first.status, 1);
  EXPECT_EQ(json::parse(first.out)["done"], 3);
  EXPECT_EQ(json::parse(read_whole_file(folder.path() / "out/sub/z.json"))["area"], 4);
  EXPECT_FALSE(fs::exists(folder.path() / "out/b.json"));
  EXPECT_THAT(manifest("manifest.jsonl")["b.json"]["error"].get<std::string>(),
              HasSubstr("in/b.OBJ:2: "));

  // One is mended, one changed, one lost, and the manifest ends as a killed run leaves it.
  folder.write("in/b.OBJ", square);
  folder.write("in/a.obj", "v 0 0 0\n");
  fs::remove(folder.path() / "out/sub/a.json");
  folder.write("out/manifest.jsonl",
               read_whole_file(folder.path() / "out/manifest.jsonl") + "{\"inp");
  const json second = run_json(command);
  EXPECT_EQ(second["done"], 3);
  EXPECT_EQ(second["skipped"], 1);
  EXPECT_EQ(json::parse(read_whole_file(folder.path() / "out/a.json"))["positions"], 1);
  EXPECT_EQ(manifest("manifest.jsonl").size(), 4U);
}

TEST_P(Each, ShardsShareOutAList) {
  folder.write("in/list", "\xEF\xBB\xBF# models\r\nsub/z.obj\r\n\r\nb.OBJ\r\na.obj");
  const std::string command = "convert --each in/list --out-dir out --format csv --scale 2";
  EXPECT_EQ(run_json(command + " --shard 1/2")["done"], 1);
  EXPECT_TRUE(manifest("manifest-1-of-2.jsonl").contains("b.csv"));
  EXPECT_EQ(run_json(command + " --shard 0/2")["done"], 2);
  EXPECT_EQ(run_json(command)["skipped"], 3);
  EXPECT_EQ(read_whole_file(folder.path() / "out/sub/z.csv"),
            "x,y,z\n-2,-2,0\n2,-2,0\n2,2,0\n-2,2,0\n");
  expect_failure(command + " --weld", 1, "other options");
}

TEST_P(Each, AManifestOfVersion1StillOpens) {
  fs::create_directory(folder.path() / "out");
  folder.write("out/a.json", "kept");
  folder.write(
      "out/manifest.jsonl",
      R"({"trilume_manifest":1,"settings":{"command":"info"}})"
      "\n"
      R"({"input":"in/a.obj","path":"/moved/a.obj","output":"a.json","status":"done","warnings":[],)"
      R"("source":{"bytes":46,"modified":"1000000000.000000000"}})"
      "\n");
  EXPECT_THAT(run("info --each in --out-dir out", "touch -d @1000000000 in/a.obj;").out,
              HasSubstr("1 done before"));
  EXPECT_EQ(read_whole_file(folder.path() / "out/a.json"), "kept");
}

TEST_P(Each, OutputsAndInputsStayApart) {
  fs::create_directory_symlink("..", folder.path() / "in/sub/loop");
  expect_failure("convert --each in --out-dir in/sub", 1, "this input lies in the output folder");
  EXPECT_EQ(run_json("convert --each in --out-dir in/first")["models"], 4);
  EXPECT_EQ(run_json("convert --each in --out-dir out")["models"], 4);
  expect_failure("convert --each in/sub --out-dir out", 1, "this was made from");
}

TEST_P(Each, AnInputThatChangesDuringTheRunIsDoneAgain) {
  folder.write("list", "m.obj");
  folder.write("new.obj", "v 0 0 0\n");
  const std::string command = "info --each list --out-dir out";
  const auto positions = [&] {
    return json::parse(read_whole_file(folder.path() / "out/m.json"))["positions"];
  };
  // The pipe is replaced while it is being read.
  EXPECT_EQ(run(command, "mkfifo m.obj; { cat square.obj; mv new.obj m.obj; } >m.obj &").status, 0);
  EXPECT_EQ(positions(), 4);
  EXPECT_EQ(run_json(command)["done"], 1);
  EXPECT_EQ(positions(), 1);
}

TEST_P(Each, EditingAListRenamesNothing) {
  const std::string command = "info --each list --out-dir out";
  folder.write("list", "in/sub/z.obj\n");
  run_json(command);
  folder.write("list", "in/sub/z.obj\nin/b.OBJ\nsquare.obj\nin/sub/a.obj\n");
  EXPECT_EQ(run_json(command)["skipped"], 1);
  folder.write("list", "in/b.OBJ\n");
  EXPECT_EQ(run_json(command)["skipped"], 1);
  const json records = manifest("manifest.jsonl");
  EXPECT_EQ(records.size(), 4U);
  for (const char* name : {"z.json", "a.json", "in/b.json", "square.json"})
    EXPECT_TRUE(records.contains(name)) << name;
}

TEST_P(Each, NoStaleOrTruncatedOutputPassesForGood) {
  const std::string command = "info --each in --out-dir out";
  run_json(command);
  const std::string good = read_whole_file(folder.path() / "out/a.json");
  folder.write("out/a.json", good.substr(0, 9));
  folder.write("in/b.OBJ", "f 1 2 3\n");
  const Outcome outcome = run(command);
  EXPECT_THAT(outcome.out, HasSubstr("1 done, 2 done before, 1 failed"));
  EXPECT_THAT(outcome.error, HasSubstr("in/b.OBJ: its earlier output is now out/b.json.stale"));
  EXPECT_EQ(read_whole_file(folder.path() / "out/a.json"), good);
  EXPECT_FALSE(fs::exists(folder.path() / "out/b.json"));
  EXPECT_EQ(read_whole_file(folder.path() / "out/b.json.stale"), good);
}

TEST_P(Each, OnlyAFileThatAManifestClaimsIsReplaced) {
  const std::string command = "info --each in --out-dir out";
  fs::create_directory(folder.path() / "out");
  folder.write("out/b.json", "mine");
  expect_failure(command, 1, "out/b.json: no manifest here records this file");
  EXPECT_EQ(read_whole_file(folder.path() / "out/b.json"), "mine");

  // As a run leaves it that is killed between writing the file and recording that.
  folder.write("out/manifest.jsonl", R"({"trilume_manifest":1,"settings":{"command":"info"}})"
                                     "\n"
                                     R"({"output":"b.json","status":"started"})");
  EXPECT_EQ(run_json(command)["done"], 4);
  EXPECT_EQ(json::parse(read_whole_file(folder.path() / "out/b.json"))["area"], 4);
}

TEST_P(Each, ARestartSeesChangesToTheFilesThatAModelNames) {
  const std::string command = "info --each in --out-dir out";
  folder.write("in/a.obj", "mtllib a.mtl\nusemtl m\n" + std::string(square));
  folder.write("in/a.mtl", "newmtl m\nmap_Kd a.png\n");
  folder.write("in/g.bin", std::string(12, '\0'));
  folder.write("in/g.gltf", gltf_of_a_point);
  EXPECT_EQ(run_json(command)["done"], 5);
  for (const char* name : {"a.png", "a.mtl", "g.bin"}) {
    EXPECT_THAT(run(command, fmt::format("touch -d @1000000000 in/{};", name)).out,
                HasSubstr("1 done, 4 done before"))
        << name;
  }
  fs::rename(folder.path() / "in", folder.path() / "moved");
  EXPECT_EQ(run_json("info --each moved --out-dir out")["skipped"], 5);
}

TEST_P(Each, CommandsThatNeedFacesPassOverAFoldersPointLists) {
  folder.write("in/labels.csv", "x,y,z\n1,2,3\n");
  folder.write("in/scan.xyz", "1 2 3\n");
  EXPECT_EQ(run_json("info --each in --out-dir out")["models"], 6);
  EXPECT_EQ(run_json("render --each in --out-dir views --size 8x8")["models"], 4);
  EXPECT_EQ(run_json("distance --each in --out-dir fields --samples 10")["models"], 4);
}

TEST_P(Each, FaultsAreRefusedAtTheStart) {
  folder.write("twice", "in/a.obj\nin/a.obj\n");
  folder.write("list", "in/a.obj\n");
  expect_failure("info --each twice --out-dir out", 1, "collide: both in/a.obj and in/a.obj");
  expect_failure("convert --each list --out-dir in", 1, "never overwritten");
  expect_failure("info --each square.obj --out-dir out", 1, "many models takes a folder");
  expect_failure("info --each in", 2, "--out-dir");
  expect_failure("info --each in --out-dir out --shard 2/2", 2, "--shard");
}

TEST_P(Each, KeepsAnEarlierOutputThatAModelRefersTo) {
  folder.write("list", "own.obj\n");
  folder.write("own.obj", square);
  run_json("info --each list --out-dir .");
  const std::string earlier = read_whole_file(folder.path() / "own.json");
  folder.write("own.mtl", "newmtl m\nmap_Kd own.json\n");
  folder.write("own.obj", "mtllib own.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  expect_failure("info --each list --out-dir .", 1, "a part of the input");
  EXPECT_EQ(read_whole_file(folder.path() / "own.json"), earlier);
}

TEST_P(Each, KnowsAnInputThroughALinkedFolder) {
  std::filesystem::create_directories(folder.path() / "in/deep");
  std::filesystem::create_directory_symlink("in/deep", folder.path() / "link");
  folder.write("list", "in/a.obj\n");
  expect_failure("convert --each list --out-dir link/..", 1, "never overwritten");
}

TRILUME_ON_EACH_DEVICE(Each);

}  // namespace
}  // namespace trilume
