#include "image/geometry/warp.h"

#include <algorithm>

#include "core/math/mat3.h"
#include "core/parallel/parallel.h"
#include "core/require.h"
#include "image/geometry/warp_kernels.h"

namespace trilume {
namespace {

/// The adjugate is a multiple of the inverse, and so is the same homography.
Homography adjugate(Homography m) {
  double largest = 0;
  for (const double element : m) {
    require(std::isfinite(element), "warp: the matrix holds {}", element);
    largest = std::max(largest, std::fabs(element));
  }
  for (double& element : m) element = largest > 0 ? std::ldexp(element, -std::ilogb(largest)) : 0;
  const Mat3d rows{{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}};
  const auto [a, b, c] = cofactors(rows);
  require(std::fabs(dot(rows.x, a)) > 1e-14 * dot(absolute(rows.x), absolute(a)),
          "warp: the matrix is singular");
  return {a.x, b.x, c.x, a.y, b.y, c.y, a.z, b.z, c.z};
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
  std::ranges::copy(adjugate(matrix), job.matrix);
  dispatch(context, [&](auto on) { run_warp(on, job); });
  if (!has_alpha_channel(in) || job.taps == 1) return;
  const PixelRuns runs(out);
  with_alpha_layout(in, [&]<class T, int Channels>() {
    for_each(context, runs.size(), WarpWithAlpha<T, Channels>{job, runs});
  });
}

}  // namespace trilume
