// Instances that differ only by a similarity share one pass over their mesh's triangles.

#include "spatial/sample/placed_area.h"

#include <array>
#include <cmath>
#include <map>

#include "core/math/affine.h"
#include "core/parallel/parallel.h"
#include "spatial/sample/placed_area_kernels.h"

namespace trilume {
namespace {

using StretchKey = std::array<double, 9>;

/// Returns what no similarity changes of a linear map: the ratios of its columns' lengths, and the
/// cosines between them, to float32's precision. A map that nearly flattens space would magnify
/// that rounding, so its key is the matrix itself.
StretchKey key_of(const Mat3<double>& m) {
  const Vec3d a = m.column(0);
  const Vec3d b = m.column(1);
  const Vec3d c = m.column(2);
  const Vec3d sizes{length(a), length(b), length(c)};
  if (!(std::fabs(dot(a, cross(b, c))) > 0.25 * sizes.x * sizes.y * sizes.z))
    return {a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z};
  const auto rounded = [](double value) { return std::round(value * 0x1p22); };
  // No matrix has an infinite entry, so the two kinds of key never meet.
  return {HUGE_VAL,
          rounded(std::log(sizes.y / sizes.x)),
          rounded(std::log(sizes.z / sizes.x)),
          rounded(dot(a, b) / (sizes.x * sizes.y)),
          rounded(dot(b, c) / (sizes.y * sizes.z)),
          rounded(dot(c, a) / (sizes.z * sizes.x))};
}

struct Stretch {
  /// The map of the first instance that has this stretch.
  Mat3<double> matrix;
  /// The area of all such instances, over that of the first.
  double weight = 0;
};

}  // namespace

double placed_area(Context& context, const SceneParts& parts) {
  std::vector<std::map<StretchKey, Stretch>> stretches(parts.meshes.size());
  for (const Instance& instance : parts.instances) {
    const Mat3<double> matrix = Affine<double>::from(instance.transform);
    // A similarity scales this as it does areas.
    const double squared_norm = contract(matrix, matrix);
    if (squared_norm == 0) continue;
    Stretch& stretch =
        stretches[instance.mesh].try_emplace(key_of(matrix), Stretch{matrix}).first->second;
    stretch.weight += squared_norm / contract(stretch.matrix, stretch.matrix);
  }

  std::vector<StretchGroup> groups;
  std::vector<std::array<double, StretchGroup::most>> weights;
  std::vector<StretchRun> runs;
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    const Mesh& mesh = *parts.meshes[i];
    for (int seen = 0; const auto& [key, stretch] : stretches[i]) {
      const int k = seen++ % StretchGroup::most;
      if (k == 0) {
        for (Index t = 0; t < mesh.triangles.size(); t += StretchRun::most_triangles)
          runs.push_back({std::ssize(groups), t});
        groups.push_back({mesh.positions, mesh.triangles});
        weights.emplace_back();
      }
      const Mat3<double> matrix = cofactors(stretch.matrix);
      for (int entry = 0; entry < 9; ++entry)
        groups.back().cofactors[entry / 3][entry % 3][k] = matrix.column(entry % 3)[entry / 3];
      groups.back().count = k + 1;
      weights.back()[k] = stretch.weight;
    }
  }

  Buffer<double> areas(context, std::ssize(runs) * StretchGroup::most);
  for_each(context, std::ssize(runs),
           SumStretchedAreas{to_device(context, groups), to_device(context, runs), areas});
  double sum = 0;
  for (std::size_t i = 0; const double area : to_host(context, areas)) {
    sum += area * weights[runs[i / StretchGroup::most].group][i % StretchGroup::most];
    ++i;
  }
  return sum;
}

}  // namespace trilume
