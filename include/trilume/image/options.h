#pragma once

// The choices and option tables of image kernels; see "trilume/core/options.h".

#include "trilume/core/options.h"
#include "trilume/image/filter_chain.h"
#include "trilume/image/geometry.h"

namespace trilume {

template <>
inline const Choices choices<Border::Mode>{"reflect", "replicate", "constant", "wrap", "ignore"};
template <>
inline const Choices choices<Interpolation>{"nearest", "linear", "cubic", "area"};
template <>
inline const Choices choices<ImageAxis>{"x", "y"};

// clang-format off
void option_rows(Border& o, auto& row) {
  row(o.mode, {.name = "border", .value = "MODE",
      .help = "reflect (the default), replicate, constant, wrap or ignore"});
  row(o.value, {.name = "border_value", .value = "V",
      .help = "For the border constant (default {})"});
}

void option_rows(FilterChain& o, auto& row) {
  row(o.gray, {.name = "gray", .help = "0.299 R + 0.587 G + 0.114 B"});
  row(o.box, {.name = "box", .value = "N", .help = "The mean over a square of side N"});
  row(o.gaussian, {.name = "gaussian", .value = "SIGMA", .help = "A blur, out to 3 SIGMA pixels"});
  row(o.sobel, {.name = "sobel", .help = "The magnitude of Sobel's gradient"});
  row(o.kernel, {.name = "kernel", .value = "FILE",
      .help = "Correlate with the weights in a CSV or NPY file, as they are"});
  row(o.transpose, {.name = "transpose", .help = "Swap x and y"});
  option_rows(o.border, row);
  row(o.float32, {.name = "float32",
      .help = "Write float32, not rounded and clamped to the input's type"});
  row(o.alpha, {.name = "alpha",
      .help = "Weight colours by the last of 2 or 4 channels (default: yes, but not for NPY)"});
}
// clang-format on

}  // namespace trilume
