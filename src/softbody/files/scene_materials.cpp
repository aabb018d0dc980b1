// Materials in scene files.

#include <fmt/format.h>

#include "core/text.h"
#include "softbody/files/scene_reader.h"

namespace trilume::softbody {
namespace {

constexpr std::pair<std::string_view, double Material::*> numbers[] = {
    {"density", &Material::density},
    {"young", &Material::young},
    {"poisson", &Material::poisson},
    {"damping", &Material::damping},
    {"yield_stress", &Material::yield_stress},
    {"hardening", &Material::hardening},
    {"fracture_strain", &Material::fracture_strain},
    {"diffusivity", &Material::diffusivity},
    {"solidus", &Material::solidus},
    {"liquidus", &Material::liquidus}};

Material with_keys_of(const TomlValue& node, Material material) {
  for (const auto& [key, field] : numbers) node.take(key, material.*field);
  node.take("law", material.law,
            [](const TomlValue& law) { return static_cast<Law>(law.choice(law_names)); });
  return checked(node, material);
}

/// `naming_key` is the one that would have supplied the values.
Material from_keys_alone(const TomlValue& node, std::string_view subject,
                         std::string_view naming_key) {
  for (const std::string_view key : {"young", "poisson", "density"}) {
    if (node.find(key) == nullptr)
      node.refuse(fmt::format("{} needs the key {}, or one such as {} = \"{}\"", subject, key,
                              naming_key, preset_names().front()));
  }
  return with_keys_of(node, {});
}

}  // namespace

TomlValue::Names with_material_keys(TomlValue::Names keys) {
  for (const auto& number : numbers) keys.push_back(number.first);
  keys.emplace_back("law");
  return keys;
}

Material read_named_material(const TomlValue& node) {
  if (node.key().empty() || !node.is_table())
    node.refuse("each of the materials needs a name, as in [materials.NAME]");
  node.allow(with_material_keys({"preset"}));
  const TomlValue* name = node.find("preset");
  if (name == nullptr) return from_keys_alone(node, "a material", "preset");
  name->choice(preset_names());
  return with_keys_of(node, preset(name->text()));
}

Material read_body_material(const SceneReader& reader, const TomlValue& body) {
  const TomlValue* name = body.find("material");
  if (name == nullptr) return from_keys_alone(body, "a body", "material");
  const auto own = reader.materials.find(name->text());
  if (own != reader.materials.end()) return with_keys_of(body, own->second);
  TomlValue::Names known = names_in(reader.materials);
  for (const std::string_view other : preset_names()) {
    if (!reader.materials.contains(std::string(other))) known.push_back(other);
  }
  name->choice(known);
  return with_keys_of(body, preset(name->text()));
}

}  // namespace trilume::softbody
