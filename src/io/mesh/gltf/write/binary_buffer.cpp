#include "io/mesh/gltf/write/binary_buffer.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <string>

#include "core/cpu/threads.h"
#include "core/math/bits.h"

namespace trilume::gltf_writing {
namespace {

constexpr Index block_bytes = Index{3} << 20;
constexpr Index task_bytes = Index{1} << 16;

/// Encodes up to three bytes as four digits (RFC 4648).
void encode_base64_group(std::string_view bytes, char* text) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  unsigned bits = 0;
  for (std::size_t i = 0; i < 3; ++i)
    bits = bits << 8 | (i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0U);
  for (std::size_t i = 0; i < 4; ++i)
    text[i] = i <= bytes.size() ? digits[bits >> (18 - 6 * i) & 63] : '=';
}

}  // namespace

Index BinaryBuffer::add(LazyRows rows) {
  const Index offset = size_;
  size_ += 4 * divide_up(rows.count * rows.row_bytes, Index{4});
  arrays_.push_back(std::move(rows));
  return offset;
}

void BinaryBuffer::write_to(Context& context, FunctionRef<void(std::string_view)> write) const {
  // The block has room for the padding after an array that fills it.
  const auto block = std::make_unique_for_overwrite<char[]>(std::min(size_, block_bytes) + 4);
  Index held = 0;
  Index done = 0;
  const auto give = [&](const char* bytes, Index count) {
    if (count == 0) return;
    write({bytes, static_cast<std::size_t>(count)});
    done += count;
    context.report_progress("writing", static_cast<double>(done) / static_cast<double>(size_));
  };
  for (const LazyRows& rows : arrays_) {
    for (Index first = 0; first < rows.count;) {
      const Index count = std::min(rows.count - first, block_bytes / rows.row_bytes);
      const Index bytes = count * rows.row_bytes;
      const bool skips_block = rows.data != nullptr && bytes >= task_bytes;
      if (skips_block || held + bytes > block_bytes) give(block.get(), std::exchange(held, 0));
      if (rows.data == nullptr) {
        parallel_for(context, count, task_bytes / rows.row_bytes, [&](Index begin, Index end) {
          rows.fill(first + begin, first + end, block.get() + held + begin * rows.row_bytes);
        });
      } else if (const char* source = static_cast<const char*>(rows.data) + first * rows.row_bytes;
                 skips_block) {
        give(source, bytes);
      } else {
        std::memcpy(block.get() + held, source, bytes);
      }
      held += skips_block ? 0 : bytes;
      first += count;
    }
    while ((done + held) % 4 != 0) block[held++] = 0;
  }
  give(block.get(), held);
}

void BinaryBuffer::write_base64_to(Context& context,
                                   FunctionRef<void(std::string_view)> write) const {
  std::string waiting;
  std::string text;
  const auto encode = [&](Index groups) {
    text.resize(4 * groups);
    parallel_for(context, groups, task_bytes, [&](Index begin, Index end) {
      const std::string_view bytes = waiting;
      char* const digits = text.data();
      for (Index i = begin; i < end; ++i)
        encode_base64_group(bytes.substr(3 * i, 3), digits + 4 * i);
    });
    write(text);
    waiting.erase(0, 3 * groups);
  };
  write_to(context, [&](std::string_view bytes) {
    waiting += bytes;
    encode(std::ssize(waiting) / 3);
  });
  if (!waiting.empty()) encode(1);
}

}  // namespace trilume::gltf_writing
