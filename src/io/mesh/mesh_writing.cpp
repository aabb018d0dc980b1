#include "io/mesh/mesh_writing.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/span.h"
#include "core/text.h"
#include "io/text/scalars.h"
#include "mesh/origin.h"

namespace trilume {
namespace {

/// Converts values indexed by corner to one for each position. The result is empty when some
/// position has two different values, and a position that has none gets zero.
template <class T>
std::vector<T> per_position(const Mesh& mesh, const Buffer<T>& values,
                            const Buffer<Vec3i>& indices) {
  const Index count = mesh.positions.size();
  const bool in_order =
      values.size() == count && indices.size() == mesh.triangles.size() &&
      std::equal(indices.data(), indices.data() + indices.size(), mesh.triangles.data());
  if (in_order) return {values.data(), values.data() + count};
  if (indices.empty()) return {};
  std::vector<T> result(count);
  std::vector<bool> seen(count);
  for (Index corner = 0; corner < 3 * indices.size(); ++corner) {
    const int c = static_cast<int>(corner % 3);
    const std::int32_t position = mesh.triangles.data()[corner / 3][c];
    const std::int32_t index = indices.data()[corner / 3][c];
    if (index < 0) continue;
    if (seen[position] && !(result[position] == values.data()[index])) return {};
    seen[position] = true;
    result[position] = values.data()[index];
  }
  return result;
}

std::uint8_t to_byte(float value) { return static_cast<std::uint8_t>(std::lround(255 * value)); }

bool is_byte_color(Vec3f color) {
  const auto is_byte = [](float x) {
    return x >= 0 && x <= 1 && static_cast<float>(to_byte(x)) / 255 == x;
  };
  return is_byte(color.x) && is_byte(color.y) && is_byte(color.z);
}

}  // namespace

VertexTable::VertexTable(const Mesh& mesh, bool for_ply)
    : mesh_(mesh),
      normals_(per_position(mesh, mesh.normals, mesh.normal_triangles)),
      uvs_(per_position(mesh, mesh.uvs, mesh.uv_triangles)),
      byte_colors_(for_ply && std::ranges::all_of(Span<const Vec3f>(mesh.colors), is_byte_color)) {
  const auto add = [&](std::initializer_list<const char*> names, ScalarType type) {
    for (const char* name : names) fields_.push_back({name, type});
  };
  add({"x", "y", "z"}, mesh.origin == Vec3d{} ? ScalarType::float32 : ScalarType::float64);
  if (has_normals()) add({"nx", "ny", "nz"}, ScalarType::float32);
  if (has_uvs())
    add({for_ply ? "s" : "texture_u", for_ply ? "t" : "texture_v"}, ScalarType::float32);
  if (!mesh.colors.empty())
    add({"red", "green", "blue"}, byte_colors_ ? ScalarType::uint8 : ScalarType::float32);
  for (const Attribute& attribute : mesh.attributes)
    fields_.push_back({attribute.name, attribute.type});
}

template <class Put>
void VertexTable::put_row(Index row, const Put& put) const {
  for (int axis = 0; axis < 3; ++axis) {
    const float position = mesh_.positions.data()[row][axis];
    mesh_.origin == Vec3d{} ? put(position) : put(file_coordinate(mesh_.origin[axis], position));
  }
  for (int axis = 0; axis < 3 && has_normals(); ++axis) put(normals_[row][axis]);
  if (has_uvs()) {
    put(uvs_[row].x);
    put(uvs_[row].y);
  }
  for (int channel = 0; channel < 3 && !mesh_.colors.empty(); ++channel) {
    const float value = mesh_.colors.data()[row][channel];
    byte_colors_ ? put(to_byte(value)) : put(value);
  }
  for (const Attribute& attribute : mesh_.attributes) {
    const char* values = reinterpret_cast<const char*>(attribute.values.data());
    with_scalar_type(attribute.type,
                     [&]<class T>(T) { put(load_as<T>(values + row * sizeof(T))); });
  }
}

void VertexTable::append_text(std::string& text, Index row, char delimiter) const {
  put_row(row, [&](auto value) {
    append_number(text, value);
    text += delimiter;
  });
  text.pop_back();
}

void VertexTable::append_bytes(std::string& bytes, Index row) const {
  put_row(row, [&](auto value) { trilume::append_bytes(bytes, value); });
}

void warn_of_losses(const Context& context, const Mesh& mesh, const OutputFile& file,
                    FormatFeatures holds) {
  std::vector<std::string_view> lost;
  if (!holds.triangles && !mesh.triangles.empty()) lost.emplace_back("faces");
  if (!holds.normals && !mesh.normals.empty()) lost.emplace_back("normals");
  if (!holds.uvs && !mesh.uvs.empty()) lost.emplace_back("texture coordinates");
  if (!holds.colors && !mesh.colors.empty()) lost.emplace_back("colours");
  if (!holds.attributes && !mesh.attributes.empty()) lost.emplace_back("attributes");
  if (!holds.segments && !mesh.segments.empty()) lost.emplace_back("lines");
  if (!holds.parts && !mesh.materials.empty()) lost.emplace_back("materials");
  if (!holds.parts && (mesh.objects.size() > 1 || mesh.groups.size() > 1))
    lost.emplace_back("objects and groups");
  if (lost.empty()) return;
  context.warn(fmt::format("{}: this format does not keep the mesh's {}",
                           printable(file.name().native()), fmt::join(lost, ", ")));
}

}  // namespace trilume
