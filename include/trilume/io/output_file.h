#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "trilume/core/portable.h"

namespace trilume {

/// A file that is written atomically: it appears under its name, whole, at `commit`. Until then an
/// older file of that name is untouched. Standard output ("-"), pipes and devices are streams, and
/// are written directly. Opening one before long work shows early whether it can be written. All
/// methods throw FileError.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// The name that messages give the file.
  const std::filesystem::path& name() const { return name_; }
  bool is_stream() const { return target_.empty(); }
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
  void make_partial(std::optional<Index> bytes = {});
  /// Does the part of `commit` that can fail on a full disk. For several files to appear together,
  /// finish them all and then commit them all.
  void finish();
  void commit();

 private:
  void open_beside_target();
  [[noreturn]] void fail() const;

  std::filesystem::path name_;
  /// Where the file will appear, past any symbolic links.
  std::filesystem::path target_;
  /// The file's temporary name. It is empty while the file has no name at all, in which case even a
  /// killed process leaves nothing.
  std::filesystem::path temporary_;
  /// The descriptor, which is -1 once the file is finished.
  int file_ = -1;
};

}  // namespace trilume
