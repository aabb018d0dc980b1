#include "bindings/photon/photon_values.h"
#include "core/require.h"
#include "photon/spellings.h"

namespace trilume::python {

using namespace photon;

Fields::Fields(nb::handle object)
    : Fields(object, std::make_unique<std::string>(from_text(object.attr("_kind")))) {}

Fields::Fields(nb::handle object, std::unique_ptr<std::string> kind)
    : Options(*kind, nb::object(object.attr("__dict__"))), kind_(std::move(kind)) {}

Table Fields::table(const char* name) {
  const nb::handle value = find(name);
  if (value.is_none()) return {};
  Call call(kind(), Device::cpu());
  const Given given = borrow(call, value, name);
  if (given.tensor.shape.empty())
    return conform<double>(call, given, {}).view<const double>().data()[0];
  Table table;
  for (const auto& [x, y] : host_rows<Vec2<double>>(kind(), value, name)) {
    table.x.push_back(x);
    table.y.push_back(y);
  }
  require(!table.empty(), "{}: {} has no rows", kind(), name);
  return table;
}

std::optional<Distribution> Fields::distribution(const char* name) {
  const nb::handle value = find(name);
  if (value.is_none()) return std::nullopt;
  if (nb::hasattr(value, "cumulative")) {
    return Distribution::from_cdf(host_rows<double>(kind(), value.attr("x"), name),
                                  host_rows<double>(kind(), value.attr("cumulative"), name));
  }
  double number = 0;
  if (!nb::try_cast(value, number))
    Argument{kind(), name}.refuse(
        "a number or a Distribution, such as Distribution.from_density(x, y)", value);
  return number;
}

namespace {

/// Calls `take(fields)` for an object of one class.
template <class Take>
auto from_kind(nb::handle object, std::string_view kind, const Argument& argument,
               const Take& take) {
  if (!nb::hasattr(object, "_kind") || from_text(object.attr("_kind")) != kind)
    argument.refuse(fmt::format("a {}", kind), object);
  Fields fields(object);
  return take(fields);
}

Component component_of(Fields& given) {
  return {given.table("absorption_length"), given.table("reemit"), given.distribution("spectrum"),
          given.distribution("delay").value_or(0.0)};
}

Scintillation scintillation_of(Fields& given) {
  Scintillation light{.spectrum = given.distribution("spectrum").value_or(0.0),
                      .delay = given.distribution("delay").value_or(0.0)};
  given.read("light_yield", light.light_yield);
  given.read("birks", light.birks);
  return light;
}

ThinFilm film_of(Fields& given) {
  ThinFilm film{.refractive_index = given.table("refractive_index"),
                .extinction = given.table("extinction"),
                .detect = given.table("detect"),
                .diffuse = given.table("diffuse")};
  std::optional<double> millimetres;
  std::optional<double> nanometres;
  given.read("thickness_mm", millimetres);
  given.read("thickness_nm", nanometres);
  require(millimetres.has_value() != nanometres.has_value(),
          "ThinFilm: give thickness_nm or thickness_mm, and not both");
  film.thickness_nm = nanometres.value_or(1e6 * millimetres.value_or(0));
  given.choose("detect_per", detect_per_names, film.detect_per);
  given.read("opaque", film.opaque);
  return film;
}

Dichroic::Row row_of(Fields& given) {
  Dichroic::Row row{.reflect = given.table("reflect"), .transmit = given.table("transmit")};
  given.read("degrees", row.degrees);
  return row;
}

}  // namespace

photon::Material material_from(nb::handle object) {
  return from_kind(object, "Material", {"Solid", "a material"}, [](Fields& given) {
    photon::Material material{given.table("refractive_index"), given.table("group_index"),
                              given.table("absorption_length"), given.table("scattering_length")};
    for (const nb::object& part : items_of(given.find("components"), {"Material", "components"}))
      material.components.push_back(
          from_kind(part, "Component", {"Material", "each component"}, component_of));
    if (const nb::handle light = given.find("scintillation"); !light.is_none())
      material.scintillation =
          from_kind(light, "Scintillation", {"Material", "scintillation"}, scintillation_of);
    return material;
  });
}

Surface surface_from(nb::handle object) {
  Fields given(object);
  if (given.kind() == "ThinFilm") return film_of(given);
  if (given.kind() == "WavelengthShifter") {
    return WavelengthShifter{
        given.table("absorb"),          given.table("diffuse"),
        given.table("specular"),        given.table("reemit"),
        given.distribution("spectrum"), given.distribution("delay").value_or(0.0)};
  }
  if (given.kind() == "Dichroic") {
    Dichroic dichroic;
    for (const nb::object& row : items_of(given.find("rows"), {"Dichroic", "rows"}))
      dichroic.rows.push_back(from_kind(row, "DichroicRow", {"Dichroic", "each row"}, row_of));
    return dichroic;
  }
  if (given.kind() == "AngularSurface")
    return AngularSurface{given.table("transmit"), given.table("diffuse"), given.table("specular")};
  return PlainSurface{given.table("detect"), given.table("absorb"), given.table("diffuse"),
                      given.table("specular")};
}

Response response_from(nb::handle object) {
  return from_kind(object, "Response", {"Detector", "each response"}, [](Fields& given) {
    return Response{given.distribution("time_offset").value_or(0.0),
                    given.distribution("charge").value_or(1.0)};
  });
}

nb::tuple to_fields(const Distribution& distribution) {
  return nb::make_tuple(distribution.x(), distribution.cumulative());
}

}  // namespace trilume::python
