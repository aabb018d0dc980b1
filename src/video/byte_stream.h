#pragma once

#include <filesystem>
#include <span>
#include <string>

#include <poll.h>

#include "trilume/core/portable.h"

#include "io/file/file_descriptor.h"

namespace trilume::video {

/// Lets one thread end another's waiting for input.
class StopSignal {
 public:
  StopSignal();

  void raise() const;
  /// Waits as `poll` does, with no time limit. Throws Cancelled once the signal has been raised.
  void wait_for(std::span<pollfd> events) const;

 private:
  FileDescriptor event_;
};

/// A file or a pipe, read once from start to end. All methods throw FileError and Cancelled.
class ByteStream {
 public:
  /// The path "-" is standard input.
  ByteStream(const std::filesystem::path& path, const StopSignal& stop);

  /// The name that messages give the stream.
  const std::filesystem::path& name() const { return name_; }
  int descriptor() const { return file_.get(); }
  bool is_pipe() const { return size_ < 0; }
  /// The size of a regular file, in bytes.
  Index size() const { return size_; }
  /// The fraction of a file that has been read. It is 0 for a pipe.
  double progress() const;

  /// Returns the next bytes without consuming them. There are fewer than `count` only at the end.
  std::string_view peek(std::size_t count);
  /// Fills `bytes` and returns how many it has read, which is fewer only at the end.
  std::size_t read(std::span<char> bytes);
  /// Consumes the bytes that have been peeked at, or else whatever comes next. The result is empty
  /// at the end.
  std::string read_some();

 private:
  std::size_t receive(std::span<char> bytes);

  std::filesystem::path name_;
  const StopSignal& stop_;
  FileDescriptor file_;
  Index size_ = -1;
  Index received_ = 0;
  std::string peeked_;
};

}  // namespace trilume::video
