#pragma once

#include <cstdint>

#include "trilume/core/portable.h"

namespace trilume {

/// A numeric type that is known only at run time.
enum class ScalarType : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  float32,
  float64
};

TRILUME_HD constexpr int size_of(ScalarType type) {
  return type <= ScalarType::uint8     ? 1
         : type <= ScalarType::uint16  ? 2
         : type <= ScalarType::float32 ? 4
                                       : 8;
}

}  // namespace trilume
