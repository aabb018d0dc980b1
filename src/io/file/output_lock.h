#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "core/function_ref.h"
#include "io/file/file_descriptor.h"
#include "io/file/temporary_name.h"

namespace trilume {

/// Gives one run at a time a share of a folder, among threads, processes and machines.
///
/// Each run puts a hidden file of its own in the folder, named after its share, and then looks for
/// those of others. Of two runs that start together, at least one therefore sees the other. A file
/// counts only while its process lives, which a POSIX record lock shows: that ends with the
/// process, and forked children do not inherit it. Where the file system has no locks, the file is
/// a lease. On its own machine that counts while its process lives, and on others while it is
/// renewed.
class OutputLock {
 public:
  /// Takes another run's share, and says what that run is doing if the two cannot go together.
  using Conflict = FunctionRef<std::optional<std::string>(std::string_view share)>;

  /// `share` is a short text without dots or slashes. Throws FileError, which names `culprit`.
  OutputLock(const std::filesystem::path& folder, std::string_view share, Conflict conflict,
             const std::filesystem::path& culprit);

 private:
  /// Makes the file, and returns its path. It gets that name only once it is filled and
  /// locked, so that no other run takes it for a dead one's.
  std::filesystem::path publish(const std::filesystem::path& folder, std::string_view share,
                                const std::filesystem::path& culprit);

  std::optional<TemporaryName> name_;
  FileDescriptor file_;
  /// The thread that renews a lease.
  std::jthread renewer_;
};

}  // namespace trilume
