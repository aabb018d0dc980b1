// Three of PNG's filters predict a byte from the pixel to its left, so a row is a chain. Here a
// pixel's bytes are the lanes of one vector, and each link of the chain is as short as it can be.

#include "io/image/png_filters.h"

#include <cstdint>
#include <cstring>

#include "core/cpu/features.h"

namespace trilume {
namespace {

using PixelBytes = std::uint8_t __attribute__((vector_size(16)));
using PixelLanes = std::int16_t __attribute__((vector_size(16)));
using PixelWords = std::uint64_t __attribute__((vector_size(16)));

template <std::size_t count>
PixelLanes load_lanes(const unsigned char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, count);
  const auto narrow = reinterpret_cast<PixelBytes>(PixelWords{word, 0});
  return reinterpret_cast<PixelLanes>(__builtin_shufflevector(
      narrow, PixelBytes{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
}

template <std::size_t count>
void store_lanes(PixelLanes lanes, unsigned char* bytes) {
  const auto wide = reinterpret_cast<PixelBytes>(lanes);
  const PixelBytes narrow =
      __builtin_shufflevector(wide, wide, 0, 2, 4, 6, 8, 10, 12, 14, 0, 2, 4, 6, 8, 10, 12, 14);
  const std::uint64_t word = reinterpret_cast<PixelWords>(narrow)[0];
  std::memcpy(bytes, &word, count);
}

/// Paeth's predictor is the neighbour that is nearest to left + up - corner. Which one that is
/// follows from where 3 corner - left - up lies beside the lower and the higher of left and up.
PixelLanes paeth(PixelLanes left, PixelLanes up, PixelLanes corner) {
  const PixelLanes pivot = (3 * corner - up) - left;
  const PixelLanes low = left < up ? left : up;
  const PixelLanes high = left > up ? left : up;
  return pivot > low ? (high > pivot ? corner : low) : high;
}

template <std::size_t step, class Predict>
void add_predictions(std::size_t size, const unsigned char* filtered, const unsigned char* above,
                     unsigned char* row, const Predict& predict) {
  // All but the last pixel move as whole words, which spill into the next one.
  constexpr std::size_t word = step == 3 ? 4 : step == 6 ? 8 : step;
  PixelLanes left{};
  PixelLanes corner{};
  const auto add = [&]<std::size_t count>(std::size_t at) {
    const PixelLanes up = load_lanes<count>(above + at);
    // Sums of bytes wrap by themselves, and leave the lanes' high halves at zero.
    left = reinterpret_cast<PixelLanes>(
        reinterpret_cast<PixelBytes>(load_lanes<count>(filtered + at)) +
        reinterpret_cast<PixelBytes>(predict(left, up, corner)));
    corner = up;
    store_lanes<count>(left, row + at);
  };
  for (std::size_t at = 0; at < size - step; at += step) add.template operator()<word>(at);
  add.template operator()<step>(size - step);
}

template <std::size_t step>
void unfilter_chain(int filter, std::size_t size, const unsigned char* filtered,
                    const unsigned char* above, unsigned char* row) {
  with_best_instructions([=] {
    const auto run = [&](const auto& predict) {
      add_predictions<step>(size, filtered, above, row, predict);
    };
    if (filter == 1) run([](PixelLanes left, PixelLanes, PixelLanes) { return left; });
    if (filter == 3)
      run([](PixelLanes left, PixelLanes up, PixelLanes) { return (left + up) >> 1; });
    if (filter == 4)
      run([](PixelLanes left, PixelLanes up, PixelLanes corner) {
        return paeth(left, up, corner);
      });
  });
}

void add_row_above(std::size_t size, const unsigned char* filtered, const unsigned char* above,
                   unsigned char* row) {
  std::size_t at = 0;
  for (PixelBytes a, b; at + sizeof(a) <= size; at += sizeof(a)) {
    std::memcpy(&a, filtered + at, sizeof(a));
    std::memcpy(&b, above + at, sizeof(b));
    a += b;
    std::memcpy(row + at, &a, sizeof(a));
  }
  for (; at < size; ++at) row[at] = filtered[at] + above[at];
}

}  // namespace

bool unfilter_png_row(int filter, int step, std::size_t size, const unsigned char* filtered,
                      const unsigned char* above, unsigned char* row) {
  if (filter == 0) {
    std::memcpy(row, filtered, size);
  } else if (filter == 2) {
    add_row_above(size, filtered, above, row);
  } else {
    const auto unfilter = step == 1   ? unfilter_chain<1>
                          : step == 2 ? unfilter_chain<2>
                          : step == 3 ? unfilter_chain<3>
                          : step == 4 ? unfilter_chain<4>
                          : step == 6 ? unfilter_chain<6>
                                      : unfilter_chain<8>;
    unfilter(filter, size, filtered, above, row);
  }
  return filter <= 4;
}

}  // namespace trilume
