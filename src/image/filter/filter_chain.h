#pragma once

// What the `filter` command and its Python twin do.

#include <optional>

#include "trilume/image/filter.h"

namespace trilume {

/// The steps, in their order. Between the filters, values are float32.
struct FilterChain {
  bool gray = false;
  std::optional<Filter> box;
  std::optional<Filter> gaussian;
  /// The gradient's magnitude.
  bool sobel = false;
  std::optional<Filter> kernel;
  bool transpose = false;
  Border border;
  /// Whether the result stays float32, where otherwise it has the type of the input.
  bool as_float = false;

  /// The size and the type of the result, with no data.
  ImageView result_of(const ImageView& in) const;
  /// `out` is on the context's device, as `in` is. Throws ArgumentError.
  void apply(Context& context, const ImageView& in, const MutableImageView& out) const;
};

}  // namespace trilume
