#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#include "trilume/core/portable.h"

namespace trilume {

/// The base of everything that Trilume throws. `what()` is one line: the culprit, then the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument has the wrong size, device or value.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// A file cannot be opened, read or written. `what()` reads "file: cause".
class FileError : public Error {
 public:
  FileError(const std::filesystem::path& path, const std::string& cause);

  const std::filesystem::path& path() const { return path_; }

 protected:
  /// A `line` of 0 is left out of the message.
  FileError(const std::filesystem::path& path, Index line, const std::string& cause);

 private:
  std::filesystem::path path_;
};

/// A file's contents are malformed. `what()` reads "file:line: cause".
class ParseError : public FileError {
 public:
  ParseError(const std::filesystem::path& path, Index line, const std::string& cause);

  /// Lines count from 1. It is 0 when the fault belongs to no line.
  Index line() const { return line_; }

 private:
  Index line_;
};

/// A device is missing or has failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// An allocation was refused. The context stays usable.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A progress callback asked to stop. The context stays usable.
class Cancelled : public Error {
 public:
  using Error::Error;
};

}  // namespace trilume
