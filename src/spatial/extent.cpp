#include "spatial/extent.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "trilume/mesh/measure.h"

#include "core/parallel/parallel.h"
#include "mesh/measure_kernels.h"
#include "spatial/build/bvh.h"
#include "spatial/extent_kernels.h"
#include "spatial/scene_state.h"

namespace trilume {
namespace {

/// A BVH over a mesh repays its building when it saves this many passes, and this many visits.
constexpr Index passes_for_bvh = 48;
constexpr Index visits_for_bvh = Index{1} << 18;

/// The points of a mesh that count, as `FindLargest` takes them. With an empty box, there are none.
struct MeshPoints {
  Span<const Vec3f> positions;
  Span<const Vec3i> triangles;
  Box3f box;
  Vec3d origin;
  /// It is built when many searches need the mesh.
  std::optional<Bvh> bvh;
};

/// One instance's search, and an upper bound on what that would find.
template <class Search>
struct BoundedSearch {
  Search search;
  double bound;
  std::int32_t mesh;
};

template <class Search>
double run_together(Context& context, const std::vector<Search>& searches) {
  if (searches.size() == 1) return reduce(context, searches[0].size(), searches[0]).largest;
  std::vector<Index> starts;
  Index total = 0;
  for (const Search& search : searches) {
    starts.push_back(total);
    total += search.size();
  }
  return reduce(context, total,
                FindLargestOfAll<Search>{to_device(context, searches), to_device(context, starts)})
      .largest;
}

void build_bvh_if_it_pays(Context& context, Index passes, MeshPoints& mesh) {
  const FindLargest items{mesh.positions, mesh.triangles};
  const float reach = max_component(maximum(absolute(mesh.box.min), absolute(mesh.box.max)));
  if (mesh.bvh || passes < passes_for_bvh || passes * items.size() < visits_for_bvh ||
      reach > max_scene_coordinate)
    return;
  Buffer<Box3f> boxes(context, items.size());
  for_each(context, boxes.size(), BoxSearchedItems{items, boxes});
  mesh.bvh = build_bvh(context, std::move(boxes));
}

template <class Search>
double run_batch(Context& context, std::vector<MeshPoints>& meshes,
                 std::span<const BoundedSearch<Search>> batch, double largest) {
  std::map<std::int32_t, std::vector<Search>> by_mesh;
  for (const BoundedSearch<Search>& one : batch) by_mesh[one.mesh].push_back(one.search);
  std::vector<Search> others;
  for (const auto& [mesh, searches] : by_mesh) {
    build_bvh_if_it_pays(context, std::ssize(searches), meshes[mesh]);
    if (const std::optional<Bvh>& bvh = meshes[mesh].bvh) {
      largest = reduce(context, std::ssize(searches),
                       FindLargestInBvh<Search>{to_device(context, searches), bvh->nodes.data(),
                                                bvh->items.data(), largest})
                    .largest;
    } else {
      others.insert(others.end(), searches.begin(), searches.end());
    }
  }
  return others.empty() ? largest : std::max(largest, run_together(context, others));
}

/// Branch and bound: runs the most promising searches in growing batches, and drops those that
/// cannot exceed the `largest` so far.
template <class Search>
double find_largest(Context& context, std::vector<MeshPoints>& meshes,
                    std::vector<BoundedSearch<Search>> waiting, double largest) {
  std::ranges::stable_sort(waiting, std::greater(), &BoundedSearch<Search>::bound);
  std::span<const BoundedSearch<Search>> rest = waiting;
  for (std::size_t most = 1; !rest.empty() && rest[0].bound > largest; most *= 8) {
    std::size_t count = 0;
    while (count < std::min(most, rest.size()) && rest[count].bound > largest) ++count;
    largest = run_batch(context, meshes, rest.first(count), largest);
    rest = rest.subspan(count);
  }
  return largest;
}

Matrix4 matrix_from_positions(const MeshPoints& mesh, const Instance& instance) {
  return instance.transform * Matrix4::translation(mesh.origin);
}

double extent_from(Context& context, std::vector<MeshPoints>& meshes,
                   const std::vector<Instance>& instances, Vec3d origin, Vec3d direction) {
  double extent = -HUGE_VAL;
  std::vector<BoundedSearch<FindExtent>> searches;
  for (const Instance& instance : instances) {
    const MeshPoints& mesh = meshes[instance.mesh];
    if (mesh.box.empty()) continue;
    const auto placement = Affine<double>::from(matrix_from_positions(mesh, instance));
    const Vec3d local = placement.transposed_vector(direction);
    const FindExtent search{
        {mesh.positions, mesh.triangles}, local, dot(direction, placement.offset - origin)};
    const double bound = search.bound({cast<double>(mesh.box.min), cast<double>(mesh.box.max)});
    const bool along_an_axis = max_component(absolute(local)) == dot(absolute(local), {1, 1, 1});
    if (along_an_axis) {
      extent = std::max(extent, bound);
    } else {
      searches.push_back({search, bound, instance.mesh});
    }
  }
  return find_largest(context, meshes, std::move(searches), extent);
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

Box3d box_of_instances(Context& context, std::vector<MeshPoints> meshes,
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
  return box_of_instances(context, std::move(points), parts.instances);
}

Box3d tight_bounds(Context& context, const detail::SceneState& scene,
                   const std::vector<Instance>& instances) {
  return box_of_instances(context, points_of(scene), instances);
}

double extent_along(Context& context, const Scene& scene, Vec3d direction) {
  std::vector<MeshPoints> meshes = points_of(scene.state());
  return extent_from(context, meshes, scene.instances(), scene.origin(), direction);
}

double reach_from(Context& context, const Scene& scene, Vec3d center) {
  std::vector<MeshPoints> meshes = points_of(scene.state());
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
    searches.push_back({search, bound, instance.mesh});
  }
  return std::sqrt(find_largest(context, meshes, std::move(searches), 0));
}

}  // namespace trilume
