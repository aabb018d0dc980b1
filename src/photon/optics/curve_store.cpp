#include "photon/optics/curve_store.h"

#include <algorithm>

namespace trilume::photon {

Curve CurveStore::add(const Table& table, double if_empty) {
  const auto narrowed = [](double y) { return static_cast<float>(std::min(y, infinite_length)); };
  if (table.empty()) return {narrowed(if_empty)};
  if (std::ranges::count(table.y, table.y[0]) == std::ssize(table.y)) return {narrowed(table.y[0])};

  // A point before the first gives a step there its lower side.
  const auto first = static_cast<std::uint32_t>(points_.size());
  const auto start = static_cast<float>(table.x[0]);
  points_.push_back(
      {start - std::max(std::fabs(start) * 0x1p-20f, 0x1p-40f), narrowed(table.y[0])});
  for (std::size_t k = 0; k < table.x.size(); ++k)
    points_.push_back({static_cast<float>(table.x[k]), narrowed(table.y[k])});
  const auto count = static_cast<std::uint32_t>(table.x.size());
  const Curve curve{points_[first].x,
                    static_cast<float>(2 * count) / (points_.back().x - points_[first].x),
                    static_cast<std::uint32_t>(cells_.size()), 2 * count};
  std::uint32_t point = first;
  for (std::uint32_t cell = 0; cell < curve.cells; ++cell) {
    while (point < first + count && curve.cell_of(points_[point + 1].x) < cell) ++point;
    cells_.push_back(point);
  }
  points_.push_back({INFINITY, points_.back().y});
  return curve;
}

Curve CurveStore::add_inverse(const Distribution& distribution, double offset) {
  Table inverse(distribution.cumulative(), distribution.x());
  for (double& value : inverse.y) value -= offset;
  return add(inverse);
}

CurveBuffers CurveStore::upload(Context& context) const {
  return {to_device(context, cells_), to_device(context, points_)};
}

}  // namespace trilume::photon
