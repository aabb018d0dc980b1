#pragma once

// A text file passes through a device in windows of whole lines, so its size does not matter.

#include <memory>
#include <vector>

#include "core/backend.h"
#include "core/span.h"
#include "io/input_file.h"

namespace trilume {

/// The longest line, with those that backslashes join to it. No window is longer.
constexpr Index max_line_bytes = Index{64} << 20;

/// This many line feeds follow a window's text, so that parsers need not check for its end.
constexpr Index window_padding = 64;

struct TextWindow {
  Index offset;
  Index size;
};

struct WindowPlan {
  std::vector<TextWindow> windows;
  /// When set, the windows stop before a line that is too long.
  bool stops_at_long_line = false;

  Index longest() const;
};

/// The size to aim for, given the caller's wish, which may be 0.
Index choose_window_bytes(Device device, std::size_t wanted);

/// Cuts at line starts, but never after a line that ends in a backslash.
WindowPlan plan_windows(const InputFile& file, Index window_bytes);

/// Brings a plan's windows to a device, in order. The file and the plan must outlive it.
class WindowFeed {
 public:
  virtual ~WindowFeed() = default;

  /// The next window's text, aligned to 64 bytes, for work on the context's stream. It replaces
  /// the previous one, on which all work must have ended. Throws FileError.
  virtual Span<const char> next() = 0;
};

std::unique_ptr<WindowFeed> make_window_feed(Cpu on, const InputFile& file, const WindowPlan& plan);
std::unique_ptr<WindowFeed> make_window_feed(Cuda on, const InputFile& file,
                                             const WindowPlan& plan);

}  // namespace trilume
