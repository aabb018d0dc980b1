#pragma once

#include "trilume/mesh/mesh.h"

namespace trilume {

/// What keeps a mesh from being the clean surface of a solid. Positions of equal value are taken as
/// one, and triangles that then repeat a corner count only as degenerate.
struct MeshCheck {
  /// Edges at which an odd number of triangles meet, or just one triangle and its duplicates.
  Index open_edges = 0;
  /// Edges that are not open, but whose triangles do not run along them equally often in each
  /// direction.
  Index flipped_edges = 0;
  /// Edges at which more than two triangles meet.
  Index non_manifold_edges = 0;
  /// Triangles with the same three corners as an earlier one, in any order.
  Index duplicate_faces = 0;
  /// Triangles with no area.
  Index degenerate_faces = 0;

  bool operator==(const MeshCheck&) const = default;
};

MeshCheck check(Context& context, const Mesh& mesh);

}  // namespace trilume
