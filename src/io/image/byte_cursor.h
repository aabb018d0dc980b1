#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "trilume/core/error.h"

namespace trilume {

/// Returns the number in up to four bytes.
inline std::uint32_t little_endian(std::string_view bytes) {
  std::uint32_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    number |= std::uint32_t{static_cast<unsigned char>(bytes[i])} << 8 * i;
  return number;
}

inline const unsigned char* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// Reads a file's bytes in order. Going past their end throws ParseError.
class ByteCursor {
 public:
  ByteCursor(std::string_view bytes, const std::filesystem::path& name)
      : bytes_(bytes), name_(name) {}

  std::size_t position() const { return at_; }
  std::string_view rest() const { return bytes_.substr(at_); }

  void require(std::size_t count) const {
    if (count > bytes_.size() - at_) throw ParseError(name_, 0, "the file is cut short");
  }

  void seek(std::size_t position) {
    at_ = 0;
    take(position);
  }

  std::string_view take(std::size_t count) {
    require(count);
    at_ += count;
    return {bytes_.data() + at_ - count, count};
  }

  /// These read little-endian numbers.
  int byte() { return static_cast<unsigned char>(take(1)[0]); }
  int uint16() { return static_cast<int>(little_endian(take(2))); }
  std::uint32_t uint32() { return little_endian(take(4)); }

 private:
  std::string_view bytes_;
  const std::filesystem::path& name_;
  std::size_t at_ = 0;
};

}  // namespace trilume
