#pragma once

// Gathers chosen rows of a mesh's arrays, for the functions that remove or repeat some.

#include <cstdint>
#include <vector>

#include "trilume/mesh/mesh.h"

namespace trilume {

void pick_bytes(Context& context, const void* from, Index width, View<const std::uint32_t> rows,
                void* to);

/// Returns `values[rows[i]]` for each i, where `per_row` values make a row. An empty array stays
/// empty.
template <class T>
Buffer<T> picked_rows(Context& context, const Buffer<T>& values, View<const std::uint32_t> rows,
                      Index per_row = 1) {
  if (values.empty()) return {};
  Buffer<T> picked(context, rows.size() * per_row);
  pick_bytes(context, values.data(), per_row * Index{sizeof(T)}, rows, picked.data());
  return picked;
}

// Each of these replaces one kind of a mesh's rows, and all that goes with them, and leaves the
// indices that refer to them as they are.
void pick_positions(Context& context, Mesh& mesh, View<const std::uint32_t> rows);
void pick_normals(Context& context, Mesh& mesh, View<const std::uint32_t> rows);
void pick_uvs(Context& context, Mesh& mesh, View<const std::uint32_t> rows);
/// This one picks the colours and attributes of faces.
void pick_face_values(Context& context, Mesh& mesh, View<const std::uint32_t> rows);

}  // namespace trilume
