// Distributions, solids and detectors.

#include "bindings/photon/photon_values.h"

namespace trilume::python {
namespace {

using namespace photon;

Record make_distribution(std::string_view kind, const Record& values) {
  Options given("Distribution", values);
  const auto list = [&](const char* name) {
    return host_rows<double>("Distribution", given.find(name), name);
  };
  const auto number = [&](const char* name) { return given.get<double>(name); };
  if (kind == "cdf") return fields_of(Distribution::from_cdf(list("x"), list("cumulative")));
  if (kind == "density") return fields_of(Distribution::from_density(list("x"), list("density")));
  if (kind == "histogram")
    return fields_of(Distribution::from_histogram(list("edges"), list("counts")));
  if (kind == "uniform") return fields_of(Distribution::uniform(number("low"), number("high")));
  if (kind == "gaussian")
    return fields_of(
        Distribution::gaussian(number("mean"), number("sigma"), number("low"), number("high")));
  std::vector<Decay> parts;
  for (const auto& [time, share, rise] :
       host_rows<Vec3d>("Distribution", given.find("parts"), "times"))
    parts.push_back({time, share, rise});
  return fields_of(Distribution::decay(parts));
}

Assignment assignment_from(nb::handle fields) {
  return {value_of<std::vector<std::string>>(fields["names"], {"Solid", "name"}),
          host_rows<std::int32_t>("Solid", fields["per_triangle"], "index")};
}

/// The package has checked the lengths of the arrays, and flattened the placements' rows.
Solid solid_from(nb::handle values) {
  Options given("Solid", values);
  Solid solid = read_keywords(
      given, Solid{.mesh = nb::cast<const MeshHandle&>(given.find("mesh")).mesh,
                   .inside = assignment_from(given.find("inside")),
                   .outside = assignment_from(given.find("outside")),
                   .surface = assignment_from(given.find("surface")),
                   .placements = {},
                   .colors = host_rows<std::uint32_t>("Solid", given.find("colors"), "colors")});
  const std::vector<double> numbers =
      host_rows<double>("Solid", given.find("placements"), "placements");
  const std::vector<std::int32_t> ids =
      host_rows<std::int32_t>("Solid", given.find("channel_ids"), "channel_ids");
  const std::vector<double> efficiencies =
      host_rows<double>("Solid", given.find("efficiencies"), "efficiencies");
  for (std::size_t k = 0; k < efficiencies.size(); ++k) {
    const std::size_t width = numbers.size() / efficiencies.size();
    solid.placements.push_back({placement_transform(std::span(numbers).subspan(k * width, width)),
                                ids.empty() ? std::nullopt : std::optional(ids.at(k)),
                                efficiencies[k]});
  }
  return solid;
}

std::unique_ptr<Detector> make_detector(nb::handle device, const Record& materials,
                                        const Record& surfaces,
                                        const std::vector<nb::object>& solids,
                                        const nb::typed<nb::dict, int, nb::any>& responses) {
  Geometry geometry;
  for (const auto& [name, material] : materials)
    read_optics(material, "Detector", geometry.materials[from_text(name)]);
  for (const auto& [name, surface] : surfaces)
    geometry.surfaces[from_text(name)] = surface_from(surface);
  for (const nb::object& solid : solids) geometry.solids.push_back(solid_from(solid));
  for (const auto& [key, response] : responses) {
    const auto type = value_of<std::int32_t>(key, {"Detector", "each key of responses"});
    read_record(response, {"Detector", fmt::format("responses[{}]", type)},
                geometry.responses[type], PhotonReader{});
  }
  Call call("Detector", device_of(device));
  call.wait_for(call.device());
  return call.run(
      [&](Context& context) { return std::make_unique<Detector>(context, std::move(geometry)); });
}

/// Returns the mesh and its colours, and the names of each triangle's materials and surface.
Record pmt_parts(nb::handle device, nb::handle profile, const nb::kwargs& values) {
  const Outline outline = host_rows<Vec2<double>>("pmt", profile, "profile");
  const auto options = options_from<PmtOptions>("pmt", values);
  Call call("pmt", device_of(device));
  Solid solid;
  const MeshHandle mesh = call.run([&](Context& context) {
    solid = make_pmt(context, outline, options);
    return make_handle(to_device(context, *solid.mesh), call.device());
  });
  const auto names_of = [](const Assignment& role) {
    std::vector<std::string> names;
    names.reserve(role.per_triangle.size());
    for (const std::int32_t index : role.per_triangle) names.push_back(role.names[index]);
    return names;
  };
  return named("mesh"_a = mesh, "colors"_a = solid.colors, "inside"_a = names_of(solid.inside),
               "outside"_a = names_of(solid.outside), "surface"_a = names_of(solid.surface));
}

PythonOf<Camera> frame_detector(const Detector& detector, const nb::kwargs& values) {
  const auto options = options_among<CameraOptions>("make_camera", values);
  Call call("make_camera", detector.device());
  return to_python(
      call.run([&](Context& context) { return make_camera(context, detector.scene(), options); }));
}

}  // namespace

void bind_detector(nb::module_& module) {
  module.def("make_distribution", make_distribution);
  module.def("make_detector", make_detector);
  module.def("pmt_parts", pmt_parts);
  nb::class_<Detector>(module, "Detector")
      .def_prop_ro("device", [](const Detector& self) { return self.device().name(); })
      .def_prop_ro("triangle_count",
                   [](const Detector& self) { return self.scene().triangle_count(); })
      .def_prop_ro("channel_ids", &Detector::channel_ids)
      .def_prop_ro("channel_types", &Detector::channel_types)
      .def_prop_ro("channel_positions", &Detector::channel_positions)
      .def("make_camera", frame_detector);
}

}  // namespace trilume::python
