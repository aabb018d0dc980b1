#include "spatial/extent.h"

#include <algorithm>
#include <span>

#include "trilume/mesh/measure.h"

#include "core/parallel/parallel.h"
#include "mesh/measure_kernels.h"
#include "spatial/extent_kernels.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

constexpr Index most_triangle_visits = Index{1} << 30;

/// The points of a mesh that count, as `FindLargest` takes them. With an empty box, there are none.
struct MeshPoints {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Box3f box;
  Vec3d origin;
};

/// One instance's search, and an upper bound on what that would find.
template <class Search>
struct BoundedSearch {
  Search search;
  double bound;
};

template <class Search>
double run_together(Context& context, std::span<const BoundedSearch<Search>> batch) {
  if (batch.size() == 1) return reduce(context, batch[0].search.size(), batch[0].search).largest;
  std::vector<Search> searches;
  std::vector<Index> starts;
  Index total = 0;
  for (const auto& [search, bound] : batch) {
    searches.push_back(search);
    starts.push_back(total);
    total += search.size();
  }
  return reduce(context, total,
                FindLargestOfAll<Search>{to_device(context, searches), to_device(context, starts)})
      .largest;
}

/// Branch and bound: runs the most promising searches in growing batches, and drops those that
/// cannot exceed the `largest` so far.
template <class Search>
double find_largest(Context& context, std::vector<BoundedSearch<Search>> waiting, double largest) {
  std::ranges::stable_sort(waiting, std::greater(), &BoundedSearch<Search>::bound);
  std::span<const BoundedSearch<Search>> rest = waiting;
  Index visits = 0;
  for (std::size_t most = 1; !rest.empty() && rest[0].bound > largest; most *= 8) {
    std::size_t count = 0;
    while (count < std::min(most, rest.size()) && rest[count].bound > largest)
      visits += rest[count++].search.size();
    if (visits > most_triangle_visits) return rest[0].bound;
    largest = std::max(largest, run_together(context, rest.first(count)));
    rest = rest.subspan(count);
  }
  return largest;
}

Matrix4 matrix_from_positions(const MeshPoints& mesh, const Instance& instance) {
  return instance.transform * Matrix4::translation(mesh.origin);
}

double extent_from(Context& context, const std::vector<MeshPoints>& meshes,
                   const std::vector<Instance>& instances, Vec3d origin, Vec3d direction) {
  double extent = -HUGE_VAL;
  std::vector<BoundedSearch<FindExtent>> searches;
  for (const Instance& instance : instances) {
    const MeshPoints& mesh = meshes[instance.mesh];
    if (mesh.box.empty()) continue;
    const auto placement = Affine<double>::from(matrix_from_positions(mesh, instance));
    const Vec3d local = placement.transposed_vector(direction);
    const double shift = dot(direction, placement.offset - origin);
    const Vec3d reached =
        maximum(local * cast<double>(mesh.box.min), local * cast<double>(mesh.box.max));
    const double bound = dot(reached, Vec3d{1, 1, 1}) + shift;
    const bool along_an_axis = max_component(absolute(local)) == dot(absolute(local), {1, 1, 1});
    if (along_an_axis) {
      extent = std::max(extent, bound);
    } else {
      searches.push_back({{{mesh.positions, mesh.triangles}, local, shift}, bound});
    }
  }
  return find_largest(context, std::move(searches), extent);
}

std::vector<MeshPoints> points_of(const detail::SceneState& scene) {
  std::vector<MeshPoints> points;
  points.reserve(scene.meshes.size());
  for (const std::shared_ptr<const Mesh>& mesh : scene.meshes) {
    points.push_back(
        {mesh->positions, mesh->triangles, scene.bvhs[points.size()].bounds, mesh->origin});
  }
  return points;
}

Box3d box_of_instances(Context& context, const std::vector<MeshPoints>& meshes,
                       const std::vector<Instance>& instances) {
  Box3d box;
  for (int axis = 0; axis < 3; ++axis) {
    Vec3d direction{};
    direction.set(axis, 1);
    box.min.set(axis, 0 - extent_from(context, meshes, instances, {}, -direction));
    box.max.set(axis, extent_from(context, meshes, instances, {}, direction));
  }
  return box.empty() ? Box3d{} : box;
}

}  // namespace

Box3d tight_bounds(Context& context, const SceneParts& parts, CountedPoints counted) {
  std::vector<MeshPoints> points;
  points.reserve(parts.meshes.size());
  for (const std::shared_ptr<const Mesh>& mesh : parts.meshes) {
    if (counted == CountedPoints::all_positions) {
      points.push_back({mesh->positions, {}, bounds(context, mesh->positions), mesh->origin});
      continue;
    }
    const BoundCorners corners{mesh->positions, mesh->triangles};
    points.push_back({mesh->positions, mesh->triangles,
                      reduce(context, mesh->triangles.size(), corners), mesh->origin});
  }
  return box_of_instances(context, points, parts.instances);
}

Box3d tight_bounds(Context& context, const detail::SceneState& scene,
                   const std::vector<Instance>& instances) {
  return box_of_instances(context, points_of(scene), instances);
}

double extent_along(Context& context, const Scene& scene, Vec3d direction) {
  return extent_from(context, points_of(scene.state()), scene.instances(), scene.origin(),
                     direction);
}

double reach_from(Context& context, const Scene& scene, Vec3d center) {
  const std::vector<MeshPoints> meshes = points_of(scene.state());
  std::vector<BoundedSearch<FindReach>> searches;
  for (const Instance& instance : scene.instances()) {
    const MeshPoints& mesh = meshes[instance.mesh];
    if (mesh.box.empty()) continue;
    const Matrix4 matrix = Matrix4::translation(-center) * matrix_from_positions(mesh, instance);
    const FindReach search{{mesh.positions, mesh.triangles}, Affine<double>::from(matrix)};
    double bound = 0;
    for (const float x : {mesh.box.min.x, mesh.box.max.x}) {
      for (const float y : {mesh.box.min.y, mesh.box.max.y}) {
        for (const float z : {mesh.box.min.z, mesh.box.max.z})
          bound = std::max(bound, search.measure({x, y, z}));
      }
    }
    searches.push_back({search, bound});
  }
  return std::sqrt(find_largest(context, std::move(searches), 0));
}

}  // namespace trilume
