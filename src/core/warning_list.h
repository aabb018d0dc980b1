#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "trilume/core/context.h"

namespace trilume {

/// Returns what warnings of one cause have in common: their words, without the subject before the
/// first colon, and without numbers, paths and quoted names.
std::string cause_of(std::string_view message);

/// Gathers warnings, so that each cause gives one, however often it occurs.
class WarningList {
 public:
  /// Keeps the first message of each `cause`, and counts the later ones.
  void add(const std::string& cause, const std::string& message);

  /// The same, with `cause_of(message)`. A message that counts others like it keeps their count.
  void add(std::string_view message);

  std::vector<std::string> causes() const;

  /// Gives the warning of each cause.
  void give(const Context& context) const;
  /// Gives the warnings of the first few causes. Any others are counted in one more, which reads
  /// "`file`: N more warnings about `subject`".
  void give(const Context& context, const std::filesystem::path& file,
            std::string_view subject) const;

 private:
  struct Entry {
    std::string message;
    Index others = 0;

    std::string text() const;
  };

  std::vector<Entry> entries_;
  std::unordered_map<std::string, std::size_t> entry_of_cause_;
};

}  // namespace trilume
