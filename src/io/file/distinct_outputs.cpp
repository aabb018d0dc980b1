#include "io/file/distinct_outputs.h"

#include "trilume/core/error.h"

#include "io/file/output_file.h"

namespace trilume {

void require_distinct(const std::vector<std::filesystem::path>& outputs,
                      const std::vector<std::filesystem::path>& inputs) {
  std::vector<std::filesystem::path> earlier;
  for (const std::filesystem::path& path : outputs) {
    if (path.empty()) continue;
    require_not_among(path, inputs);
    if (!is_standard_output(path)) require_not_among(partial_path(path), inputs);
    for (const std::filesystem::path& other : earlier) {
      if (is_same_file(path, other) || (is_standard_output(path) && is_standard_output(other)))
        throw FileError(path, "two outputs cannot share one file");
    }
    earlier.push_back(path);
  }
}

}  // namespace trilume
