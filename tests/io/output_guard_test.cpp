#include "trilume/io/output_guard.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "trilume/core/error.h"

#include "support/scratch_folder.h"

namespace trilume {
namespace {

class OutputGuardTest : public testing::Test {
 protected:
  using Path = std::filesystem::path;

  Path at(const Path& name) const { return folder.path() / name; }

  ScratchFolder folder;
};

TEST_F(OutputGuardTest, KnowsAnInputUnderEveryNameAndInEitherOrder) {
  const Path input = folder.write("deep/a.obj", "v 0 0 0");
  create_directory(at("deep/er"));
  create_symlink(input, at("soft.obj"));
  create_hard_link(input, at("hard.obj"));
  create_directory_symlink(at("deep/er"), at("link"));
  for (const char* name : {"deep/./a.obj", "soft.obj", "hard.obj", "link/../a.obj"}) {
    const auto is_refused = testing::ThrowsMessage<FileError>(
        at(name).native() + ": this is an input, which is never overwritten");
    EXPECT_THAT([&] { OutputGuard({input}).add_output(at(name)); }, is_refused);
    OutputGuard guard;
    guard.add_output(at(name));
    EXPECT_THAT([&] { guard.add_inputs({input}); }, is_refused);
  }
  EXPECT_NO_THROW(OutputGuard({at("link/../a.obj")}).add_output(at("a.obj")));
}

TEST_F(OutputGuardTest, ProtectsAMissingInputButNotAMissingCompanion) {
  create_symlink("missing.obj", at("dangling.obj"));
  create_hard_link(folder.write("wood.png", "a texture"), at("hard.png"));
  OutputGuard guard({at("missing.obj")});
  guard.add_companions({at("wood.png"), at("missing.png")});
  EXPECT_THROW(guard.add_output(at("dangling.obj")), FileError);
  EXPECT_THROW(guard.add_output(at("hard.png")), FileError);
  EXPECT_NO_THROW(guard.add_output(at("missing.png")));
}

TEST_F(OutputGuardTest, CountsPartialFiles) {
  const Path input = folder.write("a.partial.csv", "1");
  create_symlink("a.csv", at("link.csv"));
  EXPECT_NO_THROW(OutputGuard({input}).add_output(at("a.csv")));
  EXPECT_THROW(require_distinct({at("a.csv")}, {input}), FileError);
  EXPECT_THROW(require_distinct({at("link.csv")}, {input}), FileError);
  EXPECT_THROW(require_distinct({at("b.csv"), at("b.partial.csv")}, {}), FileError);
}

TEST_F(OutputGuardTest, OutputsShareNothingButDevices) {
  create_symlink("new.csv", at("soft.csv"));
  create_hard_link(folder.write("old.csv", "1"), at("hard.csv"));
  ASSERT_EQ(mkfifo(at("pipe").c_str(), 0600), 0);
  EXPECT_THROW(require_distinct({at("new.csv"), at("soft.csv")}, {}), FileError);
  EXPECT_THROW(require_distinct({at("pipe"), at("pipe")}, {}), FileError);
  EXPECT_THROW(require_distinct({"-", "/dev/stdout"}, {}), FileError);
  EXPECT_THROW(require_distinct({folder.path()}, {}), FileError);
  EXPECT_NO_THROW(require_distinct({at("old.csv"), at("hard.csv")}, {}));
  EXPECT_NO_THROW(require_distinct({"/dev/null", "/dev/null", "", "", "-"}, {"/dev/null", "-"}));
}

// Comparing every pair would take 400 million steps.
TEST_F(OutputGuardTest, TakesManyFiles) {
  OutputGuard guard;
  for (int i = 0; i < 20'000; ++i) {
    guard.add_inputs({at(std::to_string(i) + ".obj")});
    guard.add_output(at(std::to_string(i) + ".npz"));
  }
  EXPECT_THROW(guard.add_output(at("12345.obj")), FileError);
}

}  // namespace
}  // namespace trilume
