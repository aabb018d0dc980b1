#include "io/mesh/warning_list.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/text.h"

namespace trilume {

void WarningList::add(const std::string& cause, const std::string& message) {
  const auto [known, is_new] = entry_of_cause_.try_emplace(cause, entries_.size());
  if (is_new) {
    entries_.push_back({message});
  } else {
    ++entries_[known->second].others;
  }
}

void WarningList::give(const Context& context, const std::filesystem::path& file,
                       std::string_view subject) const {
  const std::size_t listed = std::min<std::size_t>(entries_.size(), 5);
  for (std::size_t i = 0; i < listed; ++i) {
    const auto& [message, others] = entries_[i];
    context.warn(others == 0 ? message : fmt::format("{} (and {} more like it)", message, others));
  }
  if (listed == entries_.size()) return;
  context.warn(at_line(
      file, 0, fmt::format("{} more warnings about {}", entries_.size() - listed, subject)));
}

}  // namespace trilume
