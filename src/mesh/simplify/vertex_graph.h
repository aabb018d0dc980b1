#pragma once

#include "core/host_memory.h"
#include "mesh/simplify/edge_collapse.h"

namespace trilume {

/// Searches round one position stop here, so that the tip of a fine cone takes no longer.
constexpr std::uint32_t most_candidates = 32;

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
  std::size_t mesh_count() const { return first_corners_.size() - 1; }
  std::size_t first_corner(std::size_t mesh) const { return first_corners_[mesh]; }
  std::size_t mesh_of(std::uint32_t vertex) const;
  bool has_seams() const { return has_seams_; }

  /// Returns a number for each triangle, which is equal for those that shared vertices connect.
  /// With seams, these are the charts of the texture, each of one material and object.
  std::vector<std::uint32_t> charts() const;

 private:
  void add_mesh(Context& context, const WeighedMesh& weighed, Vec3d center, bool with_seams);

  Reservation room_;
  std::vector<Vec3f> positions_;
  std::vector<std::uint32_t> indices_;
  /// These have an entry for each mesh, and then the total.
  std::vector<std::size_t> first_vertices_{0};
  std::vector<std::size_t> first_corners_{0};
  bool has_seams_ = false;
};

}  // namespace trilume
