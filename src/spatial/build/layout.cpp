#include <algorithm>

#include "core/cpu/threads.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "mesh/origin.h"
#include "spatial/build/scene_bvh.h"
#include "spatial/ray/exact_ray.h"

namespace trilume {
namespace {

/// The largest factor or offset of a transform, or of its inverse, that float32 can work with.
constexpr double largest_transform = 1e30;
/// Past this condition number, the padding that an instance needs slows all rays in its scene.
constexpr double most_distortion = 1e4;

void require_instance(const Instance& instance, std::size_t index, std::size_t meshes) {
  const auto& [mesh, transform] = instance;
  require(mesh >= 0 && static_cast<std::size_t>(mesh) < meshes,
          "scene: instance {} names mesh {}, but there are {}", index, mesh, meshes);
  require(is_finite(transform), "scene: the transform of instance {} is not finite", index);
  require(is_affine(transform), "scene: the transform of instance {} must end in 0, 0, 0, 1",
          index);
  require(!is_singular(transform), "scene: the transform of instance {} is singular", index);
}

/// The matrix's infinity norm: the most that it stretches any vector, measured by the largest
/// component.
double largest_row_sum(const Affine<double>& m) {
  const Vec3d ones{1, 1, 1};
  return std::max({dot(absolute(m.x), ones), dot(absolute(m.y), ones), dot(absolute(m.z), ones)});
}

/// An upper bound on the spectral norm, which is the most that a matrix stretches any length. By
/// Gershgorin's theorem, |M|_2^2 <= |M M^T|_inf, with equality for a similarity.
double most_stretch(const Affine<double>& m) {
  return std::sqrt(largest_row_sum({m.vector(m.x), m.vector(m.y), m.vector(m.z)}));
}

struct PlacedInstance {
  Placement placement;
  /// The instance's padded box, relative to the scene's origin. It is empty for a mesh with no
  /// triangles.
  Box3f box;
  float slack = 0;
  /// When either of these two is too large, `placement`, `box` and `slack` are not set.
  double transform_size = 0;
  double reach = 0;
  /// The length of the diagonal of the instance's box.
  double size = 0;
  InstanceFrame frame{};
};

/// Returns the step between float32's numbers at a coordinate.
double float_step(double coordinate) { return power_of_two_below(coordinate) * 0x1p-23; }

/// A box with no size gets a sphere that is large enough to compute with.
ExactSphere sphere_round(const Box3d& box) {
  if (box.empty()) return {{}, 1};
  const double radius = length(box.size()) / 2;
  return {box.center(), radius > 0 ? radius : 1};
}

/// Whether float32 loses the detail of an instance in this box, which is relative to the scene's
/// origin. A mesh that needed an origin of its own keeps all that it gained by it.
bool is_far_instance(const PlacedInstance& placed, const Box3d& box, const Mesh& mesh) {
  const double step = float_step(placed.reach);
  if (!(placed.size > 0)) return false;
  return step > 1e-4 * placed.size ||
         ((mesh.origin != Vec3d{} || step > 0.001) && choose_origin(box) != Vec3d{});
}

PlacedInstance place_instance(const Matrix4& matrix, const Mesh& source, const MeshBvh& bvh,
                              std::int32_t mesh) {
  const Matrix4 inverse = affine_inverse(affine_matrix(linear_part(matrix)));
  const auto forward = Affine<double>::from(matrix);
  const auto backward = Affine<double>::from(inverse);
  const double offset = max_component(absolute(forward.offset));
  const Box3d own_box = placed_box(bvh.bounds, Affine<double>(forward.x, forward.y, forward.z));
  const Box3d box =
      own_box.empty() ? own_box : Box3d{own_box.min + forward.offset, own_box.max + forward.offset};
  PlacedInstance placed{
      .transform_size = std::max({largest_row_sum(forward), largest_row_sum(backward), offset}),
      .reach = box.empty() ? 0 : max_component(maximum(absolute(box.min), absolute(box.max))),
      .size = box.empty() ? 0 : length(own_box.size())};
  if (!(placed.transform_size <= largest_transform && placed.reach <= max_scene_coordinate))
    return placed;

  const double slack = 2 * box_slack * largest_row_sum(forward) * largest_row_sum(backward);
  // Rounding the matrix to float32 can change its least stretch by a small part of the slack.
  const double least_stretch = std::max(1 - slack / 4, 0.0) / most_stretch(backward);
  placed.placement = {Affine<float>::from(matrix),
                      Affine<float>::from(inverse),
                      bvh.view(),
                      mesh,
                      static_cast<float>(least_stretch),
                      static_cast<float>(most_stretch(forward))};
  placed.frame = {forward.offset, sphere_round(own_box), is_far_instance(placed, box, source)};
  if (box.empty()) return placed;
  placed.slack = static_cast<float>(slack);
  // This pads for the errors that grow with the instance's offset. Traversal pads for those of the
  // ray.
  const double pad = std::min(slack, 1.0) * (placed.reach + offset);
  placed.box = {cast<float>(box.min - Vec3d{pad, pad, pad}),
                cast<float>(box.max + Vec3d{pad, pad, pad})};
  return placed;
}

/// Sets the members of the layout that say how well float32 holds its instances.
void measure_precision(const std::vector<PlacedInstance>& placed, Layout& layout) {
  if (layout.bounds.empty()) return;
  layout.sphere =
      sphere_round({layout.bounds.min - layout.origin, layout.bounds.max - layout.origin});
  double least_radius = INFINITY;
  double reach = 0;
  for (const PlacedInstance& one : placed) {
    if (one.box.empty()) continue;
    reach = std::max(reach, one.reach);
    if (one.size > 0) {
      least_radius = std::min(least_radius, one.size / 2);
      // Far enough out, the scene's box rounds to less than its instances.
      layout.sphere.radius = std::max(layout.sphere.radius, one.size / 2);
    }
    if (one.frame.is_far) {
      layout.has_far_instances = true;
    } else {
      layout.near_reach =
          std::max({layout.near_reach, one.reach, max_component(absolute(one.frame.offset))});
    }
  }
  layout.coarseness = float_step(reach) / (2 * least_radius);
  const double radius = layout.sphere.radius;
  // From 128 times an instance's radius away, float32 rounds its corners by 1e-5 of that radius.
  layout.plain_distance = std::clamp(128 * least_radius, 8 * radius, 128 * radius);
}

Buffer<InstanceFrame> upload_frames(Context& context, const std::vector<PlacedInstance>& placed) {
  std::vector<InstanceFrame> frames;
  frames.reserve(placed.size());
  for (const PlacedInstance& one : placed) frames.push_back(one.frame);
  return to_device(context, frames);
}

Bvh build_top_level_bvh(Context& context, const std::vector<PlacedInstance>& placed) {
  std::vector<Box3f> boxes;
  std::vector<std::uint32_t> instances;
  for (std::uint32_t i = 0; i < placed.size(); ++i) {
    if (placed[i].box.empty()) continue;
    boxes.push_back(placed[i].box);
    instances.push_back(i);
  }
  Bvh bvh = build_bvh(context, to_device(context, boxes), {.pair_items = false});
  look_up(context, to_device(context, instances), bvh.items);
  return bvh;
}

}  // namespace

Box3d placed_box(const Box3f& box, const Affine<double>& placement) {
  if (box.empty()) return {};
  Box3d placed;
  int axis = 0;
  for (const Vec3d row : {placement.x, placement.y, placement.z}) {
    const Vec3d low = row * cast<double>(box.min);
    const Vec3d high = row * cast<double>(box.max);
    placed.min.set(axis, dot(minimum(low, high), {1, 1, 1}) + placement.offset[axis]);
    placed.max.set(axis, dot(maximum(low, high), {1, 1, 1}) + placement.offset[axis]);
    ++axis;
  }
  return placed;
}

bool suits_an_instance(const Matrix4& transform) {
  if (is_singular(transform)) return false;
  const Matrix4 linear = affine_matrix(linear_part(transform));
  const double backward = largest_row_sum(Affine<double>::from(affine_inverse(linear)));
  return backward <= largest_transform &&
         backward * largest_row_sum(Affine<double>::from(linear)) <= most_distortion;
}

Matrix4 placement_matrix(const Mesh& mesh, const Instance& instance) {
  return mesh.origin == Vec3d{} ? instance.transform
                                : instance.transform * Matrix4::translation(mesh.origin);
}

Layout lay_out(Context& context, const std::vector<std::shared_ptr<const Mesh>>& meshes,
               const std::vector<MeshBvh>& bvhs, const std::vector<Instance>& instances,
               const std::optional<Vec3d>& origin) {
  require(std::ssize(instances) <= max_mesh_elements, "scene: the limit is {} instances",
          max_mesh_elements);
  Layout layout;
  for (std::size_t i = 0; i < instances.size(); ++i) {
    const Instance& instance = instances[i];
    require_instance(instance, i, meshes.size());
    const auto placement = Affine<double>::from(placement_matrix(*meshes[instance.mesh], instance));
    layout.bounds = merged(layout.bounds, placed_box(bvhs[instance.mesh].bounds, placement));
  }
  const bool in_place = instances.size() == 1 && instances[0].transform == Matrix4{};
  layout.origin =
      in_place ? meshes[instances[0].mesh]->origin : origin.value_or(choose_origin(layout.bounds));

  std::vector<PlacedInstance> placed(instances.size());
  parallel_for(context, std::ssize(instances), 512, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const std::int32_t mesh = instances[i].mesh;
      Matrix4 matrix = placement_matrix(*meshes[mesh], instances[i]);
      for (int row = 0; row < 3; ++row) matrix.rows[row][3] -= layout.origin[row];
      placed[i] = place_instance(matrix, *meshes[mesh], bvhs[mesh], mesh);
    }
  });
  std::vector<Placement> placements;
  placements.reserve(placed.size());
  for (const PlacedInstance& one : placed) {
    require(one.transform_size <= largest_transform,
            "scene: the transform of instance {} is beyond the range of float32",
            placements.size());
    require(one.reach <= max_scene_coordinate,
            "scene: instance {} reaches {}, and rays can be traced only up to {}",
            placements.size(), one.reach, max_scene_coordinate);
    layout.top_level_slack = std::max(layout.top_level_slack, one.slack);
    placements.push_back(one.placement);
  }
  layout.placements = to_device(context, placements);
  if (in_place) placed[0].frame.is_far = false;
  measure_precision(placed, layout);
  if (in_place) {
    layout.coarseness = 0;
    return layout;
  }
  layout.top_level = build_top_level_bvh(context, placed);
  if (layout.has_far_instances || layout.coarseness > 1e-5)
    layout.frames = upload_frames(context, placed);
  return layout;
}

}  // namespace trilume
