#pragma once

// KHR_draco_mesh_compression, which compresses primitives.

#include <deque>
#include <map>

#include "io/mesh/gltf/read/gltf_accessor.h"

namespace trilume {

/// The arrays of one compressed buffer view. They keep the types and counts that Draco gives them,
/// because exporters often leave the accessors describing the mesh as it was before.
struct DracoArrays {
  /// A point cloud has none.
  std::optional<GltfAccessor> indices;
  /// The keys are the numbers by which the extension names them.
  std::map<Index, GltfAccessor> attributes;
  std::deque<InputFile> storage;
  std::vector<Reservation> room;
};

class DracoPrimitives {
 public:
  /// Decodes all of a file's compressed primitives, in parallel.
  DracoPrimitives(GltfDocument& document, GltfBuffers& buffers);

  /// Returns the primitive's extension, unless it has none or has uncompressed data beside it.
  GltfValue compression_of(const GltfValue& primitive) const;
  const DracoArrays& arrays_of(const GltfValue& compression) const;

 private:
  std::int32_t view_of(const GltfValue& compression) const;

  const GltfDocument& document_;
  std::map<std::int32_t, DracoArrays> arrays_of_view_;
};

}  // namespace trilume
