#include "core/warning_list.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "core/text.h"

namespace trilume {

std::string cause_of(std::string_view message) {
  if (message.ends_with(" more like it)")) message = message.substr(0, message.rfind(" (and "));
  if (const std::size_t colon = message.find(": "); colon != message.npos)
    message.remove_prefix(colon + 2);
  std::string cause;
  while (!message.empty()) {
    if (message.starts_with('\''))
      message.remove_prefix(std::min(message.find('\'', 1), message.size() - 1));
    const std::string_view word = take_word(message);
    if (!word.starts_with('\'') && word.find_first_of("0123456789/.") == word.npos)
      cause.append(word).push_back(' ');
  }
  return cause;
}

std::string WarningList::Entry::text() const {
  return others == 0 ? message : fmt::format("{} (and {} more like it)", message, others);
}

void WarningList::add(std::string_view message) {
  constexpr std::string_view count_start = " (and ";
  Index others = 0;
  if (const std::size_t at = message.rfind(count_start);
      at != message.npos && message.ends_with(" more like it)")) {
    std::from_chars(message.begin() + at + count_start.size(), message.end(), others);
    message = message.substr(0, at);
  }
  const std::string cause = cause_of(message);
  add(cause, std::string(message));
  entries_[entry_of_cause_[cause]].others += others;
}

std::vector<std::string> WarningList::causes() const {
  std::vector<std::string> all;
  all.reserve(entries_.size());
  for (const auto& entry : entry_of_cause_) all.push_back(entry.first);
  return all;
}

void WarningList::give(const Context& context) const {
  for (const Entry& entry : entries_) context.warn(entry.text());
}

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
  for (std::size_t i = 0; i < listed; ++i) context.warn(entries_[i].text());
  if (listed == entries_.size()) return;
  context.warn(at_line(
      file, 0, fmt::format("{} more warnings about {}", entries_.size() - listed, subject)));
}

}  // namespace trilume
