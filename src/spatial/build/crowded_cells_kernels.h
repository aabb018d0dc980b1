#pragma once

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "spatial/build/morton.h"

namespace trilume {

/// Counts the items that are well inside a run of equal keys whose points are not all the same.
struct CountCrowdedPoints {
  static constexpr Index crowd = 16;
  Span<const Vec3f> points;
  Span<const std::uint64_t> keys;
  Span<const std::uint32_t> items;

  TRILUME_HD Index operator()(Index i) const {
    const bool is_crowded = i >= crowd && keys[i] == keys[i - crowd];
    return is_crowded && points[items[i]] != points[items[i - 1]] ? 1 : 0;
  }
};
TRILUME_REDUCTION(CountCrowdedPoints);

/// Marks the last item of each run of equal keys, so that a scan numbers the runs.
struct MarkCellEnds {
  Span<const std::uint64_t> keys;
  Span<std::uint32_t> marks;

  TRILUME_HD void operator()(Index i) const {
    marks[i] = i + 1 == keys.size() || keys[i] != keys[i + 1] ? 1 : 0;
  }
};
TRILUME_KERNEL(MarkCellEnds);

/// A box that many threads can grow. It holds the largest of each coordinate and of its negative,
/// as integers that order as the floats do, and is empty when they are all zero.
struct AtomicBox {
  std::uint32_t largest[6];

  TRILUME_INLINE void add(Vec3f point) {
    for (int k = 0; k < 6; ++k) {
      const auto bits = bit_cast<std::uint32_t>(k < 3 ? point[k] : -point[k - 3]);
      atomic_max(largest[k], (bits & sign) != 0 ? ~bits : bits | sign);
    }
  }
  TRILUME_INLINE Box3f box() const { return {{-at(3), -at(4), -at(5)}, {at(0), at(1), at(2)}}; }

 private:
  static constexpr std::uint32_t sign = 1U << 31;

  TRILUME_INLINE float at(int k) const {
    return bit_cast<float>((largest[k] & sign) != 0 ? largest[k] ^ sign : ~largest[k]);
  }
};

struct CellItems {
  Span<const Vec3f> points;
  Span<const std::uint32_t> items;
  Span<const std::uint32_t> cells;
  Span<AtomicBox> bounds;
};

struct BoundCells : CellItems {
  TRILUME_HD void operator()(Index i) const { bounds[cells[i]].add(points[items[i]]); }
};
TRILUME_KERNEL(BoundCells);

/// Gives each item a key of its cell's number, followed by its code within that cell.
struct CodeWithinCells : CellItems {
  static constexpr int code_bits = 33;
  Span<std::uint64_t> keys;

  TRILUME_HD void operator()(Index i) const {
    const std::uint64_t code = MortonGrid(bounds[cells[i]].box()).code(points[items[i]]);
    keys[i] = std::uint64_t{cells[i]} << code_bits | code >> (MortonGrid::bits - code_bits);
  }
};
TRILUME_KERNEL(CodeWithinCells);

}  // namespace trilume
