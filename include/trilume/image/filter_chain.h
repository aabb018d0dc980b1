#pragma once

#include <optional>

#include "trilume/image/filter.h"

namespace trilume {

/// The steps of `trilume filter`, which run in the order of these members. Values stay float32
/// between the filters.
struct FilterChain {
  /// Whether to convert to grey. If a filter follows, a picture with alpha is put over mid-grey.
  bool gray = false;
  /// The side of a square to average over.
  std::optional<int> box;
  /// The sigma of a Gaussian blur, in pixels.
  std::optional<double> gaussian;
  /// Whether to take the magnitude of the Sobel gradient.
  bool sobel = false;
  /// Weights to correlate with, such as `load_kernel` reads.
  std::optional<Filter> kernel;
  /// Whether to swap x and y.
  bool transpose = false;
  Border border;
  /// Whether the result stays float32. Otherwise it has the input's type.
  bool float32 = false;
  /// Whether the last of two or four channels is alpha, if not as the input's `has_alpha` says.
  std::optional<bool> alpha;

  /// The size and the type of the result, and whether it has alpha, as a view with no data.
  ImageView result_of(const ImageView& in) const;
  /// Runs the steps. `in` and `out` are on the context's device. Throws ArgumentError.
  void apply(Context& context, const ImageView& in, const MutableImageView& out) const;

  /// Whether the result is mostly transparent if its last channel is shown as alpha. A derivative
  /// makes it so when the input is not known to have alpha.
  bool clears_alpha(const ImageView& in) const;
  /// How many weights the box, the Gaussian and the kernel multiply for each value, as a measure of
  /// their cost.
  Index weight_count() const;
};

/// Throws ArgumentError for a box or a Gaussian that no filter can be made for.
void validate(const FilterChain& chain);

}  // namespace trilume
