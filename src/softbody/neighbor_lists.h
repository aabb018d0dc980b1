#pragma once

// A list of neighbours for each point, in the sliced ELLPACK format (Monakov et al. 2010). Lists
// lie side by side in slices of 32, each slice as long as its longest list, so that a warp reads
// one row at a time.

#include <cstdint>

#include "trilume/core/buffer.h"

#include "core/math/bits.h"
#include "core/span.h"

namespace trilume::softbody {

constexpr int slice_width = 32;

class NeighborList {
 public:
  struct Iterator {
    const std::uint32_t* item;

    TRILUME_INLINE std::uint32_t operator*() const { return *item; }
    TRILUME_INLINE void operator++() { item += slice_width; }
    TRILUME_INLINE bool operator!=(Iterator other) const { return item != other.item; }
  };

  TRILUME_INLINE NeighborList(std::uint32_t* first, int size) : first_(first), size_(size) {}

  TRILUME_INLINE int size() const { return size_; }
  TRILUME_INLINE std::uint32_t& operator[](int k) const { return first_[k * slice_width]; }
  TRILUME_INLINE Iterator begin() const { return {first_}; }
  TRILUME_INLINE Iterator end() const { return {first_ + size_ * slice_width}; }

  TRILUME_INLINE bool holds(std::uint32_t point) const {
    for (int k = 0; k < size_; ++k) {
      if ((*this)[k] >= point) return (*this)[k] == point;
    }
    return false;
  }

 private:
  std::uint32_t* first_;
  int size_;
};

struct NeighborListsView {
  Span<std::uint32_t> sizes;
  /// The first row of each slice.
  Span<std::uint32_t> slices;
  Span<std::uint32_t> items;

  /// Returns the list of point i, which is in ascending order.
  TRILUME_INLINE NeighborList of(Index i) const {
    const auto point = static_cast<std::uint32_t>(i);
    return {items.data() + (Index{slices[point / slice_width]} * slice_width + point % slice_width),
            static_cast<int>(sizes[i])};
  }
};

struct NeighborLists {
  Buffer<std::uint32_t> sizes;
  Buffer<std::uint32_t> slices;
  /// This is empty when every list is.
  Buffer<std::uint32_t> items;

  NeighborListsView view() { return {sizes, slices, items}; }

  /// Lays out the slices and allocates `items`, once `sizes` is known.
  void make_room(Context& context);
};

// These two bodies make lists from a `Finder`, whose `find(i, take)` calls `take(j)` for each item
// of list i.

template <class Finder>
struct SizeLists {
  static constexpr Index grain = 256;
  Finder finder;
  Span<std::uint32_t> sizes;

  TRILUME_HD void operator()(Index i) const {
    std::uint32_t size = 0;
    finder.find(i, [&](std::uint32_t /*j*/) { ++size; });
    sizes[i] = size;
  }
};

template <class Finder>
struct WriteLists {
  static constexpr Index grain = 256;
  Finder finder;
  NeighborListsView lists;

  TRILUME_HD void operator()(Index i) const {
    const NeighborList list = lists.of(i);
    if (list.size() == 0) return;
    int size = 0;
    finder.find(i, [&](std::uint32_t j) {
      int k = size++;
      for (; k > 0 && list[k - 1] > j; --k) list[k] = list[k - 1];
      list[k] = j;
    });
  }
};

template <class Finder>
NeighborLists write_lists(Context& context, Buffer<std::uint32_t> sizes, const Finder& finder) {
  NeighborLists lists{std::move(sizes)};
  lists.make_room(context);
  if (!lists.items.empty())
    for_each(context, lists.sizes.size(), WriteLists<Finder>{finder, lists.view()});
  return lists;
}

}  // namespace trilume::softbody
