#include "image/warp.h"

#include <algorithm>

#include "core/floats.h"
#include "core/require.h"
#include "image/rows.h"

namespace trilume {
namespace {

/// A tile's source stays in the cache, whichever way it is turned.
constexpr int tile_width = 128;
constexpr int tile_height = 16;

/// A multiple of the inverse, which is as good.
Homography inverted(Homography m) {
  double largest = 0;
  for (const double element : m) {
    require(std::isfinite(element), "warp: the matrix holds {}", element);
    largest = std::max(largest, std::fabs(element));
  }
  for (double& element : m) element = largest > 0 ? std::ldexp(element, -std::ilogb(largest)) : 0;
  const Vec3d rows[] = {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}};
  const Vec3d a = cross(rows[1], rows[2]);
  const Vec3d b = cross(rows[2], rows[0]);
  const Vec3d c = cross(rows[0], rows[1]);
  require(std::fabs(dot(rows[0], a)) > 1e-14 * dot(absolute(rows[0]), absolute(a)),
          "warp: the matrix is singular");
  return {a.x, b.x, c.x, a.y, b.y, c.y, a.z, b.z, c.z};
}

template <class T, int Taps, int Channels>
void warp_run(const Warp& shared, Index image, int left, int y) {
  const Warp job = shared;
  SourcePlace columns[tile_width];
  SourcePlace rows[tile_width];
  for (int i = 0; i < tile_width; ++i) job.locate(left + i, y, columns[i], rows[i]);
  const std::byte* source = job.in.row<std::byte>(0, image);
  T* pixel = job.out.row<T>(y, image) + left * Channels;
  for (int i = 0; i < std::min(tile_width, job.out.width - left); ++i, pixel += Channels) {
    if (job.is_inner<Taps>(columns[i], rows[i])) {
      for (int c = 0; c < Channels; ++c)
        pixel[c] = job.sample_inner<T, Taps>(source, Channels, c, columns[i], rows[i]);
    } else {
      shared.sample_outer<T, Taps>(source, columns[i], rows[i], pixel);
    }
  }
}

void run_warp(Cpu on, const Warp& job) {
  job.with_type_and_taps([&]<class T, int Taps>() {
    with_channels(job.in.channels, [&]<int Channels>() {
      for_row_ranges(on.context, job.out, tile_height, 30, [&](Index image, int first, int last) {
        with_best_instructions([&] {
          for (int top = first; top < last; top += tile_height) {
            for (int left = 0; left < job.out.width; left += tile_width) {
              for (int y = top; y < std::min(top + tile_height, last); ++y)
                warp_run<T, Taps, Channels>(job, image, left, y);
            }
          }
        });
      });
    });
  });
}

}  // namespace

void warp(Context& context, const ImageView& in, const Homography& matrix,
          const MutableImageView& out, Interpolation interpolation, const Border& border) {
  require_images(context, "warp", in, out, {out.width, out.height, in.channels});
  require(interpolation != Interpolation::area,
          "warp: the interpolation must be nearest, linear or cubic, not area");
  Warp job{.in = in,
           .out = out,
           .taps = 1 << static_cast<int>(interpolation),
           .border = border.mode,
           .outside = border_value(border, in.type)};
  std::ranges::copy(inverted(matrix), job.matrix);
  dispatch(context, [&](auto on) { run_warp(on, job); });
}

}  // namespace trilume
