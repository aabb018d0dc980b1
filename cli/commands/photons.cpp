#include <algorithm>

#include "trilume/photon/options.h"
#include "trilume/render/options.h"

#include "commands/photon_summary.h"
#include "support/interruption.h"

namespace trilume::cli {
namespace {

/// Parses the values that are particular to this command.
struct PhotonFlagParser {
  void operator()(Text text, int& count) const {
    count = parse_integer(text);
    if (count < 0) refuse(text, "0 or more");
  }
  void operator()(Text text, photon::Shard& shard) const {
    std::tie(shard.index, shard.count) = parse_shard(text);
  }
};

class PhotonsCommand final : public Command {
 public:
  PhotonsCommand() {
    description = {
        .name = "photons",
        .summary = "Trace optical photons through a detector",
        .examples = {"photons tank.toml -o hits.npy --channels channels.csv",
                     "photons tank.toml --photons 1e10 --shard 3/8 --channels channels_3.npy",
                     "photons tank.toml --display event.png --color-by time --track-count 50"},
        .options = {{"SCENE", "FILE", "A TOML file of materials, surfaces, solids and sources",
                     [this](Text t) { request_.scene = t; }, true}}};
    given_.add(description.options, request_, PhotonFlagParser{});
    camera_given_.add(description.options, request_.camera);
    std::ranges::find(description.options, "--up", &Flag::names)->help =
        "The direction that is up (default z)";
  }

  void run(Job& job) override {
    refuse_idle_flags();
    as_usage([&] { validate(request_.camera); });
    job.set_inputs({request_.scene});
    for_each_option(request_, OptionUse::flag, [&]<class T>(const T& member, const Option& option) {
      if (!given_.has(option.name)) return;
      request_.overrides.emplace_back(option.name);
      if constexpr (std::is_same_v<T, std::filesystem::path>) {
        if (&member != &request_.asset_root) job.claim_output(member);
      }
    });
    request_.files.as_shard = given_.has("shard");

    photon::SceneRun scene(request_, job.memory_limit());
    job.start(scene.cpu_seconds());
    const photon::SceneResult result = scene.run(job.context(), [&](std::string_view stage) {
      job.end_stage(stage);
      if (stage == "build") defer_interruptions();
      if (is_interrupted()) throw Cancelled("interrupted");
    });
    job.result() = {
        {"seed", result.seed}, {"channels", result.channel_count}, {"skipped", result.skipped}};
    job.report((result.skipped ? "This shard was already finished: " : "") +
               report_summary(job, result.summary));
  }

 private:
  /// Refuses flags that would have no effect, or that lack one that they need.
  void refuse_idle_flags() const {
    const auto has = [&](std::string_view name) { return given_.has(name); };
    const auto lacks = [&](std::string_view name) {
      return !has(name) && !given_.last_that_needs(name).empty();
    };
    refuse_if(has("sparse") && !has("channels"), "--sparse needs --channels");
    refuse_if(has("track_count") && !has("tracks") && !has("display"),
              "--track-count needs --tracks or --display");
    refuse_if(has("track_count") && request_.options.track_count == 0,
              "--track-count must be at least 1");
    refuse_if(lacks("display"), "--event and --color-by need --display");
    refuse_if(lacks("hybrid"), "--light and --light-photons need --hybrid");
    refuse_if(has("hybrid") && !has("light"), "--hybrid needs --light");
    refuse_if(!camera_given_.last().empty() && !has("display") && !has("hybrid"),
              "a camera needs --display or --hybrid");
    refuse_if(has("shard") && has("display"), "--display needs a whole run, not a shard");
  }

  photon::SceneJob request_;
  GivenFlags camera_given_;
};

}  // namespace

std::unique_ptr<Command> make_photons_command() { return std::make_unique<PhotonsCommand>(); }

}  // namespace trilume::cli
