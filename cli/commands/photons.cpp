#include "commands/photon_pictures.h"
#include "commands/photon_summary.h"
#include "io/table/record_file.h"
#include "photon/files/scene_reader.h"
#include "support/interruption.h"
#include "support/values.h"

namespace trilume::cli {
namespace {

class PhotonsCommand final : public Command {
 public:
  Description describe() override {
    Description description{
        .name = "photons",
        .summary = "Trace optical photons through a detector",
        .examples = {"photons tank.toml -o hits.npy --channels channels.csv",
                     "photons tank.toml --photons 1e10 --shard 3/8 --channels channels_3.npy",
                     "photons tank.toml --display event.png --color-by time --track-count 50"},
        .options = {
            {"SCENE", "FILE", "A TOML file of materials, surfaces, solids and sources",
             [this](Text t) { scene_ = t; }, true},
            {"-o,--output", "FILE", "The hits, as NPY or CSV; - for standard output",
             take_path(files_.hits)},
            {"--channels", "FILE", "Each channel's time, charge and history in each event",
             take_path(files_.channels)},
            {"--sparse", "", "Leave out the channels that were not hit",
             [this](Text) { sparse_ = true; }},
            {"--final-photons", "FILE", "Every photon, where it ended or stopped",
             take_path(files_.final_photons)},
            {"--tracks", "FILE", "Every step of each event's first photons",
             take_path(files_.tracks)},
            {"--track-count", "N", "How many photons those are (default 100)",
             [this](Text t) { track_count_ = parse_large_count(t); }},
            {"--photons", "N", "In place of the counts of the isotropic sources and beams",
             [this](Text t) { photons_ = parse_large_count(t); }},
            {"--seed", "S", "In place of the scene's, which is 0 by default",
             [this](Text t) { seed_ = parse_seed(t); }},
            {"--max-steps", "N", "In place of the scene's",
             [this](Text t) { max_steps_ = parse_count(t); }},
            {"--shard", "I/N", "Only part I of N, counted from 0; a finished one is skipped",
             [this](Text t) {
               std::tie(shard_.index, shard_.count) = parse_shard(t);
               files_.as_shard = true;
             }},
            {"--overwrite", "", "Replace a finished shard, of this run or another",
             [this](Text) { files_.overwrite = true; }}}};
    pictures_.add_options(description.options);
    return description;
  }

  void run(Job& job) override {
    settle_outputs(job);
    const TomlValue scene = TomlValue::read(scene_);
    job.start(0, seconds_for(scene));
    Context& context = job.context();
    photon::Experiment experiment = photon::read_experiment(context, scene);
    apply_flags(scene, experiment);
    files_.inputs = experiment.files;
    job.guard().add_inputs(experiment.files);
    job.end_stage("read");
    const photon::Detector detector = at_line_of(
        scene, [&] { return photon::Detector(context, std::move(experiment.geometry)); });
    if (!files_.channels.empty() && detector.channel_ids().empty())
      job.warn("there are no channels, because no solid has sensor = true");
    job.end_stage("build");

    defer_interruptions();
    const photon::FileResult result = at_line_of(scene, [&] {
      return propagate_to_files(
          context, detector, experiment.sources, experiment.options, files_,
          pictures_.watchers(context, detector, track_count_.value_or(0) > 0));
    });
    job.end_stage("propagate");
    pictures_.draw(job, detector, experiment.options.seed);
    job.commit_outputs();
    job.result() = {{"seed", experiment.options.seed},
                    {"channels", detector.channel_ids().size()},
                    {"skipped", result.skipped}};
    job.report((result.skipped ? "This shard was already finished: " : "") +
               report_summary(job, result.summary));
  }

 private:
  void settle_outputs(Job& job) {
    if (sparse_ && files_.channels.empty()) throw UsageError("--sparse needs --channels");
    if (track_count_ && files_.tracks.empty() && !pictures_.has_display())
      throw UsageError("--track-count needs --tracks or --display");
    if (!files_.tracks.empty() && !track_count_) track_count_ = 100;
    if (track_count_ == 0) throw UsageError("--track-count must be at least 1");
    job.set_inputs({scene_});
    for (const auto* path :
         {&files_.hits, &files_.channels, &files_.final_photons, &files_.tracks}) {
      if (path->empty()) continue;
      job.claim_output(*path);
      record_format_of(*path);
    }
    pictures_.open(job, files_.as_shard);
  }

  double seconds_for(const TomlValue& scene) const {
    constexpr double seconds_per_photon = 2e-6;
    const double photons = photon::estimate_photons(scene, photons_);
    return seconds_per_photon * photons / static_cast<double>(shard_.count) +
           pictures_.seconds_to_draw();
  }

  void apply_flags(const TomlValue& scene, photon::Experiment& experiment) const {
    if (experiment.sources.empty() && !pictures_.has_display() && !pictures_.has_hybrid())
      scene.refuse("the scene has no [[sources]]");
    if (photons_) at_line_of(scene, [&] { set_photon_count(experiment.sources, *photons_); });
    photon::Options& options = experiment.options;
    options.seed = seed_.value_or(options.seed);
    options.max_steps = max_steps_.value_or(options.max_steps);
    options.shard = shard_;
    options.sparse = sparse_;
    options.track_count = track_count_.value_or(0);
  }

  std::filesystem::path scene_;
  photon::OutputFiles files_;
  photon::Shard shard_;
  std::optional<Index> photons_;
  std::optional<std::uint64_t> seed_;
  std::optional<int> max_steps_;
  std::optional<Index> track_count_;
  bool sparse_ = false;
  PhotonPictures pictures_;
};

}  // namespace

std::unique_ptr<Command> make_photons_command() { return std::make_unique<PhotonsCommand>(); }

}  // namespace trilume::cli
