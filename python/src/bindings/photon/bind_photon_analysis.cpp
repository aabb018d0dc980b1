// Likelihoods and pictures.

#include "trilume/photon/display.h"

#include "bindings/photon/photon_values.h"
#include "core/require.h"

namespace trilume::python {
namespace {

using namespace photon;

std::optional<Window> read_window(Options& given, const char* name) {
  std::optional<Vec2<double>> ends;
  given.read(name, ends);
  return ends ? std::optional(Window{ends->x, ends->y}) : std::nullopt;
}

PdfOptions read_pdf_options(std::string_view function, const nb::dict& values) {
  Options given(function, values);
  PdfOptions options;
  given.choose("method", {"histogram", "adaptive", "kernel"}, options.method);
  options.time_window = read_window(given, "time_window").value_or(options.time_window);
  options.charge_window = read_window(given, "charge_window");
  given.read("time_bins", options.time_bins);
  given.read("charge_bins", options.charge_bins);
  given.read("min_time_width", options.min_time_width);
  given.read("min_charge_width", options.min_charge_width);
  given.read("neighbors", options.neighbors);
  given.read("bandwidth_scale", options.bandwidth_scale);
  given.read("widen_tails", options.widen_tails);
  return options;
}

/// Times and charges, whose last axis is the channels.
struct HeldReadouts {
  Tensor time;
  Tensor charge;

  HeldReadouts(Call& call, nb::handle pair, std::string_view name) {
    const Given times = borrow(call, pair[0], name);
    require(!times.tensor.shape.empty(), "{}: {} needs an axis of channels", call.function(), name);
    time = conform<double>(call, times, times.tensor.shape);
    if (!pair[1].is_none())
      charge = conform<double>(call, borrow(call, pair[1], "charge"), time.shape);
  }

  Readouts view() const {
    return {time.view<const double>(), charge.view<const double>(), time.shape.back()};
  }
};

nb::tuple judge(nb::handle device, nb::handle simulated, nb::handle observed,
                const nb::dict& values) {
  Call call("likelihood", device_of(device));
  const PdfOptions options = read_pdf_options("likelihood", values);
  const HeldReadouts many(call, simulated, "simulated");
  const HeldReadouts one(call, observed, "observed");
  Likelihood found = call.run(
      [&](Context& context) { return likelihood(context, many.view(), one.view(), options); });
  return nb::make_tuple(
      found.nll, adopt_all(call.device(), found.probability, found.density, found.relative_error));
}

Tensor count_bins(nb::handle device, nb::handle simulated, const nb::dict& values) {
  Call call("histogram", device_of(device));
  const PdfOptions options = read_pdf_options("histogram", values);
  const HeldReadouts many(call, simulated, "simulated");
  Buffer<std::uint32_t> counts =
      call.run([&](Context& context) { return histogram(context, many.view(), options); });
  Shape shape{many.time.shape.back(), options.time_bins};
  if (options.charge_window) shape.push_back(options.charge_bins);
  return Tensor::adopt(std::move(counts), call.device(), shape);
}

Tensor draw_event(const DetectorHandle& handle, const nb::dict& camera_fields,
                  const nb::kwargs& values) {
  Call call("render_event", handle.detector->device());
  const Camera camera = camera_from(camera_fields);
  Options given("render_event", values);
  DisplayOptions options{
      .channel_values = host_rows<double>("render_event", given.find("values"), "values"),
      .scale = read_window(given, "scale")};
  GivenPhotons tracks;
  if (const nb::handle object = given.find("tracks"); !object.is_none())
    tracks = std::get<GivenPhotons>(source_from(call, object));
  options.tracks = tracks.photons;
  given.read("track_width", options.track_width);
  given.read("background", options.background);
  given.read("samples", options.samples);
  given.read("layers", options.layers);
  call.wait_for(call.device());
  return adopt_image(call.run([&](Context& context) {
    return render_event(context, *handle.detector, camera, options);
  }),
                     {camera.height, camera.width});
}

nb::tuple draw_hybrid(const DetectorHandle& handle, const nb::dict& camera_fields,
                      const nb::kwargs& values) {
  Call call("render_hybrid", handle.detector->device());
  const Camera camera = camera_from(camera_fields);
  Options given("render_hybrid", values);
  HybridOptions options;
  given.read("light", options.light);
  given.read("photons", options.photons);
  given.read("samples", options.samples);
  given.read("wavelengths", options.wavelengths);
  given.read("max_steps", options.max_steps);
  given.read("seed", options.seed);
  given.read("exposure", options.exposure);
  HybridPicture picture = call.run(
      [&](Context& context) { return render_hybrid(context, *handle.detector, camera, options); });
  const Shape pixels{camera.height, camera.width};
  return nb::make_tuple(adopt_image(std::move(picture.color), pixels),
                        adopt_image(std::move(picture.exitance), pixels));
}

}  // namespace

void bind_photon_analysis(nb::module_& module) {
  module.def("likelihood", judge);
  module.def("histogram", count_bins);
  module.def("render_event", draw_event);
  module.def("render_hybrid", draw_hybrid);
}

}  // namespace trilume::python
