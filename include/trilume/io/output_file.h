#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "trilume/core/portable.h"

namespace trilume {

class TemporaryName;

/// A file that is written atomically: it appears under its name, whole, at `commit`. Until then an
/// older file of that name is untouched. Standard output ("-"), pipes and devices are streams, and
/// are written directly. Opening one before long work shows early whether it can be written. All
/// methods throw FileError.
///
/// Where the file system cannot hold a file with no name (`O_TMPFILE`), as on NFS, it waits under a
/// hidden one. That is removed at `exit`, and by SIGHUP, SIGINT, SIGQUIT, SIGTERM or SIGXCPU if the
/// program has left the signal at its default action, which then follows.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// The name that messages give the file.
  const std::filesystem::path& name() const { return name_; }
  bool is_stream() const { return target_.empty(); }
  /// Whether there is still something to commit.
  bool is_pending() const;
  /// The name's extension in lower case, with its dot. It is empty when there is none.
  std::string extension() const;
  /// The POSIX file descriptor, for a child process that is to write the file.
  int descriptor() const { return file_; }

  void write(std::string_view bytes);
  /// Replaces bytes that have been written. The file must not be a stream.
  void overwrite(Index offset, std::string_view bytes);
  /// Truncates the file to `bytes`, and goes on writing from there. It must not be a stream.
  void cut(Index bytes);
  /// Keeps the first `bytes`, or all, which `commit` will then give the name "NAME.partial.EXT".
  /// It replaces no file: if that name is taken, it uses "NAME.partial-2.EXT", and so on.
  void make_partial(std::optional<Index> bytes = {});
  /// Does the part of `commit` that can fail on a full disk. For several files to appear together,
  /// finish them all and then commit them all.
  void finish();
  void commit();

 private:
  void open_beside_target();
  void take_next_partial_name();
  [[noreturn]] void fail() const;

  std::filesystem::path name_;
  /// Where the file will appear, past any symbolic links.
  std::filesystem::path target_;
  /// The file's temporary name. It is null while the file has no name at all, in which case even a
  /// killed process leaves nothing.
  std::unique_ptr<TemporaryName> temporary_;
  /// For a partial file, the name of the whole and the number of the partial name. Otherwise 0.
  std::filesystem::path whole_name_;
  int partial_number_ = 0;
  /// The descriptor, which is -1 once the file is finished.
  int file_ = -1;
};

/// Removes the hidden files of all unfinished outputs, after which no more can be made. A program
/// needs it only where it ends at once by its own means, as by `_exit` in its signal handler. It is
/// async-signal-safe.
void remove_temporary_files() noexcept;

}  // namespace trilume
