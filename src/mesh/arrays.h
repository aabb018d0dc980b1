#pragma once

// Views and checks of the arrays of a mesh.

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "trilume/mesh/mesh.h"

namespace trilume {

/// Views a buffer of triangles, segments or points as one flat array of indices.
template <class Rows>
auto index_fields(Rows& rows) {
  using Field = std::conditional_t<std::is_const_v<Rows>, const std::int32_t, std::int32_t>;
  return View<Field>(reinterpret_cast<Field*>(rows.data()), Index(rows.size_bytes() / 4),
                     rows.device());
}

// The parts of `validate`, for functions that read only some of a mesh's arrays. Messages start
// with `function`.

/// Checks `positions`, `origin` and `triangles`.
void require_geometry(Context& context, const Mesh& mesh, std::string_view function);

/// Checks those, and then the colours, texture coordinates, normals and tangents, and their
/// indices.
void require_attributes(Context& context, const Mesh& mesh, std::string_view function);

/// Checks all but the values in the arrays, and so waits for nothing.
void require_array_sizes(Context& context, const Mesh& mesh, std::string_view function);

/// Turns every triangle to face the other way.
void reverse_triangles(Context& context, Mesh& mesh);

}  // namespace trilume
