#include "trilume/io/output_guard.h"

#include <sys/stat.h>

#include "trilume/core/error.h"

#include "io/file/output_file.h"

namespace trilume {

namespace fs = std::filesystem;

OutputGuard::Identity OutputGuard::identity_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {0, 0, resolved_path(path)};
  return {status.st_dev, status.st_ino, ""};
}

void OutputGuard::protect(const fs::path& path, const char* cause) {
  std::error_code error;
  if (path.empty() || fs::is_other(path, error)) return;  // writing to a stream destroys nothing
  const auto input = inputs_.emplace(identity_of(path), cause).first;
  if (const auto output = outputs_.find(input->first); output != outputs_.end())
    throw FileError(output->second, cause);
}

void OutputGuard::add_inputs(const std::vector<fs::path>& paths) {
  for (const fs::path& path : paths)
    protect(path == "-" ? "/dev/stdin" : path, "this is an input, which is never overwritten");
}

void OutputGuard::add_companions(const std::set<fs::path>& paths) {
  for (const fs::path& path : paths) {
    std::error_code error;
    if (fs::exists(path, error))
      protect(path, "this is a part of the input, which is never overwritten");
  }
}

void OutputGuard::add_output(const fs::path& path) {
  const auto take = [&](const fs::path& destination) {
    if (!destinations_.insert(destination).second)
      throw FileError(path, "two outputs cannot share one file");
  };
  if (is_standard_output(path)) take("-");
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (path.empty() || path == "-" || fs::is_character_file(status)) return;
  const auto output = outputs_.emplace(identity_of(path), path).first;
  if (const auto input = inputs_.find(output->first); input != inputs_.end())
    throw FileError(path, input->second);
  if (fs::is_directory(status)) throw FileError(path, "cannot write: " + system_cause(EISDIR));
  take(fs::exists(status) ? resolved_path(path).native() : std::get<std::string>(output->first));
}

void OutputGuard::add_output_with_partial(const fs::path& path) {
  add_output(path);
  std::error_code error;
  if (path.empty() || is_standard_output(path) || fs::is_other(path, error)) return;
  // The partial file of a symbolic link appears beside the link or beside its target.
  const fs::path beside_name = partial_path(path);
  const fs::path beside_target = partial_path(resolved_path(path));
  add_output(beside_name);
  if (resolved_path(beside_target) != resolved_path(beside_name)) add_output(beside_target);
}

void require_distinct(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) {
  OutputGuard guard(inputs);
  for (const fs::path& path : outputs) guard.add_output_with_partial(path);
}

}  // namespace trilume
