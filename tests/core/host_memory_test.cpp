#include "core/host_memory.h"

#include "support/device_test.h"

namespace trilume {
namespace {

using HostMemoryTest = DeviceTest;

TEST_P(HostMemoryTest, ReservationsCountUntilTheyEnd) {
  Context limited({.device = GetParam(), .memory_limit = 1000});
  const HostMemory memory(limited);
  {
    const Reservation held = memory.reserve(600);
    EXPECT_THAT([&] { return memory.reserve(401); }, throws<OutOfMemory>("the limit is 1 kB"));
    // Only on the CPU do buffers share the host's limit.
    const auto allocate = [&] { return Buffer<char>(limited, 401); };
    if (on_gpu()) {
      EXPECT_NO_THROW(allocate());
    } else {
      EXPECT_THROW(allocate(), OutOfMemory);
    }
  }
  EXPECT_NO_THROW(std::ignore = memory.reserve(1000));
}

TEST_P(HostMemoryTest, WithNoLimitMoreThanTheMachineHasIsRefused) {
  const HostMemory memory(context());
  EXPECT_THROW(std::ignore = memory.reserve(std::size_t{1} << 50), OutOfMemory);
  EXPECT_THROW(std::ignore = memory.reserve(std::size_t{1} << 32, std::size_t{1} << 32),
               OutOfMemory);
}

TEST_P(HostMemoryTest, InnerContextsCountAgainstTheirParent) {
  Context limited({.device = GetParam(), .memory_limit = 1000});
  Context host = make_host_context(limited);
  {
    const Buffer<char> held(host, 600);
    EXPECT_THROW(std::ignore = HostMemory(limited).reserve(401), OutOfMemory);
  }
  Context worker = make_worker_context(limited, 1, 4);
  EXPECT_THROW(Buffer<char>(worker, 251), OutOfMemory);
  const Buffer<char> held(worker, 250);
  EXPECT_THROW(Buffer<char>(limited, 751), OutOfMemory);
  EXPECT_NO_THROW(Buffer<char>(limited, 750));

  make_host_context(context()).warn("passed on");
  EXPECT_THAT(warnings(), testing::ElementsAre("passed on"));
}

TRILUME_ON_EACH_DEVICE(HostMemoryTest);

}  // namespace
}  // namespace trilume
