#pragma once

#include <chrono>
#include <filesystem>

#include <fmt/format.h>
#include <sys/stat.h>

#include "core/text.h"
#include "pipeline/settings.h"

namespace trilume {

/// The size and time that show whether a file has changed, or null if it is missing.
inline Json stamp_of(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return nullptr;
  return {{"bytes", status.st_size},
          {"modified", fmt::format("{}.{:09}", status.st_mtim.tv_sec, status.st_mtim.tv_nsec)}};
}

/// The stamps of the files that an output is made from, which show any change after they were read.
class SourceStamps {
 public:
  SourceStamps() = default;
  /// Call it before the input is read.
  explicit SourceStamps(const std::filesystem::path& input)
      : folder_(input.parent_path()), input_(stamp_of(input)) {}

  /// Adds a file that the input names. It may already have been read, so if it has changed since
  /// the input was stamped, it gets a stamp that matches no file.
  void add_companion(const std::filesystem::path& path) {
    const std::filesystem::path name =
        folder_.empty() || path.is_absolute() != folder_.is_absolute()
            ? path
            : path.lexically_proximate(folder_);
    Json stamp = stamp_of(path);
    if (has_changed(path)) stamp = "changed during the run";
    companions_[printable(name.native())] = stamp;
  }

  const Json& input() const { return input_; }
  /// The keys are paths from the input's folder, so that a data set can be moved.
  const Json& companions() const { return companions_; }

 private:
  bool has_changed(const std::filesystem::path& path) const {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return false;
    return std::chrono::seconds(status.st_ctim.tv_sec) +
               std::chrono::nanoseconds(status.st_ctim.tv_nsec) >
           time_.time_since_epoch();
  }

  std::chrono::system_clock::time_point time_ = std::chrono::system_clock::now();
  std::filesystem::path folder_;
  Json input_;
  Json companions_ = Json::object();
};

}  // namespace trilume
