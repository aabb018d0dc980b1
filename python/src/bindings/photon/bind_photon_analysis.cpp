// Likelihoods and pictures.

#include "trilume/photon/fields.h"

#include "bindings/photon/photon_values.h"
#include "core/require.h"

namespace trilume::python {
namespace {

using namespace photon;

/// Times and charges, whose last axis is the channels.
struct HeldReadouts {
  Tensor time;
  Tensor charge;

  HeldReadouts(Call& call, const Record& arrays, std::string_view name) {
    const Given times = borrow(call, arrays["time"], name);
    require(!times.tensor.shape.empty(), "{}: {} needs an axis of channels", call.function(), name);
    time = conform<double>(call, times, times.tensor.shape);
    if (arrays.contains("charge"))
      charge = conform<double>(call, borrow(call, arrays["charge"], "charge"), time.shape);
  }

  Readouts view() const {
    return {time.view<const double>(), charge.view<const double>(), time.shape.back()};
  }
};

Record evaluate_likelihood(nb::handle device, const Record& simulated, const Record& observed,
                           const nb::kwargs& values) {
  Call call("likelihood", device_of(device));
  const auto options = options_among<PdfOptions>("likelihood", values, PhotonReader{});
  const HeldReadouts many(call, simulated, "simulated");
  const HeldReadouts one(call, observed, "observed");
  Likelihood found = call.run(
      [&](Context& context) { return likelihood(context, many.view(), one.view(), options); });
  const auto adopt = [&](auto& buffer) { return adopt_array(buffer, call.device()); };
  return named("nll"_a = found.nll, "probability"_a = adopt(found.probability),
               "density"_a = adopt(found.density),
               "relative_error"_a = adopt(found.relative_error));
}

Tensor count_bins(nb::handle device, const Record& simulated, const nb::kwargs& values) {
  Call call("histogram", device_of(device));
  const auto options = options_among<PdfOptions>("histogram", values, PhotonReader{});
  const HeldReadouts many(call, simulated, "simulated");
  Buffer<std::uint32_t> counts =
      call.run([&](Context& context) { return histogram(context, many.view(), options); });
  Shape shape{many.time.shape.back(), options.time_bins};
  if (options.charge_window) shape.push_back(options.charge_bins);
  return Tensor::adopt(std::move(counts), call.device(), shape);
}

/// The values that colour an event's sensors, from the arrays of a `Channels`.
std::vector<double> event_values(const Detector& detector, nb::handle rows, std::int32_t event,
                                 ColorBy color_by) {
  Call call("render_event", Device::cpu());
  Channels channels;
  for_each_field<Channels>([&]<class T>(const char* name, Buffer<T> Channels::* field) {
    const Given given = borrow(call, rows.attr(name), name);
    const Tensor packed = conform<T>(call, given, given.tensor.shape);
    channels.*field = to_device(call.context(), packed.view<const T>());
    channels.sparse = given.tensor.shape.size() == 1;
    require((channels.*field).size() == channels.size(),
            "render_event: {} has another size than event", name);
  });
  return channel_values(call.context(), detector, channels, event, color_by);
}

Tensor draw_event(const Detector& detector, const Record& camera_fields, const nb::kwargs& values) {
  Call call("render_event", detector.device());
  const Camera camera = camera_from(camera_fields);
  Options given("render_event", values);
  DisplayOptions options = read_keywords(given, DisplayOptions{}, PhotonReader{});
  const auto color_by = given.get_or("color_by", ColorBy{});
  const auto event = given.get_or("event", 0);
  const nb::handle channels = given.find("channels");
  options.channel_values = nb::isinstance(channels, PackageClass<"photon.Channels">::get())
                               ? event_values(detector, channels, event, color_by)
                               : host_rows<double>("render_event", channels, "values");
  GivenPhotons tracks;
  if (const nb::handle object = given.find("tracks"); !object.is_none())
    tracks = std::get<GivenPhotons>(source_from(call, object));
  options.tracks = tracks.photons;
  call.wait_for(call.device());
  return adopt_image(
      call.run([&](Context& context) { return render_event(context, detector, camera, options); }),
      {camera.height, camera.width});
}

Record draw_hybrid(const Detector& detector, const Record& camera_fields,
                   const nb::kwargs& values) {
  Call call("render_hybrid", detector.device());
  const Camera camera = camera_from(camera_fields);
  const auto options = options_among<HybridOptions>("render_hybrid", values);
  HybridPicture picture =
      call.run([&](Context& context) { return render_hybrid(context, detector, camera, options); });
  const Shape pixels{camera.height, camera.width};
  return named("color"_a = adopt_image(std::move(picture.color), pixels),
               "exitance"_a = adopt_image(std::move(picture.exitance), pixels));
}

}  // namespace

void bind_photon_analysis(nb::module_& module) {
  module.def("likelihood", evaluate_likelihood);
  module.def("histogram", count_bins);
  module.def("render_event", draw_event);
  module.def("render_hybrid", draw_hybrid);
}

}  // namespace trilume::python
