// ISA-L does the compressing. On depth and normal maps it is several times as fast as zlib and
// libdeflate at their fastest, and its blocks can be joined.

#include "io/file/deflate.h"

#include <array>
#include <cassert>
#include <memory>
#include <stdexcept>

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include "core/cpu/threads.h"
#include "core/math/bits.h"
#include "io/file/checksum.h"

namespace trilume {
namespace {

constexpr Index block_bytes = 1 << 19;

std::string stored_block(std::string_view bytes, bool is_last) {
  const auto low = static_cast<char>(bytes.size());
  const auto high = static_cast<char>(bytes.size() >> 8);
  return std::string{static_cast<char>(is_last), low, high, static_cast<char>(~low),
                     static_cast<char>(~high)}
      .append(bytes);
}

class BlockCompressor {
 public:
  /// Compresses one block. The result ends on a byte boundary, and does not end the stream.
  std::string compress(char byte_before, std::string_view bytes) {
    isal_deflate_init(&stream_);
    stream_.level = 1;
    stream_.level_buf = tables_.data();
    stream_.level_buf_size = tables_.size();
    stream_.flush = FULL_FLUSH;
    // With no history at all, the output of ISA-L 2.30 depends on the address of `stream_`.
    auto history = static_cast<std::uint8_t>(byte_before);
    isal_deflate_set_dict(&stream_, &history, 1);
    stream_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = static_cast<std::uint32_t>(bytes.size());
    stream_.next_out = output_.data();
    stream_.avail_out = output_.size();
    if (isal_deflate(&stream_) != COMP_OK || stream_.avail_in != 0 ||
        stream_.internal_state.state != ZSTATE_NEW_HDR) {
      throw std::logic_error("a block was not compressed to its end");
    }
    return {reinterpret_cast<const char*>(output_.data()), stream_.total_out};
  }

 private:
  isal_zstream stream_;
  alignas(64) std::array<std::uint8_t, ISAL_DEF_LVL1_DEFAULT> tables_;
  std::array<std::uint8_t, 2 * block_bytes> output_;
};

}  // namespace

DeflateStream::DeflateStream(std::string_view start)
    : parts_{stored_block(start, false)},
      size_(start.size()),
      checksum_(crc32_of(start)),
      last_byte_(start.back()) {
  assert(start.size() <= UINT16_MAX);
}

void DeflateStream::append(Context& context, std::string_view bytes) {
  if (bytes.empty()) return;
  const Index count = divide_up(std::ssize(bytes), block_bytes);
  const auto block = [&](Index i) { return bytes.substr(i * block_bytes, block_bytes); };
  const Index first = std::ssize(parts_);
  parts_.resize(first + count);
  std::vector<std::uint32_t> checksums(count);
  parallel_for(context, count, 1, [&](Index begin, Index end) {
    const auto compressor = std::make_unique_for_overwrite<BlockCompressor>();
    for (Index i = begin; i < end; ++i) {
      checksums[i] = crc32_of(block(i));
      parts_[first + i] = compressor->compress(i == 0 ? last_byte_ : block(i - 1).back(), block(i));
    }
  });
  for (Index i = 0; i < count; ++i) {
    checksum_ = crc32_combine(checksum_, checksums[i], std::ssize(block(i)));
  }
  size_ += bytes.size();
  last_byte_ = bytes.back();
}

void DeflateStream::finish() { parts_.push_back(stored_block("", true)); }

}  // namespace trilume
