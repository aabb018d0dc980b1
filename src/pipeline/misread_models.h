#pragma once

// Earlier releases read some models wrongly, and gave no error. A restart does those again, so that
// a folder does not mix right outputs with wrong ones.

#include <filesystem>
#include <vector>

namespace trilume {

/// What a manifest records of a model that was read rightly.
constexpr int readers_revision = 1;

/// Whether a model's files have a word that calls for something that readers before that revision
/// ignored. What changes only colours, normals or opacity counts if `sees_looks`.
bool was_misread(const std::filesystem::path& input,
                 const std::vector<std::filesystem::path>& companions, bool sees_looks);

}  // namespace trilume
