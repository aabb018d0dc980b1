#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace trilume {

/// A file for libraries that seek as they write, which an output that is a pipe would not allow.
struct MemoryFile {
  std::string bytes;
  std::size_t position = 0;

  void write(std::string_view more) {
    bytes.resize(std::max(bytes.size(), position + more.size()));
    position += more.copy(&bytes[position], more.size());
  }
};

}  // namespace trilume
