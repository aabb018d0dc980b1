#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/host_memory.h"
#include "mesh/picked_rows.h"
#include "model/merge.h"

namespace trilume {
namespace {

/// The part of a mapping that moves texture coordinates.
using UvMove = std::tuple<std::int32_t, float, float, float, float, float>;

UvMove move_of(const TextureMapping& m) {
  return {m.uv_set, m.scale.x, m.scale.y, m.rotation, m.offset.x, m.offset.y};
}

Vec2f moved_uv(const UvMove& move, Vec2f uv) {
  const auto [set, scale_u, scale_v, rotation, offset_u, offset_v] = move;
  const double u = double{uv.x} * scale_u;
  const double v = double{uv.y} * scale_v;
  const double cosine = rotation == 0 ? 1 : std::cos(double{rotation});
  const double sine = rotation == 0 ? 0 : std::sin(double{rotation});
  return {static_cast<float>(cosine * u - sine * v + offset_u),
          static_cast<float>(sine * u + cosine * v + offset_v)};
}

/// Points a material's textures at the moved coordinates, or at the first set as it was, which will
/// be `kept_set`. Returns whether any needs that.
bool retarget_textures(Material& material, std::int32_t kept_set) {
  const UvMove applied = move_of(material.texture_mapping);
  bool needs_kept_set = false;
  for (auto& [slot, texture] : textures_of(material)) {
    TextureMapping& mapping = texture.mapping;
    if (move_of(mapping) == applied) {
      mapping.scale = {1, 1};
      mapping.offset = {};
      mapping.rotation = 0;
      mapping.uv_set = 0;
    } else if (mapping.uv_set == 0) {
      mapping.uv_set = kept_set;
      needs_kept_set = true;
    }
    set_texture(material, slot, std::move(texture));
  }
  return needs_kept_set;
}

/// The rows of texture coordinates after the moves. A row that two moves share is split.
struct MovedRows {
  /// For each, the row that it comes from, and the index of its move; -1 if no triangle has it.
  std::vector<std::uint32_t> sources;
  std::vector<std::int32_t> moves;
};

MovedRows assign_moves(Context& context, const std::vector<std::int32_t>& move_of_material,
                       Mesh& mesh) {
  std::vector<Vec3i> corners = to_host(context, mesh.uv_triangles);
  MovedRows rows{std::vector<std::uint32_t>(mesh.uvs.size()),
                 std::vector<std::int32_t>(mesh.uvs.size(), -1)};
  std::iota(rows.sources.begin(), rows.sources.end(), 0);
  std::map<std::pair<std::int32_t, std::int32_t>, std::int32_t> splits;
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    const std::int32_t material = mesh.parts[p].material;
    const std::int32_t move = material < 0 ? 0 : move_of_material[material];
    const Index end =
        p + 1 < mesh.parts.size() ? mesh.parts[p + 1].first_triangle : std::ssize(corners);
    for (Index corner = 3 * mesh.parts[p].first_triangle; corner < 3 * end; ++corner) {
      const std::int32_t row = corners[corner / 3][static_cast<int>(corner % 3)];
      if (row < 0) continue;
      if (rows.moves[row] < 0) rows.moves[row] = move;
      if (rows.moves[row] == move) continue;
      const auto [split, is_new] = splits.emplace(std::pair{row, move}, rows.moves.size());
      if (is_new) {
        rows.sources.push_back(row);
        rows.moves.push_back(move);
      }
      corners[corner / 3].set(static_cast<int>(corner % 3), split->second);
    }
  }
  if (!splits.empty()) mesh.uv_triangles = to_device(context, corners);
  return rows;
}

}  // namespace

void apply_texture_mappings(Context& context, Mesh& mesh) {
  std::vector<UvMove> moves{move_of({})};
  std::map<UvMove, std::int32_t> places{{moves.front(), 0}};
  std::vector<std::int32_t> move_of_material;
  for (const Material& material : mesh.materials) {
    const bool is_textured = texture_of(material, TextureSlot::base_color).has_value();
    const auto [place, is_new] =
        places.emplace(is_textured ? move_of(material.texture_mapping) : moves[0], places.size());
    if (is_new) moves.push_back(place->first);
    move_of_material.push_back(place->second);
  }
  if (moves.size() == 1 || mesh.uv_triangles.empty()) return;

  const Reservation room = HostMemory(context).reserve(
      mesh.uv_triangles.size_bytes() + (3 + mesh.extra_uvs.size()) * mesh.uvs.size_bytes());
  const MovedRows rows = assign_moves(context, move_of_material, mesh);
  pick_uvs(context, mesh, to_device(context, rows.sources));
  std::vector<std::vector<Vec2f>> sets{to_host(context, mesh.uvs)};
  for (const Buffer<Vec2f>& set : mesh.extra_uvs) sets.push_back(to_host(context, set));
  std::vector<Vec2f> uvs = sets.front();
  for (std::size_t row = 0; row < uvs.size(); ++row) {
    if (rows.moves[row] <= 0) continue;
    const UvMove& move = moves[rows.moves[row]];
    const std::int32_t set = std::get<0>(move);
    uvs[row] = moved_uv(move, sets[set > 0 && set < std::ssize(sets) ? set : 0][row]);
  }
  Buffer<Vec2f> unmoved = std::exchange(mesh.uvs, to_device(context, uvs));

  bool keeps_unmoved = false;
  for (std::size_t i = 0; i < mesh.materials.size(); ++i) {
    if (move_of_material[i] != 0)
      keeps_unmoved |= retarget_textures(mesh.materials[i], static_cast<std::int32_t>(sets.size()));
  }
  if (keeps_unmoved) mesh.extra_uvs.push_back(std::move(unmoved));
}

}  // namespace trilume
