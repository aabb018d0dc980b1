#pragma once

#include <vector>

#include "trilume/core/buffer.h"
#include "trilume/photon/table.h"

#include "photon/optics/curve.h"

namespace trilume::photon {

/// The length that stands for infinity. No distance that is sampled from it ends within a scene.
constexpr double infinite_length = 1e30;

struct CurveBuffers {
  Buffer<std::uint32_t> cells;
  Buffer<Vec2f> points;

  Curves view() const { return {cells.data(), points.data()}; }
};

/// Gathers curves on the host. Tables must have been checked.
class CurveStore {
 public:
  Curve add(const Table& table, double if_empty = 0);
  /// Adds the inverse of the cumulative distribution, less `offset`, for inverse transform
  /// sampling.
  Curve add_inverse(const Distribution& distribution, double offset = 0);

  CurveBuffers upload(Context& context) const;

 private:
  std::vector<std::uint32_t> cells_;
  std::vector<Vec2f> points_;
};

}  // namespace trilume::photon
