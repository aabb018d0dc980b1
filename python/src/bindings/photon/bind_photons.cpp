// Runs, scene files and shards.

#include "trilume/photon/fields.h"

#include "bindings/photon/photon_values.h"

namespace trilume::python {
namespace {

using namespace photon;
namespace fs = std::filesystem;

struct Run {
  std::vector<Source> sources;
  photon::Options options;
};

/// Reads the sources, and the keywords of `RunOptions` over the given defaults.
Run read_run(Call& call, const std::vector<nb::object>& sources, Options& given,
             const photon::Options& defaults) {
  Run run;
  for (const nb::object& source : sources) run.sources.push_back(source_from(call, source));
  if (const auto photons = given.get_or<std::optional<Index>>("photons", {}))
    set_photon_count(run.sources, *photons);
  run.options = read_keywords(given, defaults, PhotonReader{});
  given.refuse_others();
  return run;
}

/// Moves the rows into their Python class, or gives None if they were not asked for.
template <class Rows>
nb::object adopt_rows(Rows& rows, bool is_wanted, Device device, const Shape& shape) {
  if (!is_wanted) return nb::none();
  nb::dict arrays;
  for_each_field<Rows>([&](const char* name, auto field) {
    arrays[name] = adopt_array(rows.*field, device, shape);
  });
  return std::is_same_v<Rows, Channels> ? nb::object(construct<"photon.Channels">(**arrays))
                                        : nb::object(construct<"photon.Photons">(**arrays));
}

Record run_in_memory(const Detector& detector, const std::vector<nb::object>& sources,
                     const Record& values) {
  Call call("propagate", detector.device());
  Options given("propagate", values);
  photon::Options wanted;
  given.read("hits", wanted.hits);
  given.read("channels", wanted.channels);
  given.read("final_photons", wanted.final_photons);
  const Run run = read_run(call, sources, given, wanted);
  const photon::Options& options = run.options;
  Result result = call.run(
      [&](Context& context) { return propagate(context, detector, run.sources, options); });
  Channels& channels = result.channels;
  const Shape cells =
      channels.sparse ? Shape{channels.size()}
                      : Shape{channels.event_count, channels.readout_count, channels.channel_count};
  const auto adopt = [&](Photons& photons, bool is_wanted) {
    return adopt_rows(photons, is_wanted, call.device(), {photons.size()});
  };
  return named("summary"_a = to_python(result.summary),
               "_hits"_a = adopt(result.hits, options.hits),
               "_channels"_a = adopt_rows(channels, options.channels, call.device(), cells),
               "_final_photons"_a = adopt(result.final_photons, options.final_photons),
               "_tracks"_a = adopt(result.tracks, options.track_count > 0));
}

Record run_to_files(const Detector& detector, const std::vector<nb::object>& sources,
                    const Record& values, const nb::kwargs& paths) {
  Call call("propagate_to_files", detector.device());
  Options given("propagate_to_files", values);
  auto files = options_among<OutputFiles>("propagate_to_files", paths);
  const Run run = read_run(call, sources, given,
                           {.track_count = files.tracks.empty() ? 0 : default_track_count});
  files.as_shard = !given.find("shard").is_none();
  const FileResult result = call.run([&](Context& context) {
    return propagate_to_files(context, detector, run.sources, run.options, files);
  });
  return named(**to_record(result.summary), "skipped"_a = result.skipped);
}

Record load_scene_file(nb::handle path, nb::handle device, const nb::kwargs& values) {
  Call call("load_experiment", device_of(device));
  const auto file = value_of<fs::path>(path, call.argument("path"));
  const auto load = options_from<MeshLoadOptions>("load_experiment", values);
  Experiment experiment;
  const nb::object detector = nb::cast(call.run([&](Context& context) {
    experiment = load_experiment(context, file, load.asset_root, load.time);
    return std::make_unique<Detector>(context, std::move(experiment.geometry));
  }));
  nb::list sources;
  for (const Source& source : experiment.sources) sources.append(source_to_python(source));
  Record options;
  for_each_option(experiment.options, OptionUse::scene_file,
                  [&](const auto& member, const Option& option) {
                    options[to_text(option.name)] = to_python(member);
                  });
  return named("detector"_a = detector, "sources"_a = sources, "options"_a = options,
               "files"_a = experiment.files);
}

template <class Kind>
void bind_loader(nb::module_& module, const char* name, Kind (*load)(Context&, const fs::path&)) {
  module.def(name, [=](nb::handle path, nb::handle device) -> PythonOf<Kind> {
    Call call(name, device_of(device));
    const auto file = value_of<fs::path>(path, call.argument("path"));
    return source_to_python(call.run([&](Context& context) { return load(context, file); }));
  });
}

Record merge_files(nb::handle parts, nb::handle output) {
  Call call("merge", Device::cpu());
  const auto paths = value_of<std::vector<fs::path>>(parts, call.argument("parts"));
  const auto target = value_of<fs::path>(output, call.argument("output"));
  return to_record(call.run([&](Context& context) { return merge(context, paths, target); }));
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
