#pragma once

#include <optional>

#include "trilume/core/buffer.h"
#include "trilume/spatial/scene.h"

#include "spatial/scene_view.h"

namespace trilume::photon {

/// Owns the bounding spheres with which a `HintedView` shortens the traversal of the top-level BVH.
/// The scene's instances must be rigid to a thousandth.
class TraversalHints {
 public:
  /// `enclosure` is an instance that surrounds the others, such as a tank.
  TraversalHints(Context& context, const Scene& scene, std::optional<std::int32_t> enclosure);

  HintedView view(const InstancesView& scene) const {
    return {scene, spheres_.data(), is_alone_.data(), enclosure_item_, hollow_};
  }

 private:
  Buffer<BoundingSphere> spheres_;
  Buffer<std::uint8_t> is_alone_;
  std::uint32_t enclosure_item_ = no_node;
  BoundingSphere hollow_{};
};

}  // namespace trilume::photon
