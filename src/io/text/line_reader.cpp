#include "io/text/line_reader.h"

#include <algorithm>
#include <utility>

namespace trilume {

std::optional<std::string> LineReader::next() {
  std::size_t end = text_.find_first_of("\r\n", offset_);
  // The byte after a line end must be in sight too, to tell CR from CRLF.
  while (end >= text_.size() - 1 && start_ + std::ssize(text_) < file_.size()) {
    const Index read = start_ + std::ssize(text_);
    if (read >= most_bytes_) return std::nullopt;
    start_ = offset();
    text_.erase(0, std::exchange(offset_, 0));
    text_ += file_.read_up_to(
        read, std::min(std::max<Index>(std::ssize(text_), 1 << 14), most_bytes_ - read));
    end = text_.find_first_of("\r\n", offset_);
  }
  if (offset_ >= text_.size()) return std::nullopt;
  end = std::min(end, text_.size());
  const std::string_view rest = std::string_view(text_).substr(end);
  last_line_end_ = rest.empty()               ? ""
                   : rest.starts_with("\r\n") ? "\r\n"
                   : rest[0] == '\r'          ? "\r"
                                              : "\n";
  std::string line = text_.substr(offset_, end - offset_);
  offset_ = end + last_line_end_.size();
  ++line_;
  return line;
}

}  // namespace trilume
