#pragma once

// Runs long queries in batches, between which they report progress and can be cancelled.

#include <string_view>

#include "trilume/core/buffer.h"

#include "core/function_ref.h"

namespace trilume {

/// Calls `work` on ranges that cover [0, count), each of whole rows of `row_length`. Their sizes
/// adapt to the elapsed time, so results must not depend on them. Short work reports nothing.
void in_batches(Context& context, std::string_view stage, Index count, Index row_length,
                FunctionRef<void(Index first, Index count)> work);

/// A batch's part of an array that may be empty.
template <class T>
View<T> part_of(View<T> array, Index first, Index count) {
  return array.empty() ? array : array.subview(first, count);
}
template <class Owner>
  requires requires(Owner& owner) { owner.view(); }
auto part_of(Owner& owner, Index first, Index count) {
  return part_of(owner.view(), first, count);
}

}  // namespace trilume
