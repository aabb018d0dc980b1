// Distributions, solids and detectors.

#include "trilume/photon/pmt.h"

#include "bindings/photon/photon_values.h"

namespace trilume::python {
namespace {

using namespace photon;

nb::tuple make_distribution(std::string_view kind, const nb::dict& values) {
  Options given("Distribution", values);
  const auto list = [&](const char* name) {
    return host_rows<double>("Distribution", given.find(name), name);
  };
  const auto number = [&](const char* name) {
    return value_of<double>(given.find(name), {"Distribution", name});
  };
  if (kind == "cdf") return to_fields(Distribution::from_cdf(list("x"), list("cumulative")));
  if (kind == "density") return to_fields(Distribution::from_density(list("x"), list("density")));
  if (kind == "histogram")
    return to_fields(Distribution::from_histogram(list("edges"), list("counts")));
  if (kind == "uniform") return to_fields(Distribution::uniform(number("low"), number("high")));
  if (kind == "gaussian")
    return to_fields(
        Distribution::gaussian(number("mean"), number("sigma"), number("low"), number("high")));
  std::vector<Decay> parts;
  for (const auto& [time, share, rise] :
       host_rows<Vec3d>("Distribution", given.find("parts"), "times"))
    parts.push_back({time, share, rise});
  return to_fields(Distribution::decay(parts));
}

/// From the names and an index for each triangle.
Assignment assignment_from(nb::handle pair) {
  return {value_of<std::vector<std::string>>(pair[0], {"Solid", "name"}),
          host_rows<std::int32_t>("Solid", pair[1], "index")};
}

/// The package has given all of its arrays their types and lengths.
Solid solid_from(nb::handle values) {
  Options given("Solid", values);
  Solid solid{.mesh = nb::cast<const MeshHandle&>(given.find("mesh")).mesh,
              .inside = assignment_from(given.find("inside")),
              .outside = assignment_from(given.find("outside")),
              .surface = assignment_from(given.find("surface")),
              .placements = {},
              .colors = host_rows<std::uint32_t>("Solid", given.find("colors"), "colors")};
  const std::vector<Vec4d> rows = host_rows<Vec4d>("Solid", given.find("transforms"), "placements");
  const std::vector<std::int32_t> ids =
      host_rows<std::int32_t>("Solid", given.find("channel_ids"), "channel_ids");
  const std::vector<double> efficiencies =
      host_rows<double>("Solid", given.find("efficiencies"), "efficiencies");
  for (std::size_t k = 0; k < efficiencies.size(); ++k) {
    photon::Placement& placement = solid.placements.emplace_back();
    for (std::size_t row = 0; row < 4; ++row)
      placement.transform.rows[row] = bit_cast<std::array<double, 4>>(rows.at(4 * k + row));
    if (!ids.empty()) placement.channel_id = ids.at(k);
    placement.efficiency = efficiencies[k];
  }
  given.read("name", solid.name);
  given.read("sensor", solid.sensor);
  given.read("channel_type", solid.channel_type);
  given.read("sheet", solid.sheet);
  return solid;
}

DetectorHandle make_detector(nb::handle device, const nb::dict& materials, const nb::dict& surfaces,
                             const nb::list& solids, const nb::dict& responses) {
  Geometry geometry;
  for (const auto& [name, material] : materials)
    geometry.materials[from_text(name)] = material_from(material);
  for (const auto& [name, surface] : surfaces)
    geometry.surfaces[from_text(name)] = surface_from(surface);
  for (const nb::handle solid : solids) geometry.solids.push_back(solid_from(solid));
  for (const auto& [type, response] : responses)
    geometry.responses[value_of<std::int32_t>(type, {"Detector", "each key of responses"})] =
        response_from(response);
  Call call("Detector", device_of(device));
  call.wait_for(call.device());
  return {call.run([&](Context& context) {
    return std::make_shared<const Detector>(context, std::move(geometry));
  })};
}

/// The mesh; for each triangle, 0 on the glass, 1 on the photocathode and 2 on the back; and the
/// colours.
nb::tuple pmt_parts(nb::handle device, nb::handle profile, const nb::kwargs& values) {
  const Outline outline = host_rows<Vec2<double>>("pmt", profile, "profile");
  Options given("pmt", values);
  PmtOptions options;
  given.read("glass_thickness", options.glass_thickness);
  given.read("segments", options.segments);
  Call call("pmt", device_of(device));
  Solid solid;
  const MeshHandle mesh = call.run([&](Context& context) {
    solid = make_pmt(context, outline, options);
    return MeshHandle{std::make_shared<Mesh>(to_device(context, *solid.mesh)), call.device()};
  });
  return nb::make_tuple(mesh, solid.surface.per_triangle, solid.colors);
}

nb::object frame_detector(const DetectorHandle& handle, const nb::kwargs& values) {
  Options given("make_camera", values);
  const CameraOptions options = read_keywords<CameraOptions>(given);
  Call call("make_camera", handle.detector->device());
  return to_python(call.run(
      [&](Context& context) { return make_camera(context, handle.detector->scene(), options); }));
}

}  // namespace

void bind_detector(nb::module_& module) {
  module.def("make_distribution", make_distribution);
  module.def("make_detector", make_detector);
  module.def("pmt_parts", pmt_parts);
  nb::class_<DetectorHandle>(module, "Detector")
      .def_prop_ro("device",
                   [](const DetectorHandle& self) { return self.detector->device().name(); })
      .def_prop_ro(
          "triangle_count",
          [](const DetectorHandle& self) { return self.detector->scene().triangle_count(); })
      .def("channels",
           [](const DetectorHandle& self) {
             const Detector& detector = *self.detector;
             return nb::make_tuple(detector.channel_ids(), detector.channel_types(),
                                   detector.channel_positions());
           })
      .def("make_camera", frame_detector);
}

}  // namespace trilume::python
