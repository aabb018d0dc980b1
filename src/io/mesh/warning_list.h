#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "trilume/core/context.h"

namespace trilume {

/// Gathers the warnings about one file, so that each cause gives one, however often it occurs.
class WarningList {
 public:
  /// Keeps the first message of each `cause`, and counts the later ones.
  void add(const std::string& cause, const std::string& message);

  /// Gives the warnings of the first few causes. Any others are counted in one more, which reads
  /// "`file`: N more warnings about `subject`".
  void give(const Context& context, const std::filesystem::path& file,
            std::string_view subject) const;

 private:
  struct Entry {
    std::string message;
    Index others = 0;
  };

  std::vector<Entry> entries_;
  std::unordered_map<std::string, std::size_t> entry_of_cause_;
};

}  // namespace trilume
