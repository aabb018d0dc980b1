#include "commands/photon_summary.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/photon/options.h"

namespace trilume::cli {

std::string report_summary(Job& job, const photon::Summary& summary) {
  job.result().update(as_json<Json>(summary));
  const Json counts = as_json<Json>(summary.fates);
  std::string text = counted(summary.photons, "photon");
  const std::size_t width = std::to_string(summary.photons).size();
  for (const auto& [key, count] : counts.items()) {
    std::string name = key;
    std::ranges::replace(name, '_', ' ');
    text += fmt::format(
        "\n  {:<17} {:>{}}  {:8.4f}%", name, count.get<Index>(), width,
        100 * count.get<double>() / std::max(static_cast<double>(summary.photons), 1.0));
  }
  if (summary.detected_weight != static_cast<double>(summary.fates.detected))
    text +=
        fmt::format("\n{} of weight {:.8g}", counted(summary.hits, "hit"), summary.detected_weight);
  if (summary.hits > 0)
    text += fmt::format("\nMean detection time {:.4f} ns", summary.mean_detection_time);
  return text;
}

}  // namespace trilume::cli
