#include "trilume/photon/scene_run.h"

#include <algorithm>

#include "trilume/io/image_file.h"
#include "trilume/io/output_file.h"
#include "trilume/io/output_guard.h"

#include "core/require.h"
#include "io/table/record_writer.h"
#include "photon/files/scene_reader.h"

namespace trilume::photon {
namespace {

/// Keeps what the display needs of one event, while a run's results stream past.
class EventRecorder {
 public:
  EventRecorder(Context& context, const Detector& detector, const SceneJob& job)
      : context_(context), detector_(detector), event_(job.event), color_by_(job.color_by) {}

  void add(const Channels& channels) {
    if (values_) return;
    const auto [first, count] = rows_of_event(channels.event);
    if (count > 0)
      values_ = channel_values(context_, detector_, channels, event_.value_or(0), color_by_);
  }

  void add(const Photons& tracks) {
    const std::pair<Index, Index> rows = rows_of_event(tracks.event);
    const auto append = [&](auto& kept, const auto& array) {
      const auto part = to_host(context_, array.view().subview(rows.first, rows.second));
      kept.insert(kept.end(), part.begin(), part.end());
    };
    append(positions_, tracks.position);
    append(wavelengths_, tracks.wavelength);
    append(steps_, tracks.step);
  }

  Image<std::uint8_t> draw(const Camera& camera) const {
    if (event_ && !values_ && !detector_.channel_ids().empty())
      context_.warn(fmt::format("event {} has no channels to show", *event_));
    const Buffer<Vec3d> positions = to_device(context_, positions_);
    const Buffer<float> wavelengths = to_device(context_, wavelengths_);
    const Buffer<std::int32_t> steps = to_device(context_, steps_);
    return render_event(
        context_, detector_, camera,
        {.channel_values = values_.value_or(std::vector<double>()),
         .tracks = {.position = positions, .wavelength = wavelengths, .step = steps}});
  }

 private:
  /// The event's first row, and how many it has. If no event was named, the first one seen is it.
  std::pair<Index, Index> rows_of_event(const Buffer<std::int32_t>& column) {
    const std::vector<std::int32_t> events = to_host(context_, column);
    if (!event_ && !events.empty()) event_ = events[0];
    const auto rows = std::ranges::equal_range(events, event_.value_or(0));
    return {rows.begin() - events.begin(), std::ssize(rows)};
  }

  Context& context_;
  const Detector& detector_;
  std::optional<std::int32_t> event_;
  ColorBy color_by_;
  std::optional<std::vector<double>> values_;
  std::vector<Vec3d> positions_;
  std::vector<float> wavelengths_;
  std::vector<std::int32_t> steps_;
};

/// Reads the scene, and gives it the job's options and count of photons.
Experiment read_job(Context& context, const TomlValue& scene, const SceneJob& job) {
  Experiment experiment = read_experiment(context, scene, job.asset_root, job.time);
  if (experiment.sources.empty() && job.display.empty() && job.hybrid.empty())
    scene.refuse("the scene has no [[sources]]");
  if (job.photons) at_line_of(scene, [&] { set_photon_count(experiment.sources, *job.photons); });
  experiment.options = job.options;
  for_each_option(experiment.options, OptionUse::scene_file, [&](auto& member, const Option& row) {
    const TomlValue* value = scene.find(row.name);
    if (value != nullptr && std::ranges::count(job.overrides, row.name) == 0)
      read_option(*value, member, row, nullptr);
  });
  if (!job.files.tracks.empty() && job.options.track_count == 0)
    experiment.options.track_count = default_track_count;
  return experiment;
}

}  // namespace

struct SceneRun::State {
  SceneJob job;
  OutputGuard guard;
  /// The pictures' files are opened first, so that a bad name fails before a long run.
  std::optional<OutputFile> display;
  std::optional<OutputFile> hybrid;
  TomlValue scene;
};

SceneRun::SceneRun(SceneJob job, std::size_t memory_limit) : state_(std::make_unique<State>()) {
  require(job.display.empty() || (!job.files.as_shard && job.options.shard.count == 1),
          "photons: display needs a whole run, not a shard");
  validate(job.camera);
  State& state = *state_;
  state.guard.add_inputs(job.files.inputs);
  state.guard.add_inputs({job.scene});
  for (const std::filesystem::path& path : job.files.paths()) {
    state.guard.add_output(path);
    if (!path.empty()) record_format_of(path);
  }
  const auto open = [&](const std::filesystem::path& path, std::optional<OutputFile>& file) {
    state.guard.add_output(path);
    if (!path.empty()) require_image_format(file.emplace(path), ScalarType::uint8);
  };
  open(job.display, state.display);
  open(job.hybrid, state.hybrid);
  state.scene = TomlValue::read(HostMemory(memory_limit), job.scene);
  state.job = std::move(job);
}

SceneRun::SceneRun(SceneRun&& other) noexcept = default;
SceneRun& SceneRun::operator=(SceneRun&& other) noexcept = default;
SceneRun::~SceneRun() = default;

double SceneRun::cpu_seconds() const {
  const SceneJob& job = state_->job;
  const double megapixels = 1e-6 * job.camera.width * job.camera.height;
  const double light = 3e-6 * static_cast<double>(job.hybrid_options.photons);
  return 2e-6 * estimate_photons(state_->scene, job.photons) /
             static_cast<double>(job.options.shard.count) +
         (state_->display ? 5 * megapixels : 0) + (state_->hybrid ? 30 * megapixels + light : 0);
}

SceneResult SceneRun::run(Context& context,
                          const std::function<void(std::string_view)>& on_stage_end) {
  const auto end_stage = [&](std::string_view stage) {
    if (on_stage_end) on_stage_end(stage);
  };
  State& state = *state_;
  SceneJob& job = state.job;
  Experiment experiment = read_job(context, state.scene, job);
  state.guard.add_inputs(experiment.files);
  job.files.inputs.insert(job.files.inputs.end(), experiment.files.begin(), experiment.files.end());
  end_stage("read");

  const Detector detector =
      at_line_of(state.scene, [&] { return Detector(context, std::move(experiment.geometry)); });
  if (!job.files.channels.empty() && detector.channel_ids().empty())
    context.warn("there are no channels, because no solid has sensor = true");
  end_stage("build");

  const Options& options = experiment.options;
  EventRecorder recorder(context, detector, job);
  const auto record = [&](const auto& rows) { recorder.add(rows); };
  Observers observers;
  if (state.display) observers.channels = record;
  if (state.display && options.track_count > 0) observers.tracks = record;
  const FileResult result = at_line_of(state.scene, [&] {
    return propagate_to_files(context, detector, experiment.sources, options, job.files, observers);
  });
  end_stage("propagate");

  if (state.display || state.hybrid) {
    const Camera camera = make_camera(context, detector.scene(), job.camera);
    const auto write = [&](const Image<std::uint8_t>& picture, OutputFile& file) {
      write_image(context, picture, file);
      file.finish();
    };
    job.hybrid_options.seed = options.seed;
    if (state.display) write(recorder.draw(camera), *state.display);
    if (state.hybrid)
      write(render_hybrid(context, detector, camera, job.hybrid_options).color, *state.hybrid);
    end_stage("draw");
    if (state.display) state.display->commit();
    if (state.hybrid) state.hybrid->commit();
  }
  return {result, options.seed, std::ssize(detector.channel_ids())};
}

}  // namespace trilume::photon
