#include <cstdlib>
#include <future>

#include <dlfcn.h>
#include <fmt/format.h>
#include <malloc.h>

#include "stress/chores.h"
#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume {
namespace {

class Stress : public DeviceTest {
 protected:
  std::string result_alone(const Chore& chore) {
    const ScratchFolder own;
    const std::string bytes = chore.prepare(context(), own.path())();
    EXPECT_FALSE(bytes.empty()) << chore.name;
    return bytes;
  }

  ScratchFolder folder;
};

// The memory limit rises each time, so that the work fails at one allocation after another.
TEST_P(Stress, MemoryMayRunOutAnywhere) {
  constexpr Index limit = 256 << 20;
  for (const Chore& chore : all_chores()) {
    SCOPED_TRACE(chore.name);
    const std::string expected = result_alone(chore);
    Context tight({.device = GetParam(), .memory_limit = limit});
    const auto with_room = [&](Index room, const auto& work) {
      const Buffer<std::byte> ballast(
          tight, limit - static_cast<Index>(tight.memory_usage().current_bytes) - room);
      try {
        work();
        return true;
      } catch (const OutOfMemory&) {
        return false;
      }
    };
    Chore::Step step;
    Index room = 0;
    for (; !with_room(room, [&] { step = chore.prepare(tight, folder.path()); });
         room += room / 3 + 64)
      ASSERT_EQ(tight.memory_usage().current_bytes, 0) << room;
    for (room = 0; !with_room(room, [&] { EXPECT_EQ(step(), expected) << room; });)
      room += room / 8 + 16;
    EXPECT_GT(room, 0);
    EXPECT_EQ(step(), expected);
    step = {};
    EXPECT_EQ(tight.memory_usage().current_bytes, 0);
  }
}

// A CUDA call that selects no GPU starts a context on GPU 0, and leaves it current. So a thread
// that ends with no current context has made no such call.
TEST_P(Stress, AThreadIsLeftWithNoCudaContext) {
  if (GetParam().is_cpu()) GTEST_SKIP() << "It needs a GPU.";
  const auto get_current = reinterpret_cast<int (*)(void**)>(
      dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxGetCurrent"));
  for (const Chore& chore : all_chores()) {
    const auto work = [&] {
      {
        Context own(GetParam());
        chore.prepare(own, folder.path())();
      }
      void* current = nullptr;
      return get_current(&current) == 0 && current == nullptr;
    };
    EXPECT_TRUE(std::async(std::launch::async, work).get()) << chore.name;
  }
}

TEST_P(Stress, TwoThreadsWithTwoContextsGetWhatOneDoes) {
  for (const Chore& chore : all_chores()) {
    const auto work = [&] {
      Context own(GetParam());
      const ScratchFolder place;
      const Chore::Step step = chore.prepare(own, place.path());
      return step() + step() + step();
    };
    std::future<std::string> other = std::async(std::launch::async, work);
    const std::string mine = work();
    const std::string one = result_alone(chore);
    EXPECT_TRUE(mine == fmt::format("{0}{0}{0}", one) && other.get() == mine) << chore.name;
  }
}

/// Returns the heap bytes in use. Large blocks are mapped, and glibc counts them separately.
std::size_t host_bytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

class Repetition : public Stress {
 protected:
  void expect_flat_memory(const Chore& chore) {
    const int calls = std::getenv("TRILUME_LONG_TESTS") != nullptr ? 10'000 : 20;
    const Chore::Step step = chore.prepare(context(), folder.path());
    for (int k = 0; k < calls / 10; ++k) step();
    const std::string expected = step();
    const auto count_descriptors = [] {
      return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    };
    const auto descriptors = count_descriptors();
    const std::size_t on_device = context().memory_usage().current_bytes;
    const std::size_t on_host = host_bytes();
    for (int k = 0; k < calls; ++k) ASSERT_TRUE(step() == expected) << "call " << k;
    EXPECT_EQ(context().memory_usage().current_bytes, on_device);
    EXPECT_EQ(count_descriptors(), descriptors);
    // Threads keep some freed blocks. In 10,000 calls, a leak of even the smallest block would
    // exceed this margin.
    EXPECT_LT(host_bytes(), on_host + (256 << 10));
  }
};

TEST_P(Repetition, Meshes) { expect_flat_memory(all_chores()[0]); }
TEST_P(Repetition, Queries) { expect_flat_memory(all_chores()[1]); }
TEST_P(Repetition, Render) { expect_flat_memory(all_chores()[2]); }
TEST_P(Repetition, Photons) { expect_flat_memory(all_chores()[3]); }
TEST_P(Repetition, Images) { expect_flat_memory(all_chores()[4]); }
TEST_P(Repetition, Tracking) { expect_flat_memory(all_chores()[5]); }
TEST_P(Repetition, SoftBody) { expect_flat_memory(all_chores()[6]); }
TEST_P(Repetition, Ar) { expect_flat_memory(all_chores()[7]); }

TRILUME_ON_EACH_DEVICE(Stress);
TRILUME_ON_EACH_DEVICE(Repetition);

}  // namespace
}  // namespace trilume
