#include "io/file/output_file.h"

#include <atomic>
#include <csignal>
#include <list>
#include <map>
#include <thread>

#include <gmock/gmock.h>

#include "trilume/io/numbered_name.h"

#include "support/child_process.h"
#include "support/scratch_folder.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

class OutputFiles : public testing::Test {
 protected:
  fs::path at(const fs::path& name) const { return folder.path() / name; }

  /// The contents of each file, by its name.
  std::map<std::string, std::string> files() const {
    std::map<std::string, std::string> found;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.path())) {
      if (entry.is_regular_file()) found[entry.path().filename()] = read_whole_file(entry.path());
    }
    return found;
  }

  ScratchFolder folder;
};

TEST_F(OutputFiles, APartialFileReplacesNothing) {
  folder.write("a.partial.csv", "first");
  create_symlink("elsewhere.csv", at("a.partial-2.csv"));
  OutputFile file(at("a.csv"));
  file.write("newest and cut");
  file.make_partial(6);
  folder.write("a.partial-3.csv", "from another run");
  file.commit();
  EXPECT_EQ(file.name(), at("a.partial-4.csv"));
  EXPECT_THAT(files(),
              ElementsAre(Pair("a.partial-3.csv", "from another run"),
                          Pair("a.partial-4.csv", "newest"), Pair("a.partial.csv", "first")));
}

TEST_F(OutputFiles, ThePartialFileOfALinkIsWhereItsNameSays) {
  create_directory(at("disk"));
  create_symlink("disk/blob", at("a.csv"));
  OutputFile file(at("a.csv"));
  file.write("rows");
  file.make_partial();
  file.commit();
  EXPECT_EQ(file.name().filename(), "blob.partial.csv");
  EXPECT_EQ(read_whole_file(file.name()), "rows");
}

TEST(PartialNames, LeadBackToTheWholeFile) {
  for (const char* name : {"d/a.b.partial.npy", "d/a.b.partial-2.npy", "d/a.b.partial-31.npy"})
    EXPECT_EQ(whole_path(name), "d/a.b.npy");
  for (const char* name : {"a.npy", "a.partial-x.npy", "a.partial-2x.npy", "a.partially.npy"})
    EXPECT_EQ(whole_path(name), "") << name;
}

TEST(NumberedNames, APercentSignBeforeAWordIsLiteral) {
  for (const char* name : {"50%done.png", "100%dry.obj", "5%détail.png", "%d0%b0.png",
                           "a%20dog.png", "3%dB.png", "%d/a.png", "50%.png"})
    EXPECT_FALSE(NumberedName::parse(name)) << name;
  const std::map<std::string, std::string> seventh{
      {"%d.png", "7.png"},         {"v%d_left.png", "v7_left.png"},
      {"v%01dL.png", "v7L.png"},   {"v%04dx.png", "v0007x.png"},
      {"第%d帧.png", "第7帧.png"}, {"50%done_%03d.png", "50%done_007.png"}};
  for (const auto& [pattern, name] : seventh) {
    const auto numbered = NumberedName::parse(pattern);
    EXPECT_EQ(numbered ? numbered->with(7) : "", name);
  }
}

class HiddenFiles : public OutputFiles {
 protected:
  void SetUp() override {
    if (ChildProcess([] { _exit(refuse_unnamed_files() ? 0 : 1); }).wait() != 0)
      GTEST_SKIP() << "the kernel has no seccomp filters";
  }

  /// Runs `work` with an unfinished output that has a hidden name, and returns how the child ended.
  int with_hidden_file(const std::function<void(OutputFile&)>& work) {
    return ChildProcess([&] {
             refuse_unnamed_files();
             OutputFile file(at("a.csv"));
             file.write("rows");
             if (files().size() != 1) _exit(2);
             work(file);
           })
        .wait();
  }
};

TEST_F(HiddenFiles, GoWithASignalThatEndsTheProcess) {
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
    EXPECT_EQ(with_hidden_file([&](OutputFile&) { std::raise(number); }), -number);
    EXPECT_THAT(files(), IsEmpty());
  }
}

TEST_F(HiddenFiles, GoEvenWhileOtherThreadsMakeMore) {
  const auto work = [&](OutputFile&) {
    std::atomic<int> count = 0;
    const auto make_files = [&] {
      for (std::list<OutputFile> finished;; ++count) finished.emplace_back(at("b.csv")).finish();
    };
    const std::jthread threads[] = {std::jthread(make_files), std::jthread(make_files)};
    while (count < 50) std::this_thread::yield();
    kill(getpid(), SIGTERM);
  };
  for (int repeat = 0; repeat < 10; ++repeat) {
    EXPECT_EQ(with_hidden_file(work), -SIGTERM);
    EXPECT_THAT(files(), IsEmpty());
  }
}

TEST_F(HiddenFiles, GoWhenAProgramsOwnHandlerAsks) {
  const auto work = [](OutputFile&) {
    std::signal(SIGTERM, [](int) {
      remove_temporary_files();  // NOLINT(bugprone-signal-handler): it is async-signal-safe
      _exit(7);
    });
    std::raise(SIGTERM);
  };
  EXPECT_EQ(with_hidden_file(work), 7);
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(HiddenFiles, LeaveAProgramItsOwnSignals) {
  static sighandler_t found = nullptr;
  static volatile std::sig_atomic_t calls = 0;
  ChildProcess child([&] {
    refuse_unnamed_files();
    std::signal(SIGHUP, SIG_IGN);
    OutputFile file(at("a.csv"));
    // This handler comes after the library's, and calls the one that it found, as many do.
    const sighandler_t own = [](int number) {
      calls = calls + 1;
      if (found != SIG_DFL) found(number);
    };
    found = std::signal(SIGTERM, own);
    for (const int number : {SIGHUP, SIGTERM}) std::raise(number);
    file.write("whole");
    file.commit();
    const bool is_as_set = std::signal(SIGHUP, SIG_DFL) == SIG_IGN &&
                           std::signal(SIGINT, SIG_DFL) == SIG_DFL &&
                           std::signal(SIGTERM, SIG_DFL) == own;
    _exit(is_as_set && calls == 1 ? 0 : 2);
  });
  EXPECT_EQ(child.wait(), 0);
  EXPECT_THAT(files(), ElementsAre(Pair("a.csv", "whole")));
}

TEST_F(HiddenFiles, AForkedWorkerRemovesOnlyItsOwn) {
  const auto work = [&](OutputFile& file) {
    ChildProcess worker([&] {
      const OutputFile own(at("b.csv"));
      std::raise(SIGTERM);
    });
    if (worker.wait() == -SIGTERM) file.commit();
  };
  EXPECT_EQ(with_hidden_file(work), 0);
  EXPECT_THAT(files(), ElementsAre(Pair("a.csv", "rows")));
}

}  // namespace
}  // namespace trilume
