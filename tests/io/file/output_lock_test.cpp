#include "io/file/output_lock.h"

#include <atomic>
#include <barrier>
#include <csignal>

#include <gmock/gmock.h>

#include "trilume/core/error.h"

#include "support/child_process.h"
#include "support/scratch_folder.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;

/// The parameter says whether the holder's file system has locks.
class OutputLocks : public testing::TestWithParam<bool> {
 protected:
  std::unique_ptr<OutputLock> lock(const std::string& share = "all") const {
    const auto conflict = [&](std::string_view other) {
      return other == share ? std::optional<std::string>("writing it") : std::nullopt;
    };
    return std::make_unique<OutputLock>(folder.path(), share, conflict, "out");
  }

  /// Starts a process that takes the lock, calls `then`, and stops.
  std::unique_ptr<ChildProcess> start_holder(const std::function<void()>& then = [] {}) const {
    auto child = std::make_unique<ChildProcess>([&] {
      if (!GetParam()) refuse_locks();
      const auto held = lock();
      then();
      std::raise(SIGSTOP);
    });
    EXPECT_TRUE(child->wait_until_stopped());
    return child;
  }

  ScratchFolder folder;
};

INSTANTIATE_TEST_SUITE_P(WithAndWithoutLocks, OutputLocks, testing::Bool());

TEST_P(OutputLocks, RefuseASecondProcessUntilTheFirstHasEnded) {
  for (const int number : {0, SIGTERM, SIGKILL}) {
    const auto holder = start_holder();
    EXPECT_THAT([&] { lock(); }, testing::ThrowsMessage<FileError>(testing::StartsWith(
                                     "out: another run is writing it; it is process ")));
    EXPECT_NO_THROW(lock("other"));
    EXPECT_EQ(holder->wait(number), -number);
    EXPECT_EQ(fs::is_empty(folder.path()), number != SIGKILL);
    EXPECT_NO_THROW(lock());
    EXPECT_TRUE(fs::is_empty(folder.path()));
  }
}

TEST_P(OutputLocks, EndWithAKilledProcessWhoseWorkerLivesOn) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const FileDescriptor reading(ends[0]);
  const FileDescriptor writing(ends[1]);
  const auto holder = start_holder([&] {
    if (fork() != 0) return;
    // The worker lives until the test closes the pipe.
    close(writing.get());
    char byte = 0;
    _exit(static_cast<int>(read(reading.get(), &byte, 1)));
  });
  holder->wait(SIGKILL);
  EXPECT_NO_THROW(lock());
}

TEST_P(OutputLocks, SurviveARefusalInTheirOwnProcess) {
  const auto holder = start_holder([&] { EXPECT_THROW(lock(), FileError); });
  EXPECT_THROW(lock(), FileError);
}

TEST_P(OutputLocks, GoToJustOneOfThreadsThatStartTogether) {
  for (int repeat = 0; repeat < 10; ++repeat) {
    std::atomic<int> holders = 0;
    std::barrier together(3);
    const auto compete = [&] {
      if (!GetParam()) refuse_locks();
      together.arrive_and_wait();
      try {
        const auto held = lock();
        ++holders;
        together.arrive_and_wait();
      } catch (const FileError&) {
        together.arrive_and_wait();
      }
    };
    {
      const std::jthread threads[] = {std::jthread(compete), std::jthread(compete),
                                      std::jthread(compete)};
    }
    EXPECT_EQ(holders, 1);
  }
}

TEST_P(OutputLocks, AnotherMachinesLeaseLapsesUnlessItIsRenewed) {
  const fs::path lease = folder.write(".trilume-all.0.0.lease", "1\n1\nanother boot\nnode7\n");
  EXPECT_THAT([&] { lock(); },
              testing::ThrowsMessage<FileError>(testing::HasSubstr("process 1 on node7")));
  last_write_time(lease, last_write_time(lease) - std::chrono::minutes(2));
  EXPECT_NO_THROW(lock());
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

}  // namespace
}  // namespace trilume
