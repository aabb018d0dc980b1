#pragma once

#include <vector>

#include "trilume/mesh/mesh.h"

#include "mesh/triangulate/triangulate.h"

namespace trilume {

/// The arrays of a `Mesh`, for the readers that gather them on the host.
struct MeshArrays {
  std::vector<Vec3f> positions;
  std::vector<Vec3f> colors;
  std::vector<float> alphas;
  std::vector<Vec3f> normals;
  std::vector<Vec4f> tangents;
  std::vector<std::vector<Vec2f>> uv_sets;

  /// A polygon is here as its fan.
  std::vector<Vec3i> triangles;
  std::vector<Polygon> polygons;
  std::vector<Vec3i> uv_triangles;
  std::vector<Vec3i> normal_triangles;
  std::vector<Vec4f> face_colors;
  std::vector<Vec2i> segments;
  std::vector<std::int32_t> points;

  std::vector<Part> parts;
  std::vector<ElementRun> segment_materials;
  std::vector<ElementRun> point_materials;

  /// Gives a material to the triangles that are added next.
  void use_material(std::int32_t material) {
    if (parts.empty() || parts.back().material != material)
      parts.push_back({.first_triangle = std::ssize(triangles), .material = material});
  }

  /// Adds a face of any number of corners: a point, a segment, a triangle or a polygon.
  void add_face(const std::vector<std::int32_t>& corners) {
    if (corners.size() == 1) points.push_back(corners[0]);
    if (corners.size() == 2) segments.push_back({corners[0], corners[1]});
    if (corners.size() > 3) {
      polygons.push_back({static_cast<std::uint32_t>(triangles.size()),
                          static_cast<std::uint32_t>(corners.size())});
    }
    append_fan(corners, triangles);
  }

  static void append_fan(const std::vector<std::int32_t>& corners, std::vector<Vec3i>& fans) {
    for (std::size_t k = 2; k < corners.size(); ++k)
      fans.push_back({corners[0], corners[k - 1], corners[k]});
  }
};

/// Copies the arrays to the context's device, and triangulates the polygons. It leaves out alphas
/// that are all 1. The mesh has no materials yet. Throws ArgumentError if the geometry is not
/// valid.
Mesh upload_mesh(Context& context, const MeshArrays& arrays);

}  // namespace trilume
