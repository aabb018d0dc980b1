#include "io/mesh/three_mf/three_mf_mesh.h"

#include <algorithm>
#include <unordered_map>

#include "trilume/core/color.h"
#include "trilume/core/error.h"

#include "core/text.h"

namespace trilume {
namespace {

Vec4f color_attribute(const ThreeMfPart& part, pugi::xml_node element, const char* name) {
  const char* text = element.attribute(name).as_string("#CCCCCC");
  const std::optional<InstanceColor> given = color_from_text(trimmed(text));
  if (!given) part.refuse(element, excerpt(text) + " is not a colour");
  return {given->color.x, given->color.y, given->color.z, given->opacity};
}

TextureWrap tile_style(std::string_view style) {
  if (style == "mirror") return TextureWrap::mirror;
  return style == "clamp" || style == "none" ? TextureWrap::clamp : TextureWrap::repeat;
}

/// Whether a resource is a group of properties that refers to no other group.
bool is_plain_group(pugi::xml_node element) {
  const std::string_view kind = local_name(element.name());
  return kind == "basematerials" || kind == "colorgroup" || kind == "texture2dgroup";
}

}  // namespace

std::int32_t ThreeMfMeshes::add_material(std::string name, Vec4f color) {
  room_.add(2 * sizeof(Material));
  materials_.push_back({.name = std::move(name),
                        .defined = true,
                        .color = {color.x, color.y, color.z},
                        .opacity = color.w});
  return static_cast<std::int32_t>(materials_.size() - 1);
}

std::int32_t ThreeMfMeshes::add_textured_material(pugi::xml_node texture) {
  const std::string path = texture.attribute("path").value();
  const std::int32_t index = add_material(std::filesystem::path(path).stem(), {1, 1, 1, 1});
  Material& material = materials_.back();
  material.embedded_texture = package_.picture(path);
  material.texture_name = material.name;
  if (!material.embedded_texture) package_.warn("the archive lacks the texture " + excerpt(path));
  material.texture_mapping.wrap_u = tile_style(texture.attribute("tilestyleu").value());
  material.texture_mapping.wrap_v = tile_style(texture.attribute("tilestylev").value());
  if (texture.attribute("filter").value() == std::string_view("nearest"))
    material.texture_mapping.mag_filter = TextureFilter::nearest;
  // The format uses a picture's alpha only to blend it with another layer.
  material.texture_alpha = TextureAlpha::ignore;
  return index;
}

std::vector<ThreeMfMeshes::Property> ThreeMfMeshes::read_group(const ThreeMfPart& part,
                                                               pugi::xml_node element) {
  const std::string_view kind = local_name(element.name());
  if (kind == "multiproperties") return read_layers(part, element);
  if (kind == "compositematerials") return read_mixtures(part, element);
  const std::int32_t textured =
      kind == "texture2dgroup"
          ? add_textured_material(part.resource(element, element.attribute("texid").value()))
          : -1;
  std::vector<Property> properties;
  for (const pugi::xml_node entry : element) {
    const std::string_view name = local_name(entry.name());
    if (name == "base") {
      const Vec4f color = color_attribute(part, entry, "displaycolor");
      properties.push_back({add_material(entry.attribute("name").value(), color), color});
    } else if (name == "color") {
      properties.push_back({-1, color_attribute(part, entry, "color"), true});
    } else if (name == "tex2coord") {
      const Vec2f uv{static_cast<float>(part.number(entry, "u")),
                     static_cast<float>(part.number(entry, "v"))};
      properties.push_back({.material = textured, .color = {1, 1, 1, 1}, .uv = uv});
    }
  }
  return properties;
}

/// A stack of layers shows its top one.
std::vector<ThreeMfMeshes::Property> ThreeMfMeshes::read_layers(const ThreeMfPart& part,
                                                                pugi::xml_node element) {
  std::string id;
  std::size_t layers = 0;
  for (std::string_view rest = element.attribute("pids").value(); !rest.empty(); ++layers)
    id = take_word(rest);
  if (layers > 1) package_.warn("layers of colour are not blended, so only the top one is kept");
  const pugi::xml_node top = part.resource(element, id.c_str());
  if (!is_plain_group(top)) part.refuse(element, "the top layer is no colour, texture or material");
  const std::vector<Property>& choices = group(part, top);
  std::vector<Property> properties;
  for (const pugi::xml_node entry : element) {
    const std::vector<double> indices = part.numbers(entry, entry.attribute("pindices").value());
    const double index = indices.size() < layers ? 0 : indices[layers - 1];
    if (index < 0 || index >= static_cast<double>(choices.size()))
      part.refuse(entry, "an index of pindices is out of range");
    properties.push_back(choices[static_cast<std::size_t>(index)]);
  }
  return properties;
}

/// A mixture of materials shows their mean colour.
std::vector<ThreeMfMeshes::Property> ThreeMfMeshes::read_mixtures(const ThreeMfPart& part,
                                                                  pugi::xml_node element) {
  const pugi::xml_node base = part.resource(element, element.attribute("matid").value());
  if (!is_plain_group(base)) part.refuse(element, "matid names no materials");
  const std::vector<Property>& choices = group(part, base);
  const std::vector<double> indices =
      part.numbers(element, element.attribute("matindices").value());
  std::vector<Property> properties;
  for (const pugi::xml_node entry : element) {
    const std::vector<double> shares = part.numbers(entry, entry.attribute("values").value());
    Vec3d sum{};
    double total = 0;
    for (std::size_t i = 0; i < std::min(shares.size(), indices.size()); ++i) {
      if (indices[i] < 0 || indices[i] >= static_cast<double>(choices.size()))
        part.refuse(element, "an index of matindices is out of range");
      const Vec4f color = choices[static_cast<std::size_t>(indices[i])].color;
      const double share = std::clamp(shares[i], 0.0, 1.0);
      sum += Vec3d{color.x, color.y, color.z} * share;
      total += share;
    }
    const Vec3f mean = cast<float>(total > 0 ? sum / total : sum);
    properties.push_back({-1, {mean.x, mean.y, mean.z, 1}, true});
  }
  return properties;
}

const std::vector<ThreeMfMeshes::Property>& ThreeMfMeshes::group(const ThreeMfPart& part,
                                                                 pugi::xml_node element) {
  const auto known = groups_.find(element);
  if (known != groups_.end()) return known->second;
  return groups_.emplace(element, read_group(part, element)).first->second;
}

ThreeMfMeshes::Corners ThreeMfMeshes::properties_of(const ThreeMfPart& part, pugi::xml_node object,
                                                    pugi::xml_node triangle) {
  const bool has_own = !triangle.attribute("p1").empty();
  const pugi::xml_node owner = has_own && !triangle.attribute("pid").empty() ? triangle : object;
  const pugi::xml_attribute id = owner.attribute("pid");
  if (id.empty() || (!has_own && object.attribute("pindex").empty()))
    return {&none_, &none_, &none_};
  const std::vector<Property>& choices = group(part, part.resource(owner, id.value()));
  const auto choose = [&](pugi::xml_node element, const char* name) {
    return &choices[part.index(element, name, choices.size())];
  };
  const Property* first = has_own ? choose(triangle, "p1") : choose(object, "pindex");
  if (!has_own || triangle.attribute("p2").empty() || triangle.attribute("p3").empty())
    return {first, first, first};
  return {first, choose(triangle, "p2"), choose(triangle, "p3")};
}

ThreeMfMeshes::Corners ThreeMfMeshes::properties_or_none(const ThreeMfPart& part,
                                                         pugi::xml_node object,
                                                         pugi::xml_node triangle) {
  try {
    if (!has_faulty_properties_) return properties_of(part, object, triangle);
  } catch (const ParseError& error) {
    has_faulty_properties_ = true;
    package_.warn(std::string("some colours are skipped, because of ") + error.what());
  }
  return {&none_, &none_, &none_};
}

void ThreeMfMeshes::add_uvs(MeshArrays& mesh, const std::vector<Corners>& triangles) {
  if (std::ranges::none_of(triangles, [](const Corners& at) { return at[0]->uv.has_value(); }))
    return;
  std::vector<Vec2f>& uvs = mesh.uv_sets.emplace_back();
  std::unordered_map<const Property*, std::int32_t> rows;
  const auto row_of = [&](const Property* property) {
    const std::optional<Vec2f>& uv = property->uv;
    if (!uv) return -1;
    const auto [row, is_new] = rows.emplace(property, static_cast<std::int32_t>(uvs.size()));
    if (is_new) uvs.push_back(*uv);
    return row->second;
  };
  for (const Corners& at : triangles)
    mesh.uv_triangles.push_back({row_of(at[0]), row_of(at[1]), row_of(at[2])});
}

/// Colours belong to faces unless one varies across a face. A position that then has several is
/// repeated at the end.
void ThreeMfMeshes::add_colors(MeshArrays& mesh, const std::vector<Corners>& triangles) {
  if (std::ranges::none_of(triangles, [](const Corners& at) { return at[0]->is_from_color_group; }))
    return;
  const auto is_even = [](const Corners& at) {
    return at[0]->color == at[1]->color && at[0]->color == at[2]->color;
  };
  if (std::ranges::all_of(triangles, is_even)) {
    for (const Corners& at : triangles) mesh.face_colors.push_back(at[0]->color);
    return;
  }
  mesh.colors.assign(mesh.positions.size(), {1, 1, 1});
  mesh.alphas.assign(mesh.positions.size(), 1);
  std::vector<bool> is_colored(mesh.positions.size());
  std::map<std::pair<std::int32_t, std::array<float, 4>>, std::int32_t> rows;
  const auto row_of = [&](std::int32_t position, Vec4f color) {
    const auto [row, is_new] =
        rows.try_emplace({position, {color.x, color.y, color.z, color.w}}, position);
    if (is_new && is_colored[position]) {
      row->second = static_cast<std::int32_t>(mesh.positions.size());
      mesh.positions.push_back(mesh.positions[position]);
      mesh.colors.emplace_back();
      mesh.alphas.emplace_back();
    }
    is_colored[position] = true;
    mesh.colors[row->second] = {color.x, color.y, color.z};
    mesh.alphas[row->second] = color.w;
    return row->second;
  };
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    for (int k = 0; k < 3; ++k)
      mesh.triangles[i].set(k, row_of(mesh.triangles[i][k], triangles[i][k]->color));
  }
}

MeshArrays ThreeMfMeshes::read(const ThreeMfPart& part, pugi::xml_node object) {
  const pugi::xml_node element = child_named(object, "mesh");
  if (!child_named(element, "beamlattice").empty()) package_.warn("a beam lattice is skipped");
  MeshArrays mesh;
  for (const pugi::xml_node vertex : child_named(element, "vertices")) {
    if (local_name(vertex.name()) != "vertex") continue;
    mesh.positions.push_back(cast<float>(
        Vec3d{part.number(vertex, "x"), part.number(vertex, "y"), part.number(vertex, "z")}));
  }
  std::vector<Corners> properties;
  const std::size_t count = mesh.positions.size();
  for (const pugi::xml_node triangle : child_named(element, "triangles")) {
    if (local_name(triangle.name()) != "triangle") continue;
    properties.push_back(properties_or_none(part, object, triangle));
    mesh.use_material(properties.back()[0]->material);
    mesh.triangles.push_back({part.index(triangle, "v1", count), part.index(triangle, "v2", count),
                              part.index(triangle, "v3", count)});
  }
  add_uvs(mesh, properties);
  add_colors(mesh, properties);
  return mesh;
}

}  // namespace trilume
