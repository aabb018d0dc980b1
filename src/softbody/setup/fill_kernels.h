#pragma once

#include "core/parallel/atomic.h"
#include "core/parallel/kernel.h"
#include "softbody/body_view.h"
#include "spatial/build/morton.h"

namespace trilume {
namespace softbody {

constexpr int samples_per_side = 4;
constexpr int samples_per_cell = 64;

/// The voxel grid over a solid. Cells are numbered as the points of a `Grid` are.
struct Cells {
  Vec3i size;
  Vec3d corner;
  double side;

  TRILUME_INLINE Index count() const { return Index{size.x} * size.y * size.z; }
  TRILUME_INLINE Vec3i at(Index i) const {
    return cast<std::int32_t>(Vec3<Index>{i / size.z / size.y, i / size.z % size.y, i % size.z});
  }
  /// Returns -1 for a cell outside the grid.
  TRILUME_INLINE Index number_of(Vec3i c) const {
    if (c.x < 0 || c.y < 0 || c.z < 0 || c.x >= size.x || c.y >= size.y || c.z >= size.z) return -1;
    return (Index{c.x} * size.y + c.y) * size.z + c.z;
  }
};

TRILUME_INLINE Vec3i sample_at(Index k) {
  return cast<std::int32_t>(Vec3<Index>{k % 4, k / 4 % 4, k / 16 % 4});
}

/// The samples of a cell that are inside: how many, and the sum of their places.
struct alignas(4) Occupancy {
  std::uint8_t count;
  Vec3<std::uint8_t> sum;

  TRILUME_INLINE bool makes_point() const { return 4 * count >= samples_per_cell; }
  TRILUME_INLINE Vec3f centroid() const { return cast<float>(sum) / static_cast<float>(count); }
};

/// Classes the cells that the surface is too far from to cut as full or empty, and flags the
/// others.
struct ClassifyCells {
  Span<const float> distances;
  Span<Occupancy> occupancy;
  Span<std::uint32_t> is_cut;

  TRILUME_HD void operator()(Index i) const {
    is_cut[i] = std::isinf(distances[i]) ? 0 : 1;
    occupancy[i] = distances[i] < 0 ? Occupancy{samples_per_cell, {96, 96, 96}} : Occupancy{};
  }
};

struct FlagPointCells {
  Span<const Occupancy> occupancy;
  Span<std::uint32_t> flags;

  TRILUME_HD void operator()(Index i) const { flags[i] = occupancy[i].makes_point() ? 1 : 0; }
};

/// Lists the flagged indices, given the exclusive sums of the flags.
struct ListFlagged {
  Span<const std::uint32_t> ranks;
  Span<std::uint32_t> flagged;

  TRILUME_HD void operator()(Index i) const {
    const Index next = i + 1 < ranks.size() ? ranks[i + 1] : flagged.size();
    if (next > ranks[i]) flagged[ranks[i]] = static_cast<std::uint32_t>(i);
  }
};

struct PlaceSamples {
  Cells cells;
  Span<const std::uint32_t> chosen;
  Span<Vec3d> samples;

  TRILUME_HD void operator()(Index i) const {
    const Vec3d within = (cast<double>(sample_at(i)) + Vec3d{0.5, 0.5, 0.5}) / samples_per_side;
    samples[i] =
        cells.corner + (cast<double>(cells.at(chosen[i / samples_per_cell])) + within) * cells.side;
  }
};

struct SumOccupancy {
  static constexpr Index grain = 256;
  Span<const std::uint32_t> chosen;
  Span<const std::uint8_t> inside;
  Span<Occupancy> occupancy;

  TRILUME_HD void operator()(Index i) const {
    std::uint8_t count = 0;
    Vec3i sum{};
    for (int k = 0; k < samples_per_cell; ++k) {
      if (inside[i * samples_per_cell + k] == 0) continue;
      ++count;
      sum += sample_at(k);
    }
    occupancy[chosen[i]] = {count, cast<std::uint8_t>(sum)};
  }
};

/// Gives the samples of each cell that makes no point to the nearest that does, and counts those
/// with none near. Sums are of places in the cell that takes them, and wrap round when negative.
struct MergeSlivers {
  static constexpr int reach = 2;
  Cells cells;
  Span<const Occupancy> occupancy;
  Span<const std::uint32_t> ranks;
  Span<Vec4<std::uint32_t>> merged;

  TRILUME_HD Index operator()(Index i) const {
    const Occupancy own = occupancy[i];
    if (own.count == 0 || own.makes_point()) return 0;
    const Vec3i cell = cells.at(i);
    float nearest = INFINITY;
    Vec3i way{};
    constexpr int side = 2 * reach + 1;
    for (int k = 0; k < side * side * side; ++k) {
      const Vec3i step{k % side - reach, k / side % side - reach, k / side / side - reach};
      const Index j = cells.number_of(cell + step);
      if (j < 0 || !occupancy[j].makes_point()) continue;
      const float distance =
          length(cast<float>(step * samples_per_side) + occupancy[j].centroid() - own.centroid());
      if (distance >= nearest) continue;
      nearest = distance;
      way = step;
    }
    if (nearest == INFINITY) return own.count;
    const Vec3<std::uint32_t> sum =
        cast<std::uint32_t>(cast<std::int32_t>(own.sum) - way * (samples_per_side * own.count));
    Vec4<std::uint32_t>& total = merged[ranks[cells.number_of(cell + way)]];
    atomic_add(total.x, sum.x);
    atomic_add(total.y, sum.y);
    atomic_add(total.z, sum.z);
    atomic_add(total.w, own.count);
    return 0;
  }
};

/// Finds the Morton code of each chosen cell.
struct CodeCells {
  Cells cells;
  MortonGrid curve;
  Span<const std::uint32_t> chosen;
  Span<std::uint64_t> codes;

  TRILUME_HD void operator()(Index i) const {
    codes[i] = curve.code(cast<float>(cells.at(chosen[i])));
  }
};

/// Puts each point at the centroid of its samples, and gives it their volume.
struct MakePoints {
  Cells cells;
  Vec3d home;
  Span<const std::uint32_t> chosen;
  Span<const Occupancy> occupancy;
  Span<const std::uint32_t> ranks;
  Span<const Vec4<std::uint32_t>> merged;
  Span<Rest> rest;
  Span<Vec3d> places;

  TRILUME_HD void operator()(Index i) const {
    const Occupancy own = occupancy[chosen[i]];
    const Vec4<std::uint32_t> more = merged[ranks[chosen[i]]];
    const double count = own.count + more.w;
    const Vec3i sum = cast<std::int32_t>(cast<std::uint32_t>(own.sum) +
                                         Vec3<std::uint32_t>{more.x, more.y, more.z});
    const Vec3d within = (cast<double>(sum) / count + Vec3d{0.5, 0.5, 0.5}) / samples_per_side;
    places[i] = cells.corner + (cast<double>(cells.at(chosen[i])) + within) * cells.side;
    rest[i] = {cast<float>(places[i] - home), static_cast<float>(count / samples_per_cell)};
  }
};

struct NoteStarts {
  Span<const Rest> rest;
  Span<const float> depths;
  float spacing;
  Span<Start> start;

  TRILUME_HD void operator()(Index i) const {
    // The centroid of a cell with a hollow in it can lie on the surface.
    start[i] = {rest[i].position, minimum(maximum(depths[i], 0.05f * spacing), 2 * spacing)};
  }
};

}  // namespace softbody

TRILUME_KERNEL(softbody::ClassifyCells);
TRILUME_KERNEL(softbody::FlagPointCells);
TRILUME_KERNEL(softbody::ListFlagged);
TRILUME_KERNEL(softbody::PlaceSamples);
TRILUME_KERNEL(softbody::SumOccupancy);
TRILUME_REDUCTION(softbody::MergeSlivers);
TRILUME_KERNEL(softbody::CodeCells);
TRILUME_KERNEL(softbody::MakePoints);
TRILUME_KERNEL(softbody::NoteStarts);

}  // namespace trilume
