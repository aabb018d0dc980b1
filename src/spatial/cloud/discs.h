#pragma once

#include <optional>

#include "trilume/mesh/mesh.h"

namespace trilume {

constexpr int disc_corners = 6;
constexpr int disc_triangles = disc_corners - 2;
constexpr Index max_discs = max_mesh_elements / disc_corners;

struct Disc {
  Vec3f center;
  /// The normal has unit length.
  Vec3f normal;
  /// The distance from the centre to the hexagon's corners.
  float radius;
};

/// Makes a hexagon for each disc, in order, with normals. `colors` is empty, or has one for each
/// disc.
Mesh mesh_of_discs(Context& context, View<const Disc> discs, View<const Vec3f> colors = {});

/// Does the work of `make_surfels`.
Mesh fit_discs(Context& context, const Mesh& cloud, std::optional<double> radius);

}  // namespace trilume
