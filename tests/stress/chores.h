#pragma once

// A small piece of each module's work, for tests that hold for all of them.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "trilume/core/context.h"

namespace trilume {

struct Chore {
  /// Returns its result's bytes, which are the same every time.
  using Step = std::function<std::string()>;

  std::string name;
  /// Makes the inputs, and whatever the steps share. The context and the folder outlive the step.
  Step (*prepare)(Context& context, const std::filesystem::path& folder);
};

std::vector<Chore> all_chores();

}  // namespace trilume
