#pragma once

#include "core/parallel/kernel.h"
#include "spatial/sign/overlaps.h"

namespace trilume {

/// A side of an open border.
struct BorderSide {
  Vec3f from;
  Vec3f to;
  /// The widest gap that the side can be joined across.
  float reach;
  std::uint32_t triangle;
};

/// The nearest border sides that run beside the middle of one, nearest first.
struct SideMates {
  static constexpr int most = 3;
  int count = 0;
  std::uint32_t sides[most]{};
  float gaps[most]{};

  /// At equal gaps the lower side comes first, so the order of the offers does not matter.
  TRILUME_INLINE void offer(std::uint32_t side, float gap) {
    int k = count;
    for (; k > 0 && (gap < gaps[k - 1] || (gap == gaps[k - 1] && side < sides[k - 1])); --k) {
      if (k == most) continue;
      sides[k] = sides[k - 1];
      gaps[k] = gaps[k - 1];
    }
    if (k == most) return;
    sides[k] = side;
    gaps[k] = gap;
    count = minimum(count + 1, int{most});
  }
};

struct FindSideMates {
  static constexpr int block_size = 128;
  static constexpr Index grain = 256;
  Span<const BorderSide> sides;
  /// A BVH over the sides.
  const WideNode* nodes;
  const std::uint32_t* items;
  Span<SideMates> mates;

  TRILUME_HD void operator()(Index i) const {
    // Sides that differ in direction by more than about 40 degrees do not run beside each other.
    constexpr double least_squared_cosine = 0.6;
    const BorderSide own = sides[i];
    const Vec3d along = cast<double>(own.to) - cast<double>(own.from);
    const Vec3d middle = cast<double>(own.from) + along * 0.5;
    const Box3f at{cast<float>(middle), cast<float>(middle)};
    SideMates found;
    visit_overlaps(nodes, grown_box(at, 1.01f * own.reach + rounding_in(at)), [&](std::uint32_t k) {
      const BorderSide other = sides[items[k]];
      const Vec3d edge = cast<double>(other.to) - cast<double>(other.from);
      const Vec3d offset = middle - cast<double>(other.from);
      const double squared_length = dot(edge, edge);
      const double past_start = dot(offset, edge);
      const double alignment = dot(along, edge);
      if (other.triangle == own.triangle || past_start < 0 || past_start > squared_length ||
          alignment * alignment < least_squared_cosine * squared_length * dot(along, along))
        return false;
      const auto gap = static_cast<float>(length(offset - edge * (past_start / squared_length)));
      if (gap <= minimum(own.reach, other.reach)) found.offer(items[k], gap);
      return false;
    });
    mates[i] = found;
  }
};
TRILUME_KERNEL(FindSideMates);

}  // namespace trilume
