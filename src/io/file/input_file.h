#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "trilume/core/portable.h"

#include "core/function_ref.h"
#include "io/file/file_descriptor.h"

namespace trilume {

/// A file that any number of threads can read at any offset. A pipe is read to its end first:
/// into memory, or into a temporary file when it is large.
class InputFile {
 public:
  /// The path "-" is standard input. Throws FileError.
  explicit InputFile(const std::filesystem::path& path);
  InputFile(std::filesystem::path name, std::string bytes)
      : name_(std::move(name)), bytes_(std::move(bytes)), size_(std::ssize(bytes_)) {}

  /// Copies a stream, whose next bytes `read_some` gives until it gives none. Throws FileError.
  static InputFile spooled(const std::filesystem::path& name, FunctionRef<std::string()> read_some);

  /// The name that messages give the file.
  const std::filesystem::path& name() const { return name_; }
  Index size() const { return size_; }

  /// Fills `bytes`, or throws FileError.
  void read(Index offset, std::span<char> bytes) const;
  /// Returns `count` bytes, or fewer at the end of the file.
  std::string read_up_to(Index offset, Index count) const;

  friend InputFile as_text(InputFile file);

 private:
  class Spool;
  void take(Spool spool);
  void convert_utf16();

  std::filesystem::path name_;
  /// The descriptor, which is closed when the contents are in `bytes_` instead.
  FileDescriptor file_;
  std::string bytes_;
  /// The count of leading bytes that are hidden: those of a byte-order mark.
  Index start_ = 0;
  Index size_ = 0;
};

/// Returns the file as UTF-8 with no byte-order mark. A file that starts with UTF-16's mark is
/// converted into a copy, and any other is read in place. Throws FileError.
InputFile as_text(InputFile file);

inline InputFile open_text(const std::filesystem::path& path) { return as_text(InputFile(path)); }

}  // namespace trilume
