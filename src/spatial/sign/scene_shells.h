#pragma once

// The `shells` rule for a scene. Instances form a union, and each is decided in its mesh's own
// coordinates. But one mesh can be a cavity in another, or one panel of a solid, so the instances
// for which that is possible are merged into one mesh, which is decided as a whole.

#include "trilume/spatial/scene.h"

#include "spatial/sign/mesh_shells.h"

namespace trilume {

struct SceneShellsView {
  /// The one mesh of a scene that has no instances, or else the merged instances.
  ShellsView whole;
  const ShellsView* meshes = nullptr;
  /// For each instance, whether it is among the merged. It is null when none is.
  const std::uint8_t* is_merged = nullptr;
};

/// Whether signed crossings alone give the answers of the `shells` rule.
bool crossings_suffice(Context& context, const Scene& scene);

/// Prepares what the scene still lacks, and returns a view of it all.
SceneShellsView prepare_shells(Context& context, const Scene& scene);

}  // namespace trilume
