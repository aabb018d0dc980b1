// Runs, scene files and shards.

#include "trilume/photon/files.h"

#include "bindings/photon/photon_values.h"
#include "photon/fields.h"
#include "photon/spellings.h"

namespace trilume::python {
namespace {

using namespace photon;
namespace fs = std::filesystem;

struct Run {
  std::vector<Source> sources;
  photon::Options options;
};

/// All but which results to make.
Run read_run(Call& call, const nb::list& sources, Options& given) {
  Run run;
  for (const nb::handle source : sources) run.sources.push_back(source_from(call, source));
  std::optional<Index> photons;
  given.read("photons", photons);
  if (photons) set_photon_count(run.sources, *photons);
  photon::Options& options = run.options;
  given.read("seed", options.seed);
  given.read("max_steps", options.max_steps);
  given.read("weighted", options.weighted);
  given.choose("first_scatter", first_scatter_names, options.first_scatter);
  given.choose("velocity", velocity_names, options.velocity);
  given.read("repeats", options.repeats);
  given.read("readouts", options.readouts);
  given.read("acceptance", options.acceptance);
  given.read("sparse", options.sparse);
  given.read("track_count", options.track_count);
  std::array<Index, 2> shard{0, 1};
  given.read("shard", shard);
  options.shard = {shard[0], shard[1]};
  return run;
}

nb::dict options_of(const photon::Options& options) {
  nb::dict fields;
  fields["seed"] = options.seed;
  fields["max_steps"] = options.max_steps;
  fields["weighted"] = options.weighted;
  fields["first_scatter"] = spelling_of(options.first_scatter, first_scatter_names);
  fields["velocity"] = spelling_of(options.velocity, velocity_names);
  fields["repeats"] = options.repeats;
  fields["readouts"] = options.readouts;
  fields["acceptance"] = options.acceptance;
  return fields;
}

nb::tuple summary_of(const Summary& summary, bool skipped = false) {
  const auto [detected, surface, bulk, escaped, stopped] = summary.fates;
  return nb::make_tuple(summary.photons, nb::make_tuple(detected, surface, bulk, escaped, stopped),
                        summary.hits, summary.detected_weight, summary.mean_detection_time,
                        summary.inconsistent, skipped);
}

/// None when they were not asked for.
template <class Rows>
nb::object adopt_rows(Rows& rows, bool is_wanted, Device device, const Shape& shape) {
  if (!is_wanted) return nb::none();
  nb::dict arrays;
  for_each_field<Rows>([&](const char* name, auto field) {
    arrays[name] = to_array(Tensor::adopt(std::move(rows.*field), device, shape));
  });
  return arrays;
}

nb::tuple run_in_memory(const DetectorHandle& handle, const nb::list& sources,
                        const nb::dict& values) {
  Call call("propagate", handle.detector->device());
  Options given("propagate", values);
  Run run = read_run(call, sources, given);
  photon::Options& options = run.options;
  given.read("hits", options.hits);
  given.read("channels", options.channels);
  given.read("final_photons", options.final_photons);
  given.refuse_others();
  Result result = call.run(
      [&](Context& context) { return propagate(context, *handle.detector, run.sources, options); });
  Channels& channels = result.channels;
  const Shape cells =
      channels.sparse ? Shape{channels.size()}
                      : Shape{channels.event_count, channels.readout_count, channels.channel_count};
  const auto adopt = [&](Photons& photons, bool is_wanted) {
    return adopt_rows(photons, is_wanted, call.device(), {photons.size()});
  };
  return nb::make_tuple(summary_of(result.summary), adopt(result.hits, options.hits),
                        adopt_rows(channels, options.channels, call.device(), cells),
                        adopt(result.final_photons, options.final_photons),
                        adopt(result.tracks, options.track_count > 0));
}

nb::tuple run_to_files(const DetectorHandle& handle, const nb::list& sources,
                       const nb::dict& values, const nb::dict& paths) {
  Call call("propagate_to_files", handle.detector->device());
  Options given("propagate_to_files", values);
  const Run run = read_run(call, sources, given);
  given.refuse_others();
  OutputFiles files{.as_shard = !given.find("shard").is_none()};
  Options named("propagate_to_files", paths);
  named.read("output", files.hits);
  named.read("channels", files.channels);
  named.read("final_photons", files.final_photons);
  named.read("tracks", files.tracks);
  named.read("inputs", files.inputs);
  named.read("overwrite", files.overwrite);
  const FileResult result = call.run([&](Context& context) {
    return propagate_to_files(context, *handle.detector, run.sources, run.options, files);
  });
  return summary_of(result.summary, result.skipped);
}

nb::tuple load_scene_file(nb::handle path, nb::handle device) {
  Call call("load_experiment", device_of(device));
  const auto file = value_of<fs::path>(path, call.argument("path"));
  Experiment experiment;
  const DetectorHandle detector{call.run([&](Context& context) {
    experiment = load_experiment(context, file);
    return std::make_shared<const Detector>(context, std::move(experiment.geometry));
  })};
  nb::list sources;
  for (const Source& source : experiment.sources) sources.append(to_fields(source));
  return nb::make_tuple(detector, sources, options_of(experiment.options), experiment.files);
}

template <class Kind>
void bind_loader(nb::module_& module, const char* name, Kind (*load)(Context&, const fs::path&)) {
  module.def(name, [=](nb::handle path, nb::handle device) {
    Call call(name, device_of(device));
    const auto file = value_of<fs::path>(path, call.argument("path"));
    return to_fields(Source(call.run([&](Context& context) { return load(context, file); })));
  });
}

nb::tuple merge_files(nb::handle parts, nb::handle output) {
  Call call("merge", Device::cpu());
  const auto paths = value_of<std::vector<fs::path>>(parts, call.argument("parts"));
  const auto target = value_of<fs::path>(output, call.argument("output"));
  return summary_of(call.run([&](Context& context) { return merge(context, paths, target); }));
}

}  // namespace

void bind_photons(nb::module_& module) {
  module.def("propagate", run_in_memory);
  module.def("propagate_to_files", run_to_files);
  module.def("load_experiment", load_scene_file);
  bind_loader(module, "load_photons", load_photons);
  bind_loader(module, "load_steps", load_steps);
  module.def("merge", merge_files);
}

}  // namespace trilume::python
