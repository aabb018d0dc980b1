#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "trilume/core/portable.h"

#include "io/file/file_descriptor.h"

namespace trilume {

/// Bytes that any number of threads can read at any offset. A pipe is read to its end first:
/// into memory, or into a temporary file when it is large.
class InputFile {
 public:
  /// The path "-" is standard input. Throws FileError.
  explicit InputFile(const std::filesystem::path& path);
  InputFile(std::filesystem::path name, std::string bytes)
      : name_(std::move(name)), bytes_(std::move(bytes)), size_(std::ssize(bytes_)) {}

  /// As messages give it.
  const std::filesystem::path& name() const { return name_; }
  Index size() const { return size_; }

  /// Fills `bytes`, or throws FileError.
  void read(Index offset, std::span<char> bytes) const;
  /// Fewer than `count` bytes at the end of the file.
  std::string read_up_to(Index offset, Index count) const;

  /// If the file starts with a UTF-16 byte-order mark, it reads as UTF-8 from now on.
  void decode_utf16();

 private:
  class Spool;
  void take(Spool spool);

  std::filesystem::path name_;
  /// Closed when the bytes are in memory.
  FileDescriptor file_;
  std::string bytes_;
  Index size_ = 0;
};

}  // namespace trilume
