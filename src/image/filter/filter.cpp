#include "trilume/image/filter.h"

#include <algorithm>
#include <span>

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "image/filter/correlation.h"
#include "image/filter/magnitude_kernels.h"

namespace trilume {
namespace {

/// Computes, for each zone, the sum of all the weights divided by the sum of those that fall on the
/// image.
std::vector<float> edge_factors(std::span<const float> weights, EdgeZones x, EdgeZones y) {
  // This is a summed-area table: each entry is the sum of the weights above it and to its left.
  std::vector<double> sums((x.taps + std::size_t{1}) * (y.taps + 1));
  const auto sum_at = [&](Index column, Index row) -> double& {
    return sums[row * (x.taps + 1) + column];
  };
  double size = 0;
  for (Index row = 0; row < y.taps; ++row) {
    double in_row = 0;
    for (Index column = 0; column < x.taps; ++column) {
      size += std::fabs(weights[row * x.taps + column]);
      in_row += weights[row * x.taps + column];
      sum_at(column + 1, row + 1) = sum_at(column + 1, row) + in_row;
    }
  }
  const auto range = [](EdgeZones axis, int zone) {
    const int first = axis.taps / 2 - axis.pixel_in(zone);
    return std::pair(std::max(first, 0), std::min(first + axis.size, axis.taps));
  };
  const double all = sums.back();
  std::vector<float> factors;
  for (int row = 0; row < y.count(); ++row) {
    for (int column = 0; column < x.count(); ++column) {
      const auto [left, right] = range(x, column);
      const auto [top, bottom] = range(y, row);
      const double part =
          sum_at(right, bottom) - sum_at(left, bottom) - (sum_at(right, top) - sum_at(left, top));
      require((all > 0 ? part : -part) > 1e-6 * size && std::fabs(all) > 1e-6 * size,
              "filter: the border 'ignore' takes an average, but these weights add up to {:.3g}, "
              "and to {:.3g} at pixel {},{}; choose another border",
              all, part, x.pixel_in(column), y.pixel_in(row));
      factors.push_back(static_cast<float>(all / part));
    }
  }
  return factors;
}

std::vector<float> edge_factors(const Filter& weights, EdgeZones x, EdgeZones y) {
  if (!weights.is_separable()) return edge_factors(weights.weights(), x, y);
  std::vector<float> factors = edge_factors(weights.weights(), x, {1, 1});
  std::ranges::copy(edge_factors(weights.along_y(), {1, 1}, y), std::back_inserter(factors));
  return factors;
}

/// Turns on what a picture with alpha needs. One whose alpha is the same everywhere needs nothing.
void weight_by_alpha(Context& context, const Filter& weights, Correlation& job) {
  const bool is_average = weights.is_average();
  if (is_average && weights.width() == 1 && weights.height() == 1) return;
  AlphaRange range = alpha_range(context, job.in);
  if (is_average && job.border == Border::constant) {
    const float outside = valid_alpha(job.outside);
    range = {std::min(range.least, outside), std::max(range.greatest, outside)};
  }
  if (range.is_uniform()) return;
  job.premultiplies = true;
  job.unpremultiplies = is_average;
  if (is_average) job.outside = valid_alpha(job.outside);
  // In an average the unit cancels, so it can be one that leaves the border's value as it is.
  const float unit = is_average && job.outside > 0 ? job.outside : range.greatest;
  job.weighting = {1 / unit, static_cast<float>(weights.gain() * unit)};
}

}  // namespace

void filter(Context& context, const ImageView& in, const Filter& weights,
            const MutableImageView& out, const Border& border) {
  require_images(context, "filter", in, out, {in.width, in.height, in.channels, true});
  const EdgeZones x{in.width, weights.width()};
  const EdgeZones y{in.height, weights.height()};
  const Buffer<float> factors = border.mode == Border::ignore
                                    ? queue_upload(context, edge_factors(weights, x, y))
                                    : Buffer<float>();
  Correlation job{in,
                  out,
                  border.mode,
                  border.mode == Border::constant ? border_value(border, in.type) : 0,
                  {factors.data(), x, y, weights.is_separable()}};
  if (has_alpha_channel(in)) weight_by_alpha(context, weights, job);
  dispatch(context, [&](auto on) { correlate(on, job, weights); });
  if (has_alpha_channel(in) && !weights.is_average()) copy_alpha(context, in, out);
}

void gradient_magnitude(Context& context, const ImageView& in, const Filter& along_x,
                        const Filter& along_y, const MutableImageView& out, const Border& border) {
  require_images(context, "gradient_magnitude", in, out, {in.width, in.height, in.channels, true});
  Buffer<float> gradients[2];
  for (int axis = 0; axis < 2; ++axis) {
    gradients[axis] = {context, in.count * in.height * in.row_values()};
    MutableImageView view(gradients[axis].data(), in.width, in.height, in.channels, in.device);
    view.count = in.count;
    filter(context, in, axis == 0 ? along_x : along_y, view, border);
  }
  with_pixel_type(out.type, [&]<class T>(T) {
    for_each(context, gradients[0].size(), Magnitude<T>{gradients[0], gradients[1], out});
  });
  if (has_alpha_channel(in)) copy_alpha(context, in, out);
}

}  // namespace trilume
