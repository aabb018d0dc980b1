#include "bindings/materials.h"

#include "support/options.h"

namespace trilume::python {
namespace {

const Spellings wrap_names{"repeat", "clamp", "mirror"};
const Spellings alpha_names{"blend", "cut_out", "ignore"};

nb::object path_or_none(const std::filesystem::path& path) {
  return path.empty() ? nb::none() : nb::cast(path);
}

}  // namespace

nb::dict to_fields(const Material& material) {
  const TextureMapping& mapping = material.texture_mapping;
  const auto& embedded = material.embedded_texture;
  nb::list statements;
  for (const std::string& line : material.statements) statements.append(to_text(line));
  nb::dict fields;
  fields["name"] = to_text(material.name);
  fields["color"] = material.color;
  fields["opacity"] = material.opacity;
  fields["texture"] =
      embedded ? nb::bytes(embedded->data(), embedded->size()) : path_or_none(material.texture);
  fields["texture_scale"] = mapping.scale;
  fields["texture_offset"] = mapping.offset;
  fields["wrap_u"] = spelling_of(mapping.wrap_u, wrap_names);
  fields["wrap_v"] = spelling_of(mapping.wrap_v, wrap_names);
  fields["texture_alpha"] = spelling_of(material.texture_alpha, alpha_names);
  fields["alpha_cutoff"] = material.alpha_cutoff;
  fields["multiply_colors"] = material.multiply_colors;
  fields["defined"] = material.defined;
  fields["library"] = path_or_none(material.library);
  fields["statements"] = nb::tuple(statements);
  return fields;
}

Material material_from(nb::handle fields, std::string_view place) {
  Options options(place, fields);
  Material material;
  options.read("name", material.name);
  options.read("color", material.color);
  options.read("opacity", material.opacity);
  if (const nb::handle texture = options.find("texture"); nb::isinstance<nb::bytes>(texture)) {
    const auto bytes = nb::borrow<nb::bytes>(texture);
    material.embedded_texture = std::make_shared<std::string>(bytes.c_str(), bytes.size());
  } else {
    options.read("texture", material.texture);
  }
  options.read("texture_scale", material.texture_mapping.scale);
  options.read("texture_offset", material.texture_mapping.offset);
  options.choose("wrap_u", wrap_names, material.texture_mapping.wrap_u);
  options.choose("wrap_v", wrap_names, material.texture_mapping.wrap_v);
  options.choose("texture_alpha", alpha_names, material.texture_alpha);
  options.read("alpha_cutoff", material.alpha_cutoff);
  options.read("multiply_colors", material.multiply_colors);
  options.read("defined", material.defined);
  options.read("library", material.library);
  options.read("statements", material.statements);
  return material;
}

nb::dict to_fields(const Part& part) {
  nb::dict fields;
  fields["first_triangle"] = part.first_triangle;
  fields["object"] = part.object;
  fields["group"] = part.group;
  fields["material"] = part.material;
  fields["smoothing_group"] = part.smoothing_group;
  return fields;
}

Part part_from(nb::handle fields, std::string_view place) {
  Options options(place, fields);
  Part part;
  options.read("first_triangle", part.first_triangle);
  options.read("object", part.object);
  options.read("group", part.group);
  options.read("material", part.material);
  options.read("smoothing_group", part.smoothing_group);
  return part;
}

}  // namespace trilume::python
