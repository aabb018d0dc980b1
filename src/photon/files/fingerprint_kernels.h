#pragma once

#include "core/parallel/kernel.h"

namespace trilume {
namespace photon {

/// Sums a hash of each word and its index, so that the result does not depend on the order of
/// adding.
struct HashWords {
  Span<const std::uint32_t> words;

  TRILUME_HD std::uint64_t operator()(Index i) const {
    return mix_bits(mix_bits(i + 1) + words[i]);
  }
};

}  // namespace photon

TRILUME_REDUCTION(photon::HashWords);

}  // namespace trilume
