#pragma once

#include "core/parallel/kernel.h"
#include "io/text/decimal.h"

namespace trilume {

/// NaN for text that is not one whole number.
struct ReadDecimals {
  Span<const char> text;
  Span<const Index> starts;
  Span<float> floats;
  Span<double> doubles;

  TRILUME_HD void operator()(Index i) const {
    const char* at = &text[starts[i]];
    Decimal number{};
    const bool whole = scan_decimal(at, number) && *at == '\0';
    floats[i] = whole ? round_decimal<float>(number) : NAN;
    doubles[i] = whole ? round_decimal<double>(number) : NAN;
  }
};
TRILUME_KERNEL(ReadDecimals);

}  // namespace trilume
