#pragma once

// The two schedules behind "core/parallel/primitives.h". No array is empty.

#include <cstdint>

#include "trilume/core/buffer.h"

#include "core/backend.h"

namespace trilume {

std::uint32_t exclusive_sum(Cpu on, View<std::uint32_t> values);
std::uint32_t exclusive_sum(Cuda on, View<std::uint32_t> values);

template <class Key>
void sort_pairs(Cpu on, Buffer<Key>& keys, Buffer<std::uint32_t>& values, int key_bits);
template <class Key>
void sort_pairs(Cuda on, Buffer<Key>& keys, Buffer<std::uint32_t>& values, int key_bits);

}  // namespace trilume
