#pragma once

#include <cstdint>
#include <vector>

#include "core/parallel/primitives.h"

namespace trilume {

/// An array that arrives a window at a time, with no way to know its size in advance.
template <class T>
class Pieces {
 public:
  /// Room for the elements from `first` on, which come after those of every earlier piece.
  Span<T> add(Context& context, Index first, Index count) {
    if (count == 0) return {};
    return pieces_.emplace_back(Piece{first, Buffer<T>(context, count)}).values;
  }

  /// The whole array, with every 32-bit field of the elements that no piece holds set to `gap`.
  template <class Field = std::int32_t>
  Buffer<T> join(Context& context, Index size, Field gap = 0) {
    std::vector<Piece> pieces = std::move(pieces_);
    if (pieces.size() == 1 && pieces[0].values.size() == size) return std::move(pieces[0].values);
    Buffer<T> whole(context, size);
    const auto fill_gap = [&]([[maybe_unused]] Index begin, [[maybe_unused]] Index end) {
      if constexpr (alignof(T) >= 4)
        fill_fields(context, whole.view().subview(begin, end - begin), gap);
    };
    Index done = 0;
    for (Piece& piece : pieces) {
      fill_gap(done, piece.first);
      copy(context, piece.values, whole.view().subview(piece.first, piece.values.size()));
      done = piece.first + piece.values.size();
      piece.values = {};
    }
    fill_gap(done, size);
    return whole;
  }

 private:
  struct Piece {
    Index first;
    Buffer<T> values;
  };
  std::vector<Piece> pieces_;
};

}  // namespace trilume
