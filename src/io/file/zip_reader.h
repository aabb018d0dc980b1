#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/host_memory.h"
#include "io/file/input_file.h"

struct zip;

namespace trilume {

/// A ZIP archive in memory. Names may be in any letter case, and may start with a slash.
class ZipReader {
 public:
  /// Throws ParseError and OutOfMemory.
  ZipReader(const Context& context, const InputFile& file);

  /// The names of the members, in lower case.
  std::vector<std::string_view> names() const;
  bool contains(std::string_view name) const;
  /// Unpacks a member. Its bytes count against the memory limit for as long as the reader lives.
  /// Throws ParseError and OutOfMemory.
  std::string read(std::string_view name);

 private:
  std::filesystem::path name_;
  GrowingReservation room_;
  std::string bytes_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::map<std::string, std::uint64_t> members_;
};

}  // namespace trilume
