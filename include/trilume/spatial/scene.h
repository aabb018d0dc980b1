#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "trilume/core/box.h"
#include "trilume/core/matrix.h"
#include "trilume/mesh/mesh.h"

namespace trilume {

struct Model;
struct SceneParts;

namespace detail {
struct SceneState;
}

/// The largest coordinate of a scene's triangles, measured from the scene's origin. Larger
/// triangles are refused.
constexpr double max_scene_coordinate = 1e18;

/// One placement of a mesh.
struct Instance {
  /// An index into the scene's meshes.
  std::int32_t mesh = 0;
  /// The transform from the coordinates of the mesh's file to the scene's. It must be affine, and
  /// not singular.
  Matrix4 transform;
};

/// Meshes and their placements, with the two-level bounding volume hierarchy (BVH) that queries
/// traverse. The scene shares ownership of its meshes, which must not change while it lives, except
/// as `refit` allows.
///
/// The constructors build the hierarchy on the context's device. They throw ArgumentError for an
/// invalid mesh or instance. A scene may be empty.
class Scene {
 public:
  /// Makes a scene of one mesh, with no transform.
  Scene(Context& context, Mesh mesh);
  /// Places each mesh once, with no transform: instance i is mesh i.
  Scene(Context& context, std::vector<std::shared_ptr<const Mesh>> meshes);
  Scene(Context& context, std::vector<std::shared_ptr<const Mesh>> meshes,
        std::vector<Instance> instances);
  /// Makes a scene of a model, which draws and measures as its flattened mesh does. It has one
  /// instance for each placement of `place_meshes`, and each of those meshes once, both in order.
  /// After the meshes come stretched copies for the placements that are singular, or nearly so.
  Scene(Context& context, const Model& model);
  Scene(Scene&& other) noexcept;
  Scene& operator=(Scene&& other) noexcept;
  ~Scene();

  /// Follows a change in the values of the `positions` of all meshes, or of one. It keeps each
  /// BVH's topology, so it is several times faster than a new scene, but queries slow down as
  /// neighbouring triangles drift apart. After an ArgumentError, mend the mesh and refit again.
  void refit(Context& context);
  void refit(Context& context, std::int32_t mesh);
  /// Copies new positions into `mesh`, which must be one of the scene's, and refits it. If they
  /// are refused, the mesh and the scene are left as they were. Float32 positions are relative to
  /// the mesh's origin, as its own are; float64 coordinates are those of its file.
  void refit(Context& context, Mesh& mesh, View<const Vec3f> positions);
  void refit(Context& context, Mesh& mesh, View<const Vec3d> coordinates);
  /// Moves the instances, with one transform for each. On an error the scene is left as it was.
  void set_transforms(Context& context, const std::vector<Matrix4>& transforms);

  Device device() const;
  const std::vector<std::shared_ptr<const Mesh>>& meshes() const;
  const std::vector<Instance>& instances() const;

  /// Counts the triangles of all instances.
  Index triangle_count() const;
  /// Returns a bounding box of all triangles, which is tight for a model, and otherwise unless an
  /// instance is rotated.
  Box3d bounds() const;
  /// The point that float32 arithmetic is relative to.
  Vec3d origin() const;
  /// Whether float32 coordinates are too coarse for the scene, because it has an origin or because
  /// its instances lie far apart. Rays and points should then be given in float64.
  bool needs_float64() const;
  /// The device memory that the hierarchy takes, apart from the meshes and from what the winding
  /// rule adds.
  std::size_t size_bytes() const;

  /// These two are for the library's own use.
  Scene(Context& context, SceneParts&& parts);
  const detail::SceneState& state() const { return *state_; }

 private:
  std::unique_ptr<detail::SceneState> state_;
};

}  // namespace trilume
