#pragma once

// A file passes through a device in windows of whole lines or records, so its size does not matter.

#include <memory>
#include <vector>

#include "core/backend.h"
#include "core/function_ref.h"
#include "core/span.h"
#include "io/file/input_file.h"

namespace trilume {

/// The longest line allowed, counting those that backslashes join to it. No window is longer.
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

/// On a busy machine a reader can lose its core for milliseconds, and the others need room to go
/// on.
constexpr Index windows_in_flight = 8;

/// Returns the window size to aim for, given the budget for all windows in flight, which may be 0.
Index choose_window_bytes(const Context& context, std::size_t budget);

/// Divides the file into windows from `start`, which is a line start, to the end. It cuts at line
/// starts, but never after a line that ends in a backslash.
WindowPlan plan_windows(const InputFile& file, Index window_bytes, Index start = 0);

/// Cuts about so many bytes off the first window, as a window of their own, if it is much longer.
void split_first_window(const InputFile& file, Index bytes, WindowPlan& plan);

/// Divides `count` binary records of one size into windows.
WindowPlan plan_records(Index start, Index count, Index record_bytes, Index window_bytes);

/// Throws ParseError if the plan stopped short, after this many lines.
void require_no_long_line(const InputFile& file, const WindowPlan& plan, Index lines);

/// Calls `work` with each window's bytes on the context's device, and reports progress. `work` must
/// wait for whatever it queues.
void for_each_window(Context& context, const InputFile& file, const WindowPlan& plan,
                     FunctionRef<void(const TextWindow&, Span<const char>)> work);

/// Brings a plan's windows to a device, in order. The file and the plan must outlive it.
class WindowFeed {
 public:
  virtual ~WindowFeed() = default;

  /// Returns the next window's text, aligned to 64 bytes, for work on the context's stream. It
  /// replaces the previous one, on which all work must have ended. Throws FileError.
  virtual Span<const char> next() = 0;
};

std::unique_ptr<WindowFeed> make_window_feed(Cpu on, const InputFile& file, const WindowPlan& plan);
std::unique_ptr<WindowFeed> make_window_feed(Cuda on, const InputFile& file,
                                             const WindowPlan& plan);

}  // namespace trilume
