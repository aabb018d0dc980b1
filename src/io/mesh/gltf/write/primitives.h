#pragma once

// Divides a mesh into glTF's primitives, in the order of its elements.

#include <cstdint>
#include <vector>

#include "trilume/model/model.h"

#include "core/function_ref.h"

namespace trilume::gltf_writing {

enum class PrimitiveMode : std::uint8_t { points = 0, lines = 1, triangles = 4 };

/// The vertex attributes that only some of a mesh's primitives may have.
struct OptionalAttributes {
  bool normals = false;
  bool uvs = false;
  bool colors = false;

  bool operator==(const OptionalAttributes&) const = default;
};

struct Primitive {
  PrimitiveMode mode = PrimitiveMode::triangles;
  /// The range of the mesh's triangles, segments or points. In a mesh that has none of these, each
  /// position is a point.
  Index first = 0;
  Index end = 0;
  /// An index into the model's materials, or -1.
  std::int32_t material = -1;
  /// Indices into the mesh's parts, objects and groups, or -1.
  std::int32_t part = -1;
  std::int32_t object = -1;
  std::int32_t group = -1;
  /// Which of the glTF meshes that the mesh becomes has this primitive. It never decreases.
  std::int32_t piece = 0;
  OptionalAttributes has;
  /// Whether any of its vertex or face colours is less than opaque.
  bool has_alpha = false;

  Index corners_each() const { return mode == PrimitiveMode::triangles ? 3 : int(mode) + 1; }
  Index corners() const { return (end - first) * corners_each(); }
};

/// Returns the positions' indices at a primitive's corners, or null if they are all in order.
const std::int32_t* position_indices(const Mesh& mesh, const Primitive& primitive);

/// Whether a normal has a direction.
inline bool is_usable(Vec3f normal) { return is_finite(normal) && normal != Vec3f{}; }

/// Whether normals must be made, because smoothing groups stand in for them.
bool needs_smooth_normals(const ModelMesh& source);

/// A primitive whose material `is_textured` has texture coordinates at all its corners or at none.
std::vector<Primitive> list_primitives(const ModelMesh& source,
                                       FunctionRef<bool(std::int32_t material)> is_textured);

}  // namespace trilume::gltf_writing
