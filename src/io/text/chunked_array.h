#pragma once

#include <cstdint>
#include <vector>

#include "core/parallel/primitives.h"

namespace trilume {

/// An array that arrives a window at a time, with no way to know its size in advance.
template <class T>
class ChunkedArray {
 public:
  /// Allocates a chunk for the elements from `first` on, which must follow every earlier chunk.
  Span<T> add(Context& context, Index first, Index count) {
    if (count == 0) return {};
    return chunks_.emplace_back(Chunk{first, Buffer<T>(context, count)}).values;
  }

  /// Concatenates the chunks. Every 32-bit field of an element that no chunk holds is set to `gap`.
  template <class Field = std::int32_t>
  Buffer<T> join(Context& context, Index size, Field gap = 0) {
    std::vector<Chunk> chunks = std::move(chunks_);
    if (chunks.size() == 1 && chunks[0].values.size() == size) return std::move(chunks[0].values);
    Buffer<T> whole(context, size);
    const auto fill_gap = [&]([[maybe_unused]] Index begin, [[maybe_unused]] Index end) {
      if constexpr (alignof(T) >= 4)
        fill_fields(context, whole.view().subview(begin, end - begin), gap);
    };
    Index done = 0;
    for (Chunk& chunk : chunks) {
      fill_gap(done, chunk.first);
      copy(context, chunk.values, whole.view().subview(chunk.first, chunk.values.size()));
      done = chunk.first + chunk.values.size();
      chunk.values = {};
    }
    fill_gap(done, size);
    return whole;
  }

 private:
  struct Chunk {
    Index first;
    Buffer<T> values;
  };
  std::vector<Chunk> chunks_;
};

}  // namespace trilume
