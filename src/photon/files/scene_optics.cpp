// Materials, surfaces and responses in scene files.

#include "core/text.h"
#include "photon/files/scene_reader.h"
#include "photon/optics/optics_checks.h"
#include "photon/spellings.h"

namespace trilume::photon {
namespace {

/// The entries of one TOML table.
class Properties {
 public:
  Properties(SceneReader& reader, const TomlValue& node, const TomlValue::Names& keys)
      : reader_(reader), node_(node) {
    node.allow(keys);
  }

  /// Empty when it is left out.
  Table table(std::string_view key, const Range& values = range::probability,
              const Range& along = range::wavelength) const {
    const TomlValue* entry = node_.find(key);
    return entry != nullptr ? read_table(reader_, *entry, values, along) : Table{};
  }

  std::optional<Distribution> distribution(std::string_view key, const Range& values) const {
    const TomlValue* entry = node_.find(key);
    return entry != nullptr ? std::optional(read_distribution(reader_, *entry, values))
                            : std::nullopt;
  }

  std::optional<Distribution> spectrum() const {
    return distribution("spectrum", range::wavelength);
  }
  Distribution delay() const { return distribution("delay", range::delay).value_or(0.0); }

 private:
  SceneReader& reader_;
  const TomlValue& node_;
};

template <class Thing>
Thing checked(const TomlValue& node, std::string_view kind, Thing thing) {
  if (const auto fault = find_fault(thing))
    node.refuse(std::string(kind) + " " + excerpt(node.key()) + ": " + *fault);
  return thing;
}

Scintillation read_scintillation(SceneReader& reader, const TomlValue& node) {
  const Properties given(reader, node, {"light_yield", "birks", "spectrum", "delay"});
  Scintillation light{.light_yield = node.at("light_yield").number(),
                      .spectrum = read_distribution(reader, node.at("spectrum"), range::wavelength),
                      .delay = given.delay()};
  node.take("birks", light.birks);
  return light;
}

Surface read_plain(SceneReader& reader, const TomlValue& node) {
  const Properties given(reader, node, {"model", "detect", "absorb", "diffuse", "specular"});
  return PlainSurface{given.table("detect"), given.table("absorb"), given.table("diffuse"),
                      given.table("specular")};
}

Surface read_film(SceneReader& reader, const TomlValue& node) {
  const Properties given(reader, node,
                         {"model", "refractive_index", "extinction", "thickness_nm", "thickness_mm",
                          "detect", "detect_per", "diffuse", "opaque"});
  const TomlValue& thickness = node.one_of({"thickness_nm", "thickness_mm"});
  ThinFilm film{.refractive_index = read_table(reader, node.at("refractive_index"), range::index),
                .extinction = given.table("extinction", range::not_negative),
                .thickness_nm = thickness.number() * (thickness.key() == "thickness_mm" ? 1e6 : 1),
                .detect = given.table("detect"),
                .diffuse = given.table("diffuse")};
  node.take("detect_per", film.detect_per, [](const TomlValue& entry) {
    return static_cast<ThinFilm::DetectPer>(entry.choice(detect_per_names));
  });
  node.take("opaque", film.opaque);
  return film;
}

Surface read_shifter(SceneReader& reader, const TomlValue& node) {
  const Properties given(reader, node,
                         {"model", "absorb", "diffuse", "specular", "reemit", "spectrum", "delay"});
  return WavelengthShifter{given.table("absorb"), given.table("diffuse"), given.table("specular"),
                           given.table("reemit"), given.spectrum(),       given.delay()};
}

Surface read_dichroic(SceneReader& reader, const TomlValue& node) {
  node.allow({"model", "rows"});
  Dichroic dichroic;
  for (const TomlValue& row : node.at("rows").items()) {
    const Properties given(reader, row, {"degrees", "reflect", "transmit"});
    dichroic.rows.push_back(
        {row.at("degrees").number(), given.table("reflect"), given.table("transmit")});
    if (const auto fault = find_fault(Dichroic{{dichroic.rows.back()}})) row.refuse(*fault);
  }
  return dichroic;
}

Surface read_angular(SceneReader& reader, const TomlValue& node) {
  const Properties given(reader, node, {"model", "transmit", "diffuse", "specular"});
  const auto by_angle = [&](std::string_view key) {
    return given.table(key, range::probability, range::degrees);
  };
  return AngularSurface{by_angle("transmit"), by_angle("diffuse"), by_angle("specular")};
}

}  // namespace

Material read_material(SceneReader& reader, const TomlValue& node) {
  const Properties given(reader, node,
                         {"refractive_index", "group_index", "absorption_length",
                          "scattering_length", "components", "scintillation"});
  Material material{read_table(reader, node.at("refractive_index"), range::index),
                    given.table("group_index", range::index),
                    given.table("absorption_length", range::length),
                    given.table("scattering_length", range::length)};
  if (const TomlValue* components = node.find("components")) {
    for (const TomlValue& entry : components->items()) {
      const Properties part(reader, entry, {"absorption_length", "reemit", "spectrum", "delay"});
      material.components.push_back(
          {read_table(reader, entry.at("absorption_length"), range::length), part.table("reemit"),
           part.spectrum(), part.delay()});
      if (const auto fault = find_fault(Material{.components = {material.components.back()}}))
        entry.refuse(*fault);
    }
  }
  if (const TomlValue* light = node.find("scintillation"))
    material.scintillation = read_scintillation(reader, *light);
  return checked(node, "material", std::move(material));
}

Surface read_surface(SceneReader& reader, const TomlValue& node) {
  constexpr std::array readers{read_plain, read_film, read_shifter, read_dichroic, read_angular};
  const TomlValue* model = node.find("model");
  const int chosen =
      model != nullptr
          ? model->choice({"plain", "thin_film", "wavelength_shifter", "dichroic", "angular"})
          : 0;
  return checked(node, "surface", readers[chosen](reader, node));
}

Response read_response(SceneReader& reader, const TomlValue& node) {
  const Properties given(reader, node, {"time_offset", "charge"});
  return checked(node, "response",
                 Response{given.distribution("time_offset", range::time).value_or(0.0),
                          given.distribution("charge", range::finite).value_or(1.0)});
}

}  // namespace trilume::photon
