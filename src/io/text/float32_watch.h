#pragma once

// Most text holds no more than float32 does. A reader that must keep every digit tries float32
// first, under a watch, and starts again in float64 only if some number needs that.

#include <exception>

#include "trilume/core/buffer.h"

#include "io/text/text_windows.h"

namespace trilume {

/// Ends a pass that has met a number which float32 does not give back.
struct NeedsFloat64 : std::exception {};

class Float32Watch {
 public:
  /// Makes a watch that is off.
  Float32Watch() = default;
  explicit Float32Watch(Context& context);

  bool is_on() const { return context_ != nullptr; }
  /// Where parsers set a 1 for a number that fails `is_shortest_float32`. It is null when off.
  std::uint32_t* flag() const { return flag_; }

  /// Does what `plan_windows` does. Under a watch the first window is short, so that little work is
  /// lost on a file whose numbers are all long.
  WindowPlan plan(const InputFile& file, Index window_bytes, Index start = 0) const;

  /// Waits for the parsers, and throws NeedsFloat64 if they have set the flag.
  void check() const;

 private:
  Context* context_ = nullptr;
  Buffer<std::uint32_t> storage_;
  std::uint32_t* flag_ = nullptr;
};

}  // namespace trilume
