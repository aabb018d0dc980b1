#include "commands/photon_summary.h"

#include <algorithm>

#include <fmt/format.h>

namespace trilume::cli {

std::string report_summary(Job& job, const photon::Summary& summary) {
  const photon::Fates& fates = summary.fates;
  const Json counts{{"detected", fates.detected},
                    {"surface_absorbed", fates.surface_absorbed},
                    {"bulk_absorbed", fates.bulk_absorbed},
                    {"escaped", fates.escaped},
                    {"step_limit", fates.step_limit}};
  job.result().update(Json{{"photons", summary.photons},
                           {"fates", counts},
                           {"mean_detection_time", summary.mean_detection_time},
                           {"hits", summary.hits},
                           {"detected_weight", summary.detected_weight},
                           {"inconsistent", summary.inconsistent}});

  std::string text = counted(summary.photons, "photon");
  const std::size_t width = std::to_string(summary.photons).size();
  for (const auto& [key, count] : counts.items()) {
    std::string name = key;
    std::ranges::replace(name, '_', ' ');
    text += fmt::format(
        "\n  {:<17} {:>{}}  {:8.4f}%", name, count.get<Index>(), width,
        100 * count.get<double>() / std::max(static_cast<double>(summary.photons), 1.0));
  }
  if (summary.detected_weight != static_cast<double>(fates.detected))
    text +=
        fmt::format("\n{} of weight {:.8g}", counted(summary.hits, "hit"), summary.detected_weight);
  if (summary.hits > 0)
    text += fmt::format("\nMean detection time {:.4f} ns", summary.mean_detection_time);
  return text;
}

}  // namespace trilume::cli
