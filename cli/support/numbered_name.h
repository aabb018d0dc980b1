#pragma once

#include "trilume/core/error.h"

#include "io/file/numbered_name.h"
#include "support/command.h"

namespace trilume::cli {

/// On the command line, a name with several places for a number is bad usage.
inline std::optional<NumberedName> parse_numbered_name(const std::filesystem::path& path) {
  try {
    return NumberedName::parse(path);
  } catch (const ArgumentError& error) {
    throw UsageError(error.what());
  }
}

}  // namespace trilume::cli
