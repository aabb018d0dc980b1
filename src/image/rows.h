#pragma once

#include <algorithm>

#include "core/cpu/floats.h"
#include "core/cpu/threads.h"
#include "image/pixels.h"

namespace trilume {

/// Calls `work(image, first, last)` on the CPU's threads, for ranges of rows that cover `images`.
/// Each range starts at a multiple of `band`. `cost` is the rough number of operations for one
/// value.
template <class Work>
void for_row_ranges(Context& context, const ImageView& images, int band, Index cost,
                    const Work& work) {
  constexpr Index operations_in_a_task = 1 << 19;
  const Index bands = divide_up(images.height, band);
  // A task may have rows of its own to set up, so there are only a few for each thread.
  const Index grain = std::max(divide_up(operations_in_a_task, cost * band * images.row_values()),
                               bands * images.count / (4 * context.threads()));
  parallel_for(context, bands * images.count, grain, [&](Index begin, Index end) {
    for (Index image = begin / bands; image * bands < end; ++image) {
      work(image, static_cast<int>(std::max<Index>(begin - image * bands, 0) * band),
           static_cast<int>(std::min<Index>((end - image * bands) * band, images.height)));
    }
  });
}

/// Converts a row's values to or from float, rounding and clamping them.
template <class From, class To>
void convert_values(const From* from, int values, To* to) {
  with_floats([=]<class Widest>() {
    for_each_block<Widest, 1>(
        values, [=]<class Vector, int Count>(int x) { Vector::load(from + x).store(to + x); });
  });
}

}  // namespace trilume
