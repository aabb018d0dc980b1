#pragma once

// These types are how parser kernels tell the host of the first problem of each kind.

#include <cstdint>

#include "core/parallel/atomic.h"

namespace trilume {

/// A problem and its place in a window, packed into one integer so that the atomic minimum of
/// reports is the earliest.
struct Report {
  static constexpr std::uint64_t none = UINT64_MAX;
  std::uint64_t bits = none;

  template <class Problem>
  TRILUME_HD static Report make(std::uint64_t offset, std::uint64_t line, Problem problem) {
    return {offset << 36 | line << 8 | static_cast<std::uint8_t>(problem)};
  }
  bool found() const { return bits != none; }
  Index offset() const { return static_cast<Index>(bits >> 36); }
  Index line() const { return static_cast<Index>(bits >> 8 & 0xFFFFFFF); }
  template <class Problem>
  Problem problem() const {
    return static_cast<Problem>(bits & 0xFF);
  }
};

/// `Problem` is an enum that lists its warnings, then `first_error` and the other errors. Each
/// warning has a slot, and the errors share the last.
template <class Problem>
struct Reporter {
  static constexpr int error_slot = static_cast<int>(Problem::first_error);
  const char* window;
  Report* slots;

  /// `line` counts from 0 in the window. Returns false, for the caller to pass on.
  TRILUME_INLINE bool operator()(Problem problem, const char* at, std::uint32_t line = 0) const {
    const int kind = static_cast<int>(problem);
    atomic_min(slots[kind < error_slot ? kind : error_slot].bits,
               Report::make(at - window, line, problem).bits);
    return false;
  }
};

}  // namespace trilume
