#include "bindings/model/material_fields.h"

#include "bindings/model/material_tables.h"
#include "core/require.h"

namespace trilume::python {
namespace {

using TextureMaps = std::map<TextureSlot, Texture>;

/// The `custom` of "support/records.h" for materials. Python has None for an empty path.
struct MaterialValues {
  MaterialConverter& converter;

  void operator()(nb::handle value, const Argument& argument, PictureMembers& picture) const {
    if (!nb::isinstance<nb::bytes>(value)) return read_value(value, argument, picture.path);
    picture.bytes = converter.read_picture(nb::borrow<nb::bytes>(value));
  }
  void operator()(nb::handle value, const Argument& argument, TextureMaps& maps) const {
    if (!nb::hasattr(value, "keys")) argument.refuse("a dict of textures", value);
    for (const nb::handle key : value) {
      const auto slot = value_of<TextureSlot>(key, {argument.function, "a key of maps"});
      require(slot != TextureSlot::base_color, "{}: give the base colour's picture as texture",
              argument.function);
      const std::string name = fmt::format("maps['{}']", choice_name(slot));
      read_record(nb::object(value[key]), {argument.function, name}, maps[slot], *this);
    }
  }

  nb::object operator()(const PictureMembers& picture) const {
    return picture.bytes ? converter.to_bytes(picture.bytes) : (*this)(picture.path);
  }
  nb::object operator()(const TextureMaps& maps) const {
    nb::dict all;
    for (const auto& [slot, texture] : maps) all[to_python(slot)] = to_python(texture, *this);
    return all;
  }
  template <std::same_as<std::filesystem::path> Path>
  nb::object operator()(const Path& path) const {
    return path.empty() ? nb::none() : nb::cast(path);
  }
};

}  // namespace

Material MaterialConverter::read(nb::handle value, const Argument& argument) {
  const std::string place = fmt::format("{}: {}", argument.function, argument.name);
  if (!nb::isinstance(value, PackageClass<"Material">::get()))
    throw_type_error(fmt::format("{} must be a Material, not {}", place, nb::repr(value).c_str()));
  return options_among<Material>(place, nb::getattr(value, "__dict__"), MaterialValues{*this});
}

TupleOf<PackageClass<"Material">> MaterialConverter::to_tuple(
    const std::vector<Material>& materials) {
  return nb::object(to_python(materials, MaterialValues{*this}));
}

MaterialConverter::Bytes MaterialConverter::read_picture(const nb::bytes& picture) {
  auto& [object, bytes] = read_[picture.ptr()];
  if (bytes) return bytes;
  object = picture;
  const std::string_view contents(picture.c_str(), picture.size());
  const auto found = by_contents_.find(contents);
  bytes = found != by_contents_.end() ? found->second
                                      : first_copy(std::make_shared<std::string>(contents));
  return bytes;
}

nb::object MaterialConverter::to_bytes(const Bytes& picture) {
  nb::object& object = written_[picture];
  if (!object) object = nb::bytes(picture->data(), picture->size());
  return object;
}

Material MaterialConverter::with_shared_pictures(Material material) {
  material.embedded_texture = first_copy(material.embedded_texture);
  for (auto& [slot, texture] : material.maps) texture.bytes = first_copy(texture.bytes);
  return material;
}

MaterialConverter::Bytes MaterialConverter::first_copy(const Bytes& picture) {
  if (!picture) return picture;
  Bytes& first = first_copies_[picture];
  if (!first) first = by_contents_.try_emplace(*picture, picture).first->second;
  return first;
}

}  // namespace trilume::python
