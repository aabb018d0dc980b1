#include "support/batch_flags.h"

#include "trilume/pipeline/options.h"

namespace trilume::cli {
namespace {

std::string describe_unread(const std::vector<std::filesystem::path>& paths) {
  if (paths.empty()) return {};
  const std::vector<std::string> names(paths.begin(), paths.end());
  return fmt::format("\nPassed over {} whose format is not read: {}",
                     counted(std::ssize(paths), "file"), format_names(names));
}

}  // namespace

void BatchFlags::add_to(std::vector<Flag>& flags) {
  given_.add(flags, batch_, [](Text text, std::array<int, 2>& shard) {
    std::tie(shard[0], shard[1]) = parse_shard(text);
  });
}

bool BatchFlags::is_wanted(bool has_input, const std::string& input_name) const {
  const bool wanted = given_.has("source");
  refuse_if(wanted == has_input, fmt::format("give either {} or --each", input_name));
  refuse_if(wanted && !given_.has("out_dir"), "--each needs --out-dir");
  refuse_if(!wanted && !given_.last().empty(), "--out-dir and --shard need --each");
  return wanted;
}

void BatchFlags::run(Job& job, FunctionRef<BatchResult(const JobContext&, const Batch&)> work) {
  batch_.load = job.load_options();
  const BatchResult result = job.run([&](const JobContext& where) { return work(where, batch_); });
  job.result() = as_json<Json>(result);
  job.report(fmt::format("{}: {} done, {} done before, {} failed; see {}{}",
                         counted(result.models, "model"), result.done, result.skipped,
                         result.failed, printable(result.manifest.native()),
                         describe_unread(result.unread)));
}

}  // namespace trilume::cli
