#pragma once

// Earlier releases read some models wrongly, and gave no error. A restart does those again, so that
// a folder does not mix right outputs with wrong ones.

#include <filesystem>
#include <string_view>

#include "pipeline/settings.h"

namespace trilume {

/// What a manifest records of a model that was read rightly.
constexpr int readers_revision = 1;

/// Whether a command's output may be wrong, to judge by the record that an earlier revision made of
/// it, and by words in the model's files that call for something which that revision ignored.
bool was_misread(const std::filesystem::path& input, const Json& record, std::string_view command);

}  // namespace trilume
