#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "io/file/input_file.h"

namespace trilume {

/// Reads the lines at the start of a file on the host, for a format's header.
class LineReader {
 public:
  LineReader(const InputFile& file, Index most_bytes)
      : file_(file), most_bytes_(most_bytes), text_(file.read_up_to(0, 4096)) {}

  /// Returns the next line without its line end, or nothing at the end of the file or past
  /// `most_bytes`.
  std::optional<std::string> next();

  /// The number of the line last read, counted from 1.
  Index line() const { return line_; }
  /// What ended the line last read: "\n", "\r\n", "\r", or nothing at the end of the file.
  std::string_view last_line_end() const { return last_line_end_; }
  /// Where the next line starts.
  Index offset() const { return start_ + static_cast<Index>(offset_); }

 private:
  const InputFile& file_;
  Index most_bytes_;
  /// The bytes that have been read from `start_` on. Earlier lines are not kept.
  std::string text_;
  Index start_ = 0;
  std::size_t offset_ = 0;
  Index line_ = 0;
  std::string_view last_line_end_;
};

}  // namespace trilume
