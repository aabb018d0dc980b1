#include <fmt/format.h>

#include "trilume/photon/files.h"

#include "commands/photon_summary.h"
#include "core/text.h"

namespace trilume::cli {
namespace {

class MergeCommand final : public Command {
 public:
  MergeCommand() {
    description = {
        .name = "merge",
        .summary = "Join the shards of a photon run into the file that one run would have written",
        .examples = {"merge hits_*.npy -o hits.npy",
                     "merge channels_0.csv channels_1.csv -o channels.csv"},
        .options = {{"PART", "FILE", "All shards of one output, in any order",
                     [this](Text t) { parts_.emplace_back(t); }, true, true},
                    {"-o,--output", "FILE", "In the shards' format",
                     [this](Text t) { output_ = t; }, true}}};
  }

  void run(Job& job) override {
    job.set_inputs(parts_);
    job.claim_output(output_);
    job.start(0);
    const photon::Summary summary = photon::merge(job.context(), parts_, output_);
    job.end_stage("merge");
    job.result() = {{"output", output_.native()}};
    job.report(
        fmt::format("Wrote {}, of {}", printable(output_.native()), report_summary(job, summary)));
  }

 private:
  std::vector<std::filesystem::path> parts_;
  std::filesystem::path output_;
};

}  // namespace

std::unique_ptr<Command> make_merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace trilume::cli
