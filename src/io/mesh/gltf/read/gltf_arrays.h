#pragma once

#include "trilume/model/model.h"

#include "io/mesh/gltf/read/gltf_primitives.h"

namespace trilume {

/// Makes the arrays of one mesh on the host. They are allocated first, so that a file's meshes can
/// all be counted before any is read, and can then be filled in parallel.
class GltfMeshArrays {
 public:
  /// `host` is a context on the CPU.
  GltfMeshArrays(Context& host, GltfDocument& document, const GltfValue& source,
                 GltfMeshLayout layout);

  /// Throws ParseError.
  void fill();

  const GltfMeshLayout& layout() const { return layout_; }
  /// The index of a primitive's first point, segment or triangle.
  Index first_element(std::size_t primitive) const { return first_elements_[primitive]; }

  Mesh mesh;
  Deformation deformation;

 private:
  template <class T>
  Buffer<T> allocate(Index count);
  template <class T>
  void allocate_per_vertex(Buffer<T>& array);
  void allocate_vertices();
  void allocate_deformation();
  void allocate_attributes();
  void allocate_elements();

  void fill_vertices(const GltfVertices& run);
  void fill_colors(const GltfVertices& run);
  void fill_influences(const GltfVertices& run);
  void fill_targets(const GltfVertices& run);
  void fill_attributes(const GltfVertices& run);
  void fill_elements(const GltfPrimitive& primitive, Index first);

  Context& host_;
  GltfDocument& document_;
  GltfValue source_;
  GltfMeshLayout layout_;
  std::vector<Index> first_elements_;
  /// For each of the mesh's attributes, the accessor's name and the component that it comes from.
  std::vector<std::pair<std::string, int>> attribute_sources_;
};

}  // namespace trilume
