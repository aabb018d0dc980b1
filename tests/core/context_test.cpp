#include "trilume/core/context.h"

#include <future>
#include <numeric>

#include "core/example_kernels.h"
#include "core/parallel/parallel.h"
#include "core/text.h"
#include "support/device_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;

TEST(DeviceName, ReadsBackAsWritten) {
  EXPECT_EQ(Device::parse("cpu").name(), "cpu");
  EXPECT_EQ(Device::parse("cuda").name(), "cuda:0");
  EXPECT_EQ(Device::parse("cuda:12"), Device::cuda(12));
}

TEST(DeviceName, RefusesAnythingElse) {
  for (const char* name : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"}) {
    EXPECT_THAT([&] { Device::parse(name); }, throws<ArgumentError>("not cpu, cuda or cuda:N"));
  }
}

TEST(Devices, TheListHasTheCpuAndEitherAGpuOrAReason) {
  const DeviceList list = list_devices();
  EXPECT_EQ(list.devices.at(0).device, Device::cpu());
  EXPECT_GT(list.devices[0].memory_bytes, 0U);
  EXPECT_EQ(list.devices.size() == 1, !list.cuda_problem.empty());
}

TEST(Devices, AMissingGpuIsAnErrorAndNotAFallBack) {
  EXPECT_THAT([] { Context(Device::cuda(999)); }, throws<DeviceError>("cannot use cuda:999: "));
}

TEST(Devices, ATinyJobStaysOnTheCpu) {
  EXPECT_EQ(best_device(0.001), Device::cpu());
  EXPECT_EQ(best_device(100), best_device());
}

TEST(Messages, UsersTextStaysOnOneLine) {
  EXPECT_EQ(printable("a\nb\x1b[0m\xff \xc3\xa9"), "a\\x0ab\\x1b[0m\\xff \xc3\xa9");
  EXPECT_STREQ(ParseError("a\n.obj", 7, "bad").what(), "a\\x0a.obj:7: bad");
  EXPECT_EQ(describe_bytes(1'290'000'000), "1.29 GB");
}

class Contexts : public DeviceTest {};
TRILUME_ON_EACH_DEVICE(Contexts);

TEST_P(Contexts, BuffersRoundTripAndMove) {
  Buffer<int> first = upload(std::vector{1, 2, 3});
  const Buffer<int> second = std::move(first);
  EXPECT_EQ(second.device(), GetParam());
  EXPECT_THAT(download(second), ElementsAre(1, 2, 3));
  EXPECT_THAT(download(second.view().subview(1, 2)), ElementsAre(2, 3));
}

TEST_P(Contexts, LargeCopiesAreWhole) {
  std::vector<std::uint32_t> values(10'000'001);
  std::iota(values.begin(), values.end(), 0U);
  const Buffer<std::uint32_t> buffer = upload(values);
  EXPECT_TRUE(download(to_device(context(), buffer)) == values);
}

TEST_P(Contexts, CopyRefusesDifferentSizes) {
  Buffer<int> three(context(), 3);
  const std::vector<int> two(2);
  EXPECT_THAT([&] { copy(context(), host_view(two), three.view()); },
              throws<ArgumentError>("8 bytes and the destination 12"));
}

TEST_P(Contexts, ABufferOutlivesItsContext) {
  Buffer<int> survivor;
  {
    Context short_lived(GetParam());
    survivor = to_device(short_lived, std::vector<int>(1 << 20, 7));
  }
  EXPECT_EQ(download(survivor), std::vector<int>(1 << 20, 7));
}

TEST_P(Contexts, MemoryIsAccountedFor) {
  {
    const Buffer<float> large(context(), 1000);
  }
  const Buffer<float> small(context(), 10);
  EXPECT_EQ(context().memory_usage().current_bytes, 40U);
  EXPECT_EQ(context().memory_usage().peak_bytes, 4000U);
  context().reset_peak_memory();
  EXPECT_EQ(context().memory_usage().peak_bytes, 40U);
}

TEST_P(Contexts, RunningOutOfMemoryLeavesTheContextUsable) {
  EXPECT_THAT([&] { Buffer<char>(context(), Index{1} << 44); },
              throws<OutOfMemory>("cannot add 17.6 TB"));
  EXPECT_THROW(Buffer<double>(context(), Index{1} << 62), OutOfMemory);
  EXPECT_EQ(reduce(context(), 100, SumOfIndices{}), 4950);
}

TEST_P(Contexts, TheMemoryLimitHolds) {
  Context limited({.device = GetParam(), .memory_limit = 1000});
  const Buffer<char> first(limited, 600);
  EXPECT_THAT([&] { Buffer<char>(limited, 401); }, throws<OutOfMemory>("the limit is 1 kB"));
  EXPECT_EQ(Buffer<char>(limited, 400).size(), 400);
}

TEST_P(Contexts, TwoWorkFromTwoThreads) {
  const auto work = [device = GetParam()] {
    Context own(device);
    Index total = 0;
    for (int i = 0; i < 50; ++i) total += reduce(own, 10'001, SumOfIndices{});
    return total;
  };
  std::future<Index> other = std::async(std::launch::async, work);
  EXPECT_EQ(work(), 50 * Index{50'005'000});
  EXPECT_EQ(other.get(), 50 * Index{50'005'000});
}

TEST_P(Contexts, AProgressCallbackCanCancel) {
  context().on_progress([](const Progress& progress) { return progress.fraction < 0.5; });
  context().report_progress("reading", 0.25);
  EXPECT_THAT([&] { context().report_progress("reading", 0.5); },
              throws<Cancelled>("cancelled while reading"));
}

class GpuContexts : public DeviceTest {};
TRILUME_ON_GPU(GpuContexts);

TEST_P(GpuContexts, AdoptACallersStream) {
  Buffer<int> survivor;
  {
    const Context owner(GetParam());
    Context guest({.device = GetParam(), .stream = owner.stream()});
    EXPECT_EQ(guest.stream(), owner.stream());
    survivor = to_device(guest, std::vector{4, 5});
  }
  EXPECT_THAT(download(survivor), ElementsAre(4, 5));
}

TEST_P(GpuContexts, ACpuContextRefusesGpuMemory) {
  const Buffer<int> on_device = upload(std::vector{1});
  Context host;
  EXPECT_THAT([&] { to_host(host, on_device); },
              throws<ArgumentError>("the source is on cuda:0, but the context is on cpu"));
}

}  // namespace
}  // namespace trilume
