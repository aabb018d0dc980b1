#include "mesh/picked_rows.h"

#include "core/parallel/parallel.h"
#include "mesh/picked_rows_kernels.h"

namespace trilume {
namespace {

struct RowPicker {
  Context& context;
  View<const std::uint32_t> rows;
  Index count;

  /// Exact numbers that no longer have a row for each of the mesh's are dropped.
  template <class T>
  void operator()(Buffer<T>& values) const {
    values = values.size() == count ? picked_rows(context, values, rows) : Buffer<T>();
  }

  void operator()(std::vector<Attribute>& attributes) const {
    for (auto& [name, type, values] : attributes)
      values = picked_rows(context, values, rows, size_of(type));
  }
};

}  // namespace

void pick_bytes(Context& context, const void* from, Index width, View<const std::uint32_t> rows,
                void* to) {
  for_each(context, rows.size(),
           PickRows{static_cast<const std::byte*>(from), width, rows, static_cast<std::byte*>(to)});
}

void pick_positions(Context& context, Mesh& mesh, View<const std::uint32_t> rows) {
  const RowPicker pick{context, rows, mesh.positions.size()};
  pick(mesh.positions);
  pick(mesh.colors);
  pick(mesh.alphas);
  pick(mesh.attributes);
  pick(mesh.exact.positions);
  for (auto& [name, texts] : mesh.exact.attributes) pick(texts);
}

void pick_normals(Context& context, Mesh& mesh, View<const std::uint32_t> rows) {
  const RowPicker pick{context, rows, mesh.normals.size()};
  pick(mesh.normals);
  pick(mesh.tangents);
  pick(mesh.exact.normals);
}

void pick_uvs(Context& context, Mesh& mesh, View<const std::uint32_t> rows) {
  const RowPicker pick{context, rows, mesh.uvs.size()};
  pick(mesh.uvs);
  for (Buffer<Vec2f>& set : mesh.extra_uvs) pick(set);
  pick(mesh.exact.uvs);
}

void pick_face_values(Context& context, Mesh& mesh, View<const std::uint32_t> rows) {
  const RowPicker pick{context, rows, mesh.face_colors.size()};
  pick(mesh.face_colors);
  pick(mesh.face_attributes);
}

}  // namespace trilume
