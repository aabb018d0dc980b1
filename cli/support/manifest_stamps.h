#pragma once

#include <chrono>
#include <filesystem>

#include <fmt/format.h>
#include <sys/stat.h>

#include "core/text.h"
#include "support/job.h"

namespace trilume::cli {

/// What tells that a file has changed; null when it is not there.
inline Json stamp_of(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return nullptr;
  return {{"bytes", status.st_size},
          {"modified", fmt::format("{}.{:09}", status.st_mtim.tv_sec, status.st_mtim.tv_nsec)}};
}

/// What an output is made from, stamped so that any change after it was read shows.
class SourceStamps {
 public:
  SourceStamps() = default;
  /// Call it before the input is read.
  explicit SourceStamps(const std::filesystem::path& input)
      : folder_(input.parent_path()), input_(stamp_of(input)) {}

  /// For a file that the input names, which is known only once it may have been read. If it has
  /// changed since the input was stamped, it gets a stamp that matches no file.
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
  /// By their paths from the input's folder, so that a data set can be moved.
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

}  // namespace trilume::cli
