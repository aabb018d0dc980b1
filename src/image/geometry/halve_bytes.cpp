#include "core/cpu/features.h"
#include "image/geometry/halve.h"
#include "image/rows.h"

namespace trilume {
namespace {

constexpr int run_length = 1024;

void halve_run(const std::uint8_t* const* rows, int width, int first, int count,
               std::uint8_t* __restrict out) {
  const std::uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3], *e = rows[4];
  const auto down = [=](int x) -> std::uint16_t {
    return a[x] + e[x] + 4 * (b[x] + d[x]) + 6 * c[x];
  };
  std::uint16_t sums[2 * run_length + 4];
  const int left = 2 * first - 2;
  const int begin = std::max(0, -left);
  const int end = std::min(2 * count + 3, width - left);
  for (int i = begin; i < end; ++i) sums[i] = down(left + i);
  for (int i = 0; i < begin; ++i) sums[i] = down(reflected(left + i, width));
  for (int i = end; i < 2 * count + 4; ++i) sums[i] = down(reflected(left + i, width));
  for (Index x = 0; x < count; ++x) {
    const std::uint16_t* at = sums + 2 * x;
    out[x] = byte_from_sum<std::uint16_t>(at[0] + at[4] + 4 * (at[1] + at[3]) + 6 * at[2]);
  }
}

}  // namespace

void halve_bytes(Cpu on, const ImageView& in, const MutableImageView& out) {
  for_row_ranges(on.context, out, 1, 4, [&](Index image, int first, int last) {
    with_best_instructions([&] {
      for (int y = first; y < last; ++y) {
        const std::uint8_t* rows[5];
        for (int k = 0; k < 5; ++k)
          rows[k] = in.row<std::uint8_t>(reflected(2 * y + k - 2, in.height), image);
        for (int x = 0; x < out.width; x += run_length)
          halve_run(rows, in.width, x, std::min(run_length, out.width - x),
                    out.row<std::uint8_t>(y, image) + x);
      }
    });
  });
}

}  // namespace trilume
