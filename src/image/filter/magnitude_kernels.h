#pragma once

#include "core/parallel/kernel.h"
#include "image/pixels.h"

namespace trilume {

template <class T>
struct Magnitude {
  /// The gradient's two components, as packed images.
  Span<const float> x;
  Span<const float> y;
  MutableImageView out;

  TRILUME_HD void operator()(Index i) const {
    const float size = std::sqrt(std::fma(x[i], x[i], y[i] * y[i]));
    const Index row = i / out.row_values();
    out.row<T>(static_cast<int>(row % out.height), row / out.height)[i % out.row_values()] =
        rounded_to<T>(size);
  }
};

TRILUME_KERNEL(Magnitude<std::uint8_t>);
TRILUME_KERNEL(Magnitude<std::uint16_t>);
TRILUME_KERNEL(Magnitude<float>);

}  // namespace trilume
