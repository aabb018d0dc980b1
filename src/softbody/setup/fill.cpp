#include "softbody/setup/fill.h"

#include <algorithm>
#include <bit>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "softbody/setup/checks.h"
#include "softbody/setup/fill_kernels.h"

namespace trilume::softbody {
namespace {

constexpr double most_cells = 1 << 30;
constexpr float most_cells_along = (1 << 21) - 1;

/// Returns the number of cells along each axis. A side that is a whole number of cells, to
/// rounding, gets no extra one.
Vec3d cells_along(const Solid& solid, double spacing) {
  const auto along = [&](double side) { return std::max(std::ceil(side / spacing - 0.01), 1.0); };
  const Vec3d size = solid.bounds.size();
  return {along(size.x), along(size.y), along(size.z)};
}

double count_cells(const Solid& solid, double spacing) {
  const Vec3d along = cells_along(solid, spacing);
  return max_component(along) > most_cells_along ? INFINITY : along.x * along.y * along.z;
}

Buffer<Occupancy> voxelize(Context& context, const Solid& solid, const Cells& cells) {
  Buffer<Occupancy> occupancy(context, cells.count());
  Buffer<std::uint32_t> is_cut(context, cells.count());
  const Vec3d first = cells.corner + Vec3d{0.5, 0.5, 0.5} * cells.side;
  const Grid centers{{first, first + cast<double>(cells.size - Vec3i{1, 1, 1}) * cells.side},
                     cells.size};
  constexpr double farthest_sample = 0.66;
  for_each(
      context, cells.count(),
      ClassifyCells{distance(context, solid.scene, centers,
                             {.sign = solid.sign, .max_distance = farthest_sample * cells.side}),
                    occupancy, is_cut});
  const Buffer<std::uint32_t> cut = list_flagged(context, is_cut);

  const Index batch = std::clamp<Index>(cells.count() / 32, 256, 1 << 14);
  for (Index done = 0; done < cut.size(); done += batch) {
    context.report_progress("sampling",
                            static_cast<double>(done) / static_cast<double>(cut.size()));
    const View<const std::uint32_t> chosen =
        cut.view().subview(done, std::min(batch, cut.size() - done));
    Buffer<Vec3d> samples(context, chosen.size() * samples_per_cell);
    for_each(context, samples.size(), PlaceSamples{cells, chosen, samples});
    const Buffer<std::uint8_t> inside =
        contains(context, solid.scene, View<const Vec3d>(samples), solid.sign);
    for_each(context, chosen.size(), SumOccupancy{chosen, inside, occupancy});
  }
  return occupancy;
}

void sort_in_morton_order(Context& context, const Cells& cells, Buffer<std::uint32_t>& chosen) {
  Buffer<std::uint64_t> codes(context, chosen.size());
  const MortonGrid whole_cells({{}, Vec3f{1, 1, 1} * most_cells_along});
  for_each(context, chosen.size(), CodeCells{cells, whole_cells, chosen, codes});
  const auto longest = static_cast<unsigned>(max_component(cells.size));
  sort_pairs(context, codes, chosen, 3 * static_cast<int>(std::bit_width(longest)));
}

}  // namespace

Buffer<std::uint32_t> list_flagged(Context& context, View<std::uint32_t> flags) {
  Buffer<std::uint32_t> flagged(context, exclusive_sum(context, flags));
  for_each(context, flags.size(), ListFlagged{flags, flagged});
  return flagged;
}

Solid::Solid(Context& context, std::shared_ptr<const Mesh> mesh)
    : scene(context, std::vector{std::move(mesh)}),
      sign(choose_sign_rule(context, scene)),
      bounds(scene.bounds()) {}

double finest_spacing(Context& context, const Solid& solid, double bytes, double bytes_per_point) {
  constexpr int probes = 16;
  const Vec3d inset = solid.bounds.size() / (2 * probes);
  const std::vector<std::uint8_t> inside = to_host(
      context,
      contains(context, solid.scene,
               Grid{{solid.bounds.min + inset, solid.bounds.max - inset}, {probes, probes, probes}},
               solid.sign));
  const double share =
      static_cast<double>(std::ranges::count(inside, 1) + 1) / static_cast<double>(inside.size());
  constexpr double bytes_per_cell = 16;
  const double cells = std::min(bytes / (bytes_per_cell + share * bytes_per_point), most_cells);
  double spacing = max_component(solid.bounds.size());
  while (spacing > 0 && count_cells(solid, spacing / 1.02) <= cells) spacing /= 1.02;
  return spacing;
}

Filling fill(Context& context, const Solid& solid, double spacing) {
  const Cells cells{cast<std::int32_t>(cells_along(solid, spacing)), solid.bounds.min, spacing};
  const Buffer<Occupancy> occupancy = voxelize(context, solid, cells);
  Buffer<std::uint32_t> ranks(context, cells.count());
  for_each(context, cells.count(), FlagPointCells{occupancy, ranks});
  Buffer<std::uint32_t> chosen = list_flagged(context, ranks);
  const Index count = chosen.size();
  if (count == 0) return {};
  sort_in_morton_order(context, cells, chosen);

  Buffer<Vec4<std::uint32_t>> merged(context, count);
  fill_fields(context, merged.view(), 0);
  const Index lost = reduce(context, cells.count(), MergeSlivers{cells, occupancy, ranks, merged});
  Filling filling{Buffer<Rest>(context, count), Buffer<Start>(context, count),
                  static_cast<double>(lost) / samples_per_cell};
  Buffer<Vec3d> places(context, count);
  for_each(context, count,
           MakePoints{cells, solid.bounds.center(), chosen, occupancy, ranks, merged, filling.rest,
                      places});
  Buffer<float> depths(context, count);
  distance(context, solid.scene, View<const Vec3d>(places), {.max_distance = 2 * spacing},
           DistancesView64{.distance = depths});
  for_each(context, count,
           NoteStarts{filling.rest, depths, static_cast<float>(spacing), filling.start});
  return filling;
}

std::optional<double> spacing_with_points(Context& context, const Solid& solid, double spacing) {
  const Vec3d size = solid.bounds.size();
  const double thinnest = -max_component(-size);
  if (!(thinnest > 0)) return {};
  constexpr double most_tried = 1 << 22;
  const double first = std::min(spacing / 2, std::max(thinnest, max_component(size) / 16) / 4);
  for (double tried = two_digits(first); count_cells(solid, tried) <= most_tried;) {
    if (!fill(context, solid, tried).rest.empty()) return tried;
    tried = two_digits(tried / 2);
  }
  return {};
}

}  // namespace trilume::softbody
