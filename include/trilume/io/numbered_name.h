#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "trilume/core/portable.h"

namespace trilume {

/// A path whose file name has a place for a number: `%d`, or `%03d` for at least three digits. Any
/// other percent sign is literal, and so is a `%d` that a letter or digit follows, as in
/// "50%done.png". Write `%01d` for a number there.
class NumberedName {
 public:
  /// Returns nothing when the name has no such place. Throws ArgumentError when it has several.
  static std::optional<NumberedName> parse(const std::filesystem::path& path);

  std::filesystem::path with(Index number) const;

 private:
  std::string before_;
  int digits_ = 1;
  std::string after_;
};

}  // namespace trilume
