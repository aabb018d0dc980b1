#include "io/mesh/assimp/assimp_process.h"

#include <csignal>

#include "io/mesh/assimp/imported_model.h"
#include "io/other_formats/other_formats_test.h"

namespace trilume {
namespace {

class AssimpProgram : public OtherFormatTest {
 protected:
  /// Runs a shell script in place of the program, on more bytes than a socket holds.
  void run_script(const std::string& script,
                  std::chrono::milliseconds limit = std::chrono::minutes(1)) {
    const std::filesystem::path program = folder.write("program", "#!/bin/sh\n" + script + "\n");
    std::filesystem::permissions(program, std::filesystem::perms::owner_all);
    GrowingReservation room(context());
    run_assimp(context(), {"a.fbx", "fbx", std::string(1 << 20, 'x'), program, limit}, room);
  }
};
TRILUME_ON_EACH_DEVICE(AssimpProgram);

TEST_P(AssimpProgram, ACrashAHangAndNonsenseAreErrorsOfTheFile) {
  EXPECT_THAT([&] { run_script("ulimit -c 0; kill -SEGV $$"); },
              throws<ParseError>("a.fbx: the assimp library crashed"));
  EXPECT_THAT([&] { run_script("exec sleep 600", std::chrono::milliseconds(100)); },
              throws<ParseError>("a.fbx: the assimp library did not finish"));
  EXPECT_THAT([&] { run_script("echo nonsense; exec cat > /dev/null"); },
              throws<ParseError>("answer makes no sense"));
}

TEST_P(AssimpProgram, CancellingEndsIt) {
  const std::filesystem::path note = folder.path() / "process";
  context().on_progress([&](const Progress&) { return !std::filesystem::exists(note); });
  EXPECT_THROW(run_script("cd '" + folder.path().native() +
                          "'; echo $$ > new; mv new process; exec sleep 600"),
               Cancelled);
  EXPECT_NE(kill(std::stoi(read_whole_file(note)), 0), 0);
}

TEST_P(AssimpProgram, ItKeepsToTheMemoryLimit) {
  // assimp believes this count.
  const std::string text =
      R"(<COLLADA><library_geometries><geometry id="g"><mesh><source id="s">)"
      R"(<float_array id="a" count="100000000">0</float_array></source></mesh></geometry>)"
      "</library_geometries></COLLADA>";
  Context small({.device = GetParam(), .memory_limit = 64 << 20});
  GrowingReservation room(small);
  EXPECT_THAT([&] { run_assimp(small, {"a.dae", "dae", text}, room); },
              throws<OutOfMemory>("the assimp library needs more memory"));
}

TEST_P(AssimpProgram, ItsAnswerIsNotTrusted) {
  const std::vector<void (*)(ImportedScene&)> faults{
      [](ImportedScene& s) { s.nodes[0].children = {0}; },
      [](ImportedScene& s) { s.nodes[0].mesh = 1; },
      [](ImportedScene& s) { s.meshes[0].arrays.triangles[0].z = 3; },
      [](ImportedScene& s) { s.meshes[0].arrays.polygons = {{0, 4}}; },
      [](ImportedScene& s) { s.meshes[0].arrays.parts = {{.material = 0}}; },
      [](ImportedScene& s) { s.meshes[0].influences = 4; },
      [](ImportedScene& s) { s.materials = {{.textures = {{.picture = 0}}}}; },
      [](ImportedScene& s) { s.animations = {{.channels = {{.times = {0}}}}}; }};
  const ImportedScene sound{
      .nodes = {{.mesh = 0}},
      .roots = {0},
      .meshes = {{.arrays = {.positions = {{}, {1, 0, 0}, {0, 1, 0}}, .triangles = {{0, 1, 2}}}}}};
  AssetFinder assets("");
  EXPECT_EQ(make_imported_model(context(), "a", sound, assets).meshes.size(), 1);
  for (const auto fault : faults) {
    ImportedScene scene = sound;
    fault(scene);
    EXPECT_THROW(make_imported_model(context(), "a", scene, assets), ParseError);
  }
}

}  // namespace
}  // namespace trilume
