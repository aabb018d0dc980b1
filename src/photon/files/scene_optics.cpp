// Materials and surfaces in scene files.

#include "core/text.h"
#include "photon/files/scene_reader.h"
#include "photon/optics/checks.h"

namespace trilume::photon {
namespace {

template <class Optics>
Optics checked(const TomlValue& node, std::string_view kind, Optics optics) {
  if (const std::string fault = find_fault(optics); !fault.empty())
    node.refuse(std::string(kind) + " " + excerpt(node.key()) + ": " + fault);
  return optics;
}

template <class Item>
void read_item(const TomlValue& node, Item& item, const OpticsParser& parser) {
  read_options(node, item, parser);
  if (const std::string fault = find_fault(item); !fault.empty()) node.refuse(fault);
}

template <class Model>
Surface read_model(SceneReader& reader, const TomlValue& node) {
  Model model;
  if constexpr (std::is_same_v<Model, ThinFilm>) {
    read_options(node, model, OpticsParser{reader}, {"model", "thickness_mm"});
    const TomlValue& thickness = node.one_of({"thickness_nm", "thickness_mm"});
    if (thickness.key() == "thickness_mm") model.thickness_nm = 1e6 * thickness.number();
  } else {
    read_options(node, model, OpticsParser{reader}, {"model"});
  }
  return model;
}

}  // namespace

void OpticsParser::operator()(const TomlValue& node, Component& component) const {
  read_item(node, component, *this);
}

void OpticsParser::operator()(const TomlValue& node, Dichroic::Row& row) const {
  read_item(node, row, *this);
}

Material read_material(SceneReader& reader, const TomlValue& node) {
  Material material;
  read_options(node, material, OpticsParser{reader});
  return checked(node, "material", std::move(material));
}

Surface read_surface(SceneReader& reader, const TomlValue& node) {
  constexpr std::array readers{read_model<PlainSurface>, read_model<ThinFilm>,
                               read_model<WavelengthShifter>, read_model<Dichroic>,
                               read_model<AngularSurface>};
  const TomlValue* model = node.find("model");
  const int chosen =
      model != nullptr
          ? model->choice({"plain", "thin_film", "wavelength_shifter", "dichroic", "angular"})
          : 0;
  return checked(node, "surface", readers[chosen](reader, node));
}

}  // namespace trilume::photon
