// Solids in scene files.

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "trilume/core/color.h"
#include "trilume/mesh/transform.h"
#include "trilume/photon/pmt.h"

#include "core/text.h"
#include "io/toml/scene_shapes.h"
#include "photon/files/scene_reader.h"
#include "photon/geometry/detector_state.h"
#include "photon/optics/checks.h"

namespace trilume::photon {
namespace {

std::uint32_t read_color(const TomlValue& node) {
  if (!node.is_text()) return static_cast<std::uint32_t>(node.whole(0, UINT32_MAX));
  const std::optional<InstanceColor> given = color_from_text(node.text());
  if (!given) node.refuse_as_not("text such as \"#e07a5f\", or a whole number");
  std::uint32_t bits = 0;
  for (const float part : {1 - given->opacity, given->color.x, given->color.y, given->color.z})
    bits = bits << 8 | static_cast<std::uint32_t>(std::lround(255 * part));
  return bits;
}

/// These two return the name that a node gives, and refuse one that the scene does not define.
std::string material_name(const SceneReader& reader, const TomlValue& node) {
  return known_name(node, "material", reader.experiment.geometry.materials);
}
std::string surface_name(const SceneReader& reader, const TomlValue& node) {
  return node.text().empty() ? ""
                             : known_name(node, "surface", reader.experiment.geometry.surfaces);
}

std::shared_ptr<const Mesh> placed_mesh(Context& context, const TomlValue& node, Mesh mesh) {
  at_line_of(node, [&] { transform(context, read_mesh_transform(node), mesh); });
  return std::make_shared<const Mesh>(std::move(mesh));
}

/// Returns the ranges of triangles of the group of that name, or else of the object or the
/// material.
std::vector<std::pair<Index, Index>> ranges_named(const TomlValue& group, const Mesh& mesh) {
  const auto name_in = [&](const Part& part, int kind) -> std::string_view {
    if (kind == 0) return part.group < 0 ? std::string_view() : mesh.groups[part.group];
    if (kind == 1) return part.object < 0 ? std::string_view() : mesh.objects[part.object];
    return part.material < 0 ? std::string_view() : mesh.materials[part.material].name;
  };
  std::vector<std::string_view> known;
  std::vector<std::pair<Index, Index>> ranges;
  for (int kind = 0; kind < 3 && ranges.empty(); ++kind) {
    for (std::size_t k = 0; k < mesh.parts.size(); ++k) {
      const std::string_view name = name_in(mesh.parts[k], kind);
      if (name.empty()) continue;
      known.push_back(name);
      // An OBJ file's `g` line may list several groups.
      bool is_named = name == group.key();
      for (std::string_view rest = kind == 0 ? name : ""; !rest.empty();)
        is_named |= take_word(rest) == group.key();
      if (!is_named) continue;
      ranges.emplace_back(mesh.parts[k].first_triangle, k + 1 < mesh.parts.size()
                                                            ? mesh.parts[k + 1].first_triangle
                                                            : mesh.triangles.size());
    }
  }
  if (ranges.empty()) group.refuse(describe_unknown("group", group.key(), known));
  return ranges;
}

void read_group(const SceneReader& reader, const TomlValue& group, Solid& solid) {
  group.allow({"inside", "outside", "surface", "color"});
  const std::vector<std::pair<Index, Index>> ranges = ranges_named(group, *solid.mesh);
  const auto fill = [&](auto& each, auto otherwise, auto value) {
    each.resize(solid.mesh->triangles.size(), otherwise);
    for (const auto& [first, last] : ranges)
      std::fill(each.begin() + first, each.begin() + last, value);
  };
  for (const TomlValue& entry : group.entries()) {
    if (entry.key() == "color") {
      fill(solid.colors, solid.colors.empty() ? other_color : solid.colors[0], read_color(entry));
      continue;
    }
    Assignment& role = entry.key() == "inside"    ? solid.inside
                       : entry.key() == "outside" ? solid.outside
                                                  : solid.surface;
    fill(role.per_triangle, 0, static_cast<std::int32_t>(role.names.size()));
    role.names.push_back(entry.key() == "surface" ? surface_name(reader, entry)
                                                  : material_name(reader, entry));
  }
}

Solid read_pmt(SceneReader& reader, const TomlValue& node, const TomlValue& form) {
  for (const std::string_view key : {"inside", "surface", "groups", "color"}) {
    if (const TomlValue* entry = node.find(key))
      entry->refuse(
          fmt::format("a pmt has its own materials, surfaces and colours, so it takes no {}", key));
  }
  PmtOptions options{.outside = material_name(reader, node.at("outside"))};
  read_options(form, options, nullptr, {"profile"});
  for (const TomlValue& entry : form.entries()) {
    if (entry.key() == "glass" || entry.key() == "vacuum") material_name(reader, entry);
    if (entry.key() == "photocathode" || entry.key() == "back") surface_name(reader, entry);
  }
  const Outline profile = read_outline(reader.context, form.at("profile"), reader.files);
  Solid solid = at_line_of(form, [&] { return make_pmt(reader.context, profile, options); });
  solid.name = fmt::format("pmt at line {}", node.line());
  solid.mesh = placed_mesh(reader.context, node, to_device(reader.context, *solid.mesh));
  return solid;
}

Solid read_plain(SceneReader& reader, const TomlValue& node, const TomlValue& form) {
  const bool is_file = form.key() == "mesh";
  Solid solid{.inside = material_name(reader, node.at("inside")),
              .outside = material_name(reader, node.at("outside"))};
  if (const TomlValue* entry = node.find("surface")) solid.surface = surface_name(reader, *entry);
  if (const TomlValue* entry = node.find("color")) solid.colors = {read_color(*entry)};
  solid.mesh = placed_mesh(reader.context, node,
                           is_file ? read_mesh_file(reader.context, form, reader.files)
                                   : read_shape(reader.context, form, reader.files));
  solid.name =
      is_file ? form.text() : fmt::format("{} at line {}", form.at("type").text(), node.line());
  if (solid.mesh->triangles.empty()) form.refuse(excerpt(solid.name) + " has no triangles");
  if (const TomlValue* groups = node.find("groups")) {
    for (const TomlValue& group : groups->entries()) read_group(reader, group, solid);
  }
  return solid;
}

}  // namespace

Solid read_solid(SceneReader& reader, const TomlValue& node) {
  node.allow(keys_of(Solid{}, {"mesh", "shape", "pmt", "scale", "rotate", "translate", "inside",
                               "outside", "surface", "groups", "placements", "color"}));
  const TomlValue& form = node.one_of({"mesh", "shape", "pmt"});
  Solid solid = form.key() == "pmt" ? read_pmt(reader, node, form) : read_plain(reader, node, form);
  read_rows(node, solid);
  if (const TomlValue* placements = node.find("placements"))
    solid.placements = read_placements(
        reader, *placements, max_efficiency(solid.surface, reader.experiment.geometry.surfaces));
  return solid;
}

}  // namespace trilume::photon
