#include "core/parallel/parallel.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "core/example_kernels.h"
#include "core/parallel/primitives.h"
#include "support/device_test.h"

namespace trilume {
namespace {

using testing::Each;

constexpr Index sizes[] = {0, 1, 2, 255, 257, 65'536, 200'001};

class Parallel : public DeviceTest {
 protected:
  template <class Key>
  void expect_stable_sort(Index size, int key_bits) {
    std::mt19937_64 random(size);
    std::vector<Key> keys(size);
    for (Key& key : keys) key = static_cast<Key>(random() >> (64 - key_bits));
    std::vector<std::uint32_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    Buffer<Key> device_keys = upload(keys);
    Buffer<std::uint32_t> device_order(context(), size);
    fill_sequence(context(), device_order);

    sort_pairs(context(), device_keys, device_order, key_bits);

    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return keys[i]; });
    std::ranges::sort(keys);
    EXPECT_EQ(download(device_keys), keys);
    EXPECT_EQ(download(device_order), order);
  }
};
TRILUME_ON_EACH_DEVICE(Parallel);

TEST_P(Parallel, ForEachVisitsEveryIndexOnce) {
  for (const Index size : sizes) {
    Buffer<std::uint32_t> visits(context(), size);
    fill_fields(context(), visits.view(), 0);
    for_each(context(), size, CountVisits{visits});
    EXPECT_THAT(download(visits), Each(1U));
  }
}

TEST_P(Parallel, ReduceMatchesTheClosedForm) {
  for (const Index size : sizes) {
    EXPECT_EQ(reduce(context(), size, SumOfIndices{}), size * (size - 1) / 2);
  }
}

TEST_P(Parallel, FillSetsEveryField) {
  Buffer<Vec3f> points(context(), 1000);
  fill_fields(context(), points.view(), 1.5f);
  EXPECT_THAT(download(points), Each(Vec3f{1.5f, 1.5f, 1.5f}));
}

TEST_P(Parallel, ExclusiveSumMatchesTheStandardLibrary) {
  for (const Index size : sizes) {
    std::mt19937 random(size);
    std::vector<std::uint32_t> values(size);
    for (std::uint32_t& value : values) value = random() % 100;
    std::vector<std::uint32_t> expected(size);
    std::exclusive_scan(values.begin(), values.end(), expected.begin(), 0U);
    Buffer<std::uint32_t> sums = upload(values);

    EXPECT_EQ(exclusive_sum(context(), sums), std::accumulate(values.begin(), values.end(), 0U));
    EXPECT_EQ(download(sums), expected);
  }
}

TEST_P(Parallel, SortIsStable) {
  for (const Index size : sizes) {
    expect_stable_sort<std::uint32_t>(size, 5);
    expect_stable_sort<std::uint32_t>(size, 32);
    expect_stable_sort<std::uint64_t>(size, 63);
  }
}

TEST_P(Parallel, AnExceptionOnAWorkerReachesTheCaller) {
  const auto fail_at_the_end = [](Index /*begin*/, Index end) {
    if (end == 1000) throw ArgumentError("the last range");
  };
  EXPECT_THAT([&] { parallel_for(context(), 1000, 1, fail_at_the_end); },
              throws<ArgumentError>("the last range"));
}

}  // namespace
}  // namespace trilume
