// The commands' outputs, when the writing is cut short.

#include <map>
#include <thread>

#include <fmt/format.h>

#include "trilume/io/image_file.h"
#include "trilume/mesh/shapes.h"
#include "trilume/video/video_writer.h"

#include "cli/command_fixture.h"
#include "support/child_process.h"
#include "support/poster.h"

namespace trilume {
namespace {

class CutOutput : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    const Poster poster(plain_camera(160, 120, 300), 128);
    save_image(context(), poster.picture(), folder.path() / "poster.png");
    VideoWriter clip(folder.path() / "clip.y4m");
    for (int k = 0; k < 8; ++k) clip.write(context(), poster.frame({waving_pose(k)}));
    clip.finish();
    save_mesh(context(), make_icosphere(context(), 1, 3), folder.path() / "ball.obj");
    std::string rays;
    for (int k = 0; k < 500; ++k) rays += "0,0,5,0,0,-1\n";
    folder.write("rays.csv", rays);
    folder.write("light.toml", R"(surfaces.eye.detect = 1
solids = [{ mesh = "ball.obj", inside = "vacuum", outside = "vacuum", surface = "eye", sensor = true }]
sources = [{ type = "isotropic", position = [0, 0, 0], wavelength = 400, photons = 500 }]
)");
    folder.write("soft.toml", R"(duration = 0.01
bodies = [{ mesh = "ball.obj", spacing = 0.4, density = 1000, young = 1e5, poisson = 0.3 }]
)");
  }

  /// Makes the folder "out" anew, with an older file of that name.
  void start_with(const std::string& name) {
    fs::remove_all(folder.path() / "out");
    fs::create_directory(folder.path() / "out");
    folder.write("out/" + name, "older");
  }

  /// Expects the folder to hold only the older file, unchanged, apart from partial files.
  void expect_only_the_older(const std::string& name) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.path() / "out")) {
      if (entry.path().stem().extension() != ".partial") {
        EXPECT_EQ(entry.path().filename(), name);
      }
    }
    EXPECT_EQ(read_whole_file(folder.path() / "out" / name), "older");
  }
};

TEST_P(CutOutput, AFullDiskIsAnErrorAndSparesTheOlderFile) {
  for (int k = 0; k < 2; ++k) {
    ASSERT_EQ(run(fmt::format("photons light.toml --shard {0}/2 -o part{0}.npy", k)).status, 0);
  }
  const std::map<std::string, std::string> commands{
      {"a.obj", "convert ball.obj -o"},
      {"a.ply", "convert ball.obj -o"},
      {"a.stl", "convert ball.obj -o"},
      {"a.png", "render ball.obj --size 64x64 --samples 1 -o"},
      {"depth.npy", "render ball.obj --size 64x64 --depth"},
      {"hits.npy", "raycast ball.obj --rays rays.csv -o"},
      {"grid.npy", "distance ball.obj --grid 8 -o"},
      {"grid.npz", "distance ball.obj --grid 16 -o"},
      {"photons.npy", "photons light.toml -o"},
      {"merged.npy", "merge part0.npy part1.npy -o"},
      {"soft.obj", "simulate soft.toml -o"},
      {"a.jpg", "filter poster.png --box 3 -o"},
      {"tracks.csv", "track clip.y4m -o"},
      {"tracks.y4m", "track clip.y4m --draw"},
      {"poses.csv", "ar clip.y4m --target poster.png --poses"},
      {"ar.y4m", "ar clip.y4m --target poster.png -o"}};
  for (const auto& [name, command] : commands) {
    SCOPED_TRACE(command);
    start_with(name);
    // The shell's blocks have 512 bytes.
    const Outcome outcome = run(fmt::format("{} out/{} --quiet", command, name), "ulimit -f 2;");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.error, HasSubstr("out/" + name + ": cannot write"));
    expect_only_the_older(name);
  }
}

TEST_P(CutOutput, ASignalInTheMiddleSparesTheOlderFile) {
  // The input stays open, and the signal comes once the output has some bytes.
  folder.write("cut.sh", R"sh(signal=$1; shift; rm -f pipe; mkfifo pipe
env --default-signal=INT "$@" <pipe & writer=$!
exec 3>pipe; cat clip.y4m >&3
is_writing() { for f in /proc/$writer/fd/*; do case $(readlink "$f") in */out/*) [ -s "$f" ] && return;; esac; done; false; }
while kill -0 $writer && ! is_writing; do sleep 0.01; done
kill -$signal $writer; wait $writer)sh");
  for (const std::string signal : {"KILL", "INT", "TERM"}) {
    for (const std::string command : {"track - --draw", "ar - --target poster.png -o"}) {
      SCOPED_TRACE(testing::Message() << signal << ' ' << command);
      start_with("a.y4m");
      EXPECT_GT(run(command + " out/a.y4m", "sh cut.sh " + signal).status, 128);
      expect_only_the_older("a.y4m");
      EXPECT_EQ(fs::exists(folder.path() / "out/a.partial.y4m"), signal != "KILL");
    }
  }
}

TEST_P(CutOutput, ASecondFailureKeepsTheFirstsPartialFiles) {
  const std::string clip = read_whole_file(folder.path() / "clip.y4m");
  folder.write("cut.y4m", clip.substr(0, clip.size() - 1));
  const std::map<std::string, std::string> commands{
      {"t.csv", "track cut.y4m -o"},
      {"t.y4m", "track cut.y4m --draw"},
      {"p.npy", "ar cut.y4m --target poster.png --poses"}};
  for (const auto& [name, command] : commands) {
    const fs::path first = fs::path(name).replace_extension(".partial" + name.substr(1));
    const fs::path second = fs::path(name).replace_extension(".partial-2" + name.substr(1));
    folder.write(first, "earlier");
    EXPECT_THAT(run(fmt::format("{} {}", command, name)).error,
                HasSubstr("kept in " + second.native()));
    EXPECT_EQ(read_whole_file(folder.path() / first), "earlier");
    EXPECT_GT(file_size(folder.path() / second), 100U);
  }
}

TEST_P(CutOutput, ASignalLeavesNoHiddenFileWhereEveryFileNeedsAName) {
  // The signal comes once the output is open, while the command waits for a pipe.
  folder.write("cut.sh", R"sh(signal=$1; shift; rm -f pipe.obj; mkfifo pipe.obj
env --default-signal "$@" & writer=$!
while kill -0 $writer && ! ls -A out | grep -q '^[.]trilume'; do sleep 0.01; done
kill -$signal $writer; wait $writer)sh");
  folder.write("list", "pipe.obj\n");
  const std::map<std::string, std::string> commands{{"TERM", "convert pipe.obj -o out/a.obj"},
                                                    {"HUP", "render pipe.obj -o out/a.png"},
                                                    {"INT", "info --each list --out-dir out"}};
  // The filter holds for this thread and its children alone.
  std::jthread([&] {
    if (!refuse_unnamed_files()) return;
    for (const auto& [signal, command] : commands) {
      SCOPED_TRACE(command);
      start_with("a.obj");
      EXPECT_GT(run(command, "sh cut.sh " + signal).status, 128);
      fs::remove(folder.path() / "out/manifest.jsonl");
      expect_only_the_older("a.obj");
    }
  }).join();
}

TRILUME_ON_EACH_DEVICE(CutOutput);

}  // namespace
}  // namespace trilume
