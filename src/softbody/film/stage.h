#pragma once

// What a film shows, and from where.

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "trilume/render/camera.h"
#include "trilume/render/render.h"
#include "trilume/softbody/simulation.h"
#include "trilume/softbody/world.h"

namespace trilume::softbody {

using Meshes = std::vector<std::shared_ptr<const Mesh>>;

/// The bodies' surfaces and then the obstacles, as a scene to draw. The world must outlive it.
class Stage {
 public:
  explicit Stage(const World& world) : world_(world), overall_colors_(world.bodies.size()) {}

  /// Takes a surface for each body. Returns whether the scene is a new one, and not just refitted.
  bool show(Context& context, const Meshes& surfaces);

  const Scene& scene() const { return *scene_; }
  /// Returns the value for `RenderOptions::instance_colors`.
  const std::vector<std::optional<InstanceColor>>& colors() const { return colors_; }

 private:
  /// What a renderer holds on to of a surface, and so must stay as it is for a refit to do.
  struct Footprint {
    const Mesh* mesh;
    std::array<const void*, 4> arrays;
    Index triangles;

    explicit Footprint(const Mesh& surface)
        : mesh(&surface),
          arrays{surface.positions.data(), surface.triangles.data(), surface.normals.data(),
                 surface.normal_triangles.data()},
          triangles(surface.triangles.size()) {}
    bool operator==(const Footprint&) const = default;
  };

  std::optional<InstanceColor> color_of_body(Context& context, std::size_t index,
                                             const Mesh& surface);
  void build(Context& context, const Meshes& surfaces);
  void refit(Context& context, const Meshes& surfaces);

  const World& world_;
  /// Each body's colour is found when it is first needed.
  std::vector<std::optional<Vec3f>> overall_colors_;
  std::vector<std::optional<InstanceColor>> colors_;
  std::unique_ptr<Scene> scene_;
  /// The footprints of the surfaces in the scene, which keeps them alive. It is empty after a
  /// failure.
  std::vector<Footprint> footprints_;
};

/// Returns the camera that shows the obstacles, and the bodies wherever they are likely to go, as
/// far as the options leave that open.
Camera frame_motion(Context& context, const Simulation& simulation, const CameraOptions& options);

/// Does the same for bodies that stay where their surfaces are.
Camera frame_surfaces(Context& context, const World& world,
                      const std::vector<std::shared_ptr<const Mesh>>& surfaces,
                      const CameraOptions& options);

/// Returns whether the point falls within the picture.
bool is_in_view(const Camera& camera, Vec3d point);

}  // namespace trilume::softbody
