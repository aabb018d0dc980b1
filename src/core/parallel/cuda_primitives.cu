// CUB's device-wide algorithms are slow to compile, so they all stand in this one file.

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "core/cuda/check.cuh"
#include "core/parallel/primitives.h"

namespace trilume {
namespace {

/// Calls a CUB algorithm twice, as they all require: for the size of its scratch space, then to
/// run.
template <class Algorithm>
void run_cub(Cuda on, const char* action, const Algorithm& algorithm) {
  std::size_t bytes = 0;
  check_cuda(algorithm(nullptr, bytes), action);
  Buffer<std::byte> scratch(on.context, static_cast<Index>(bytes) + 1);
  check_cuda(algorithm(scratch.data(), bytes), action);
}

}  // namespace

std::uint32_t exclusive_sum(Cuda on, View<std::uint32_t> values) {
  // The total is the last value before the scan plus the last value after it.
  const View<std::uint32_t> last = values.subview(values.size() - 1, 1);
  Buffer<std::uint32_t> parts(on.context, 2);
  copy(on.context, last, parts.view().subview(0, 1));
  run_cub(on, "summing", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values.data(), values.size(), on.stream());
  });
  copy(on.context, last, parts.view().subview(1, 1));
  const std::vector<std::uint32_t> host_parts = to_host(on.context, parts);
  return host_parts[0] + host_parts[1];
}

template <class Key>
void sort_pairs(Cuda on, Buffer<Key>& keys, Buffer<std::uint32_t>& values, int key_bits) {
  Buffer<Key> other_keys(on.context, keys.size());
  Buffer<std::uint32_t> other_values(on.context, keys.size());
  cub::DoubleBuffer<Key> key_pair(keys.data(), other_keys.data());
  cub::DoubleBuffer<std::uint32_t> value_pair(values.data(), other_values.data());
  run_cub(on, "sorting", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, key_pair, value_pair,
                                           static_cast<std::uint32_t>(keys.size()), 0, key_bits,
                                           on.stream());
  });
  if (key_pair.Current() != keys.data()) std::swap(keys, other_keys);
  if (value_pair.Current() != values.data()) std::swap(values, other_values);
}

template void sort_pairs(Cuda, Buffer<std::uint32_t>&, Buffer<std::uint32_t>&, int);
template void sort_pairs(Cuda, Buffer<std::uint64_t>&, Buffer<std::uint32_t>&, int);

}  // namespace trilume
