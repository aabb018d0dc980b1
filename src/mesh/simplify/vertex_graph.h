#pragma once

#include "core/host_memory.h"
#include "mesh/simplify/edge_collapse.h"

namespace trilume {

/// The triangles of some meshes, over one list of vertices. Corners of one mesh are one vertex when
/// their positions are equal and, with seams, when their texture coordinates, material and object
/// are too. Normals never part them, or no edge of a faceted mesh could collapse.
class VertexGraph {
 public:
  VertexGraph(Context& context, std::span<const WeighedMesh> meshes, bool with_seams);

  const std::vector<Vec3f>& positions() const { return positions_; }
  /// There are three for each triangle, mesh after mesh.
  const std::vector<std::uint32_t>& indices() const { return indices_; }
  std::span<const std::uint32_t> indices_of(std::size_t mesh) const {
    return std::span(indices_).subspan(first_corners_[mesh],
                                       first_corners_[mesh + 1] - first_corners_[mesh]);
  }
  std::size_t mesh_of(std::uint32_t vertex) const;
  bool has_seams() const { return has_seams_; }

  /// For triangles over these vertices, finds the original faces and corners that fit them best.
  std::vector<std::vector<KeptTriangle>> match(const std::vector<std::uint32_t>& triangles) const;

 private:
  void add_mesh(Context& context, const WeighedMesh& weighed, Vec3d center, bool with_seams);

  Reservation room_;
  std::vector<Vec3f> positions_;
  std::vector<std::uint32_t> indices_;
  /// For each triangle, a number that stands for its material and object.
  std::vector<std::uint32_t> surfaces_;
  /// These have an entry for each mesh, and then the total.
  std::vector<std::size_t> first_vertices_{0};
  std::vector<std::size_t> first_corners_{0};
  bool has_seams_ = false;
};

}  // namespace trilume
