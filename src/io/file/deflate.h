#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "trilume/core/context.h"

namespace trilume {

/// A raw DEFLATE stream (RFC 1951), compressed in blocks on all CPU threads. Its bytes depend on
/// the pieces that it is given, and not on the threads.
class DeflateStream {
 public:
  /// Starts the stream with 1 to 65,535 bytes, which are stored uncompressed.
  explicit DeflateStream(std::string_view start);

  void append(Context& context, std::string_view bytes);
  /// Ends the stream, after which its parts are whole.
  void finish();
  const std::vector<std::string>& parts() const { return parts_; }

  /// The count and the CRC-32 of the bytes that went in.
  std::uint64_t size() const { return size_; }
  std::uint32_t checksum() const { return checksum_; }

 private:
  std::vector<std::string> parts_;
  std::uint64_t size_;
  std::uint32_t checksum_;
  char last_byte_;
};

}  // namespace trilume
