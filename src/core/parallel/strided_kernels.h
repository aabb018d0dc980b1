#pragma once

#include <cstring>

#include "core/parallel/kernel.h"
#include "core/parallel/strided.h"

namespace trilume {

template <class T>
TRILUME_INLINE T load_number(const std::byte* place) {
#ifdef __CUDA_ARCH__
  return *reinterpret_cast<const T*>(place);
#else
  T number;
  memcpy(&number, place, sizeof(T));
  return number;
#endif
}

TRILUME_INLINE float widen_half(std::uint32_t bits) {
  const std::uint32_t exponent = bits >> 10 & 31U;
  const std::uint32_t fraction = bits & 1023U;
  const float size =
      exponent == 0
          ? static_cast<float>(fraction) * 0x1p-24f
          : bit_cast<float>((exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13);
  return bits >> 15 == 0 ? size : -size;
}

/// The value of a number whose bytes are the low ones of `bits`.
TRILUME_INLINE double value_of(std::uint64_t bits, NumberType type) {
  const auto low = static_cast<std::uint32_t>(bits);
  if (type.kind == NumberType::Kind::real)
    return type.bytes == 8   ? bit_cast<double>(bits)
           : type.bytes == 4 ? bit_cast<float>(low)
                             : widen_half(low);
  if (type.kind == NumberType::Kind::bfloat) return bit_cast<float>(low << 16);
  if (type.kind != NumberType::Kind::integer) return static_cast<double>(bits);
  const int unused = 64 - 8 * type.bytes;
  return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
}

/// Converts and packs each number, and reduces to the first index whose number does not fit.
struct PackNumbers : FindFirst {
  static constexpr Index grain = 1 << 15;
  StridedArray array;
  NumberType type;
  std::byte* packed;

  TRILUME_HD Value operator()(Index i) const {
    const std::uint64_t bits = bits_at(i);
    if (type == array.type) {
      store_bits(i, bits);
      return {};
    }
    const double value = value_of(bits, array.type);
    if (type.kind == NumberType::Kind::real) {
      type.bytes == 8 ? store<double>(i, value) : store<float>(i, value);
      return {};
    }
    const bool is_signed = type.kind == NumberType::Kind::integer;
    const int digits = type.bytes == 8 ? 53 : 8 * type.bytes - (is_signed ? 1 : 0);
    const auto limit = static_cast<double>(std::int64_t{1} << digits);
    if (!(value < limit && value >= (is_signed ? -limit : 0))) return {i};
    store_bits(i, static_cast<std::int64_t>(value));
    return {};
  }

  TRILUME_INLINE std::uint64_t bits_at(Index i) const {
    const std::byte* place = array.data;
    for (int axis = array.axes - 1; axis > 0; --axis) {
      place += i % array.shape[axis] * array.strides[axis];
      i /= array.shape[axis];
    }
    place += i * array.strides[0];
    return array.type.bytes == 8   ? load_number<std::uint64_t>(place)
           : array.type.bytes == 4 ? load_number<std::uint32_t>(place)
           : array.type.bytes == 2 ? load_number<std::uint16_t>(place)
                                   : load_number<std::uint8_t>(place);
  }

  TRILUME_INLINE void store_bits(Index i, std::uint64_t bits) const {
    type.bytes == 8   ? store<std::uint64_t>(i, bits)
    : type.bytes == 4 ? store<std::uint32_t>(i, bits)
    : type.bytes == 2 ? store<std::uint16_t>(i, bits)
                      : store<std::uint8_t>(i, bits);
  }

  template <class T, class From>
  TRILUME_INLINE void store(Index i, From value) const {
    reinterpret_cast<T*>(packed)[i] = static_cast<T>(value);
  }
};
TRILUME_REDUCTION(PackNumbers);

}  // namespace trilume
