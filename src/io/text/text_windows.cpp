#include "io/text/text_windows.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include <fmt/format.h>

#include "trilume/core/buffer.h"
#include "trilume/core/error.h"

#include "core/context_state.h"
#include "core/cpu/threads.h"
#include "io/text/characters.h"

namespace trilume {
namespace {

/// `text` is part of a file, and `from_line_start` says whether it begins where a line does.
bool can_cut_at(std::string_view text, Index i, bool from_line_start) {
  if (!breaks_line(text[i - 1], text[i])) return false;
  Index end = i - 1;
  if (end > 0 && text[end] == '\n' && text[end - 1] == '\r') --end;
  while (end > 0 && is_blank(text[end - 1])) --end;
  return end > 0 ? text[end - 1] != '\\' : from_line_start;
}

/// Finds a place near `target` where the window that starts at `begin` can end.
std::optional<Index> find_cut(const InputFile& file, Index begin, Index target) {
  const Index last = std::min(file.size(), begin + max_line_bytes + 1);
  // The search goes outward in blocks, so that a long line takes no memory. They overlap, because
  // a cut depends on the bytes before it.
  constexpr Index overlap = 256;
  for (Index near = 0, far = overlap; target - near > begin || target + near < last;
       near = far, far = std::min(16 * far, far + (1 << 20))) {
    Index from = std::max(begin, target - far - overlap);
    std::string text = file.read_up_to(from, std::max<Index>(target - near + 1 - from, 0));
    for (Index i = std::ssize(text) - 1; i > 0; --i) {
      if (can_cut_at(text, i, from == begin)) return from + i;
    }
    from = std::max(begin, target + near - overlap);
    text = file.read_up_to(from, std::max<Index>(std::min(last, target + far) - from, 0));
    for (Index i = std::max<Index>(target + near - from, 1); i < std::ssize(text); ++i) {
      if (can_cut_at(text, i, from == begin)) return from + i;
    }
  }
  return file.size() - begin <= max_line_bytes ? std::optional(file.size()) : std::nullopt;
}

class CpuWindowFeed final : public WindowFeed {
 public:
  CpuWindowFeed(Context& context, const InputFile& file, const WindowPlan& plan)
      : context_(context),
        file_(file),
        plan_(plan),
        text_(context, plan.longest() + window_padding) {}

  Span<const char> next() override {
    constexpr Index grain = 1 << 19;
    const TextWindow window = plan_.windows[next_++];
    parallel_for(context_, window.size, grain, [&](Index begin, Index end) {
      file_.read(window.offset + begin, {text_.data() + begin, text_.data() + end});
    });
    std::fill_n(text_.data() + window.size, window_padding, '\n');
    return {text_.data(), window.size};
  }

 private:
  Context& context_;
  const InputFile& file_;
  const WindowPlan& plan_;
  Buffer<char> text_;
  std::size_t next_ = 0;
};

}  // namespace

Index WindowPlan::longest() const {
  return windows.empty() ? 0 : std::ranges::max(windows, {}, &TextWindow::size).size;
}

Index choose_window_bytes(const Context& context, std::size_t budget) {
  if (budget == 0) {
    // The windows take a quarter of the free memory at most, since the mesh needs the rest.
    const std::size_t free = context.state().pool->bytes_left();
    const Index fastest = context.device().is_cuda() ? max_line_bytes : Index{16} << 20;
    budget = std::clamp<std::size_t>(free / 4, 1 << 16, windows_in_flight * fastest);
  }
  return static_cast<Index>(std::clamp<std::size_t>(budget / windows_in_flight, 1, max_line_bytes));
}

void split_first_window(const InputFile& file, Index bytes, WindowPlan& plan) {
  if (plan.windows.empty() || plan.windows[0].size < 4 * bytes) return;
  const auto [begin, size] = plan.windows[0];
  const std::optional<Index> cut = find_cut(file, begin, begin + bytes);
  if (!cut || *cut >= begin + size) return;
  plan.windows[0] = {*cut, begin + size - *cut};
  plan.windows.insert(plan.windows.begin(), {begin, *cut - begin});
}

WindowPlan plan_records(Index start, Index count, Index record_bytes, Index window_bytes) {
  const Index step = std::max<Index>(1, window_bytes / record_bytes);
  WindowPlan plan;
  for (Index first = 0; first < count; first += step) {
    plan.windows.push_back(
        {start + first * record_bytes, std::min(step, count - first) * record_bytes});
  }
  return plan;
}

void require_no_long_line(const InputFile& file, const WindowPlan& plan, Index lines) {
  if (!plan.stops_at_long_line) return;
  throw ParseError(
      file.name(), lines + 1,
      fmt::format("the line is longer than the limit of {} MiB", max_line_bytes >> 20));
}

void for_each_window(Context& context, const InputFile& file, const WindowPlan& plan,
                     FunctionRef<void(const TextWindow&, Span<const char>)> work) {
  if (plan.windows.empty()) return;
  const auto feed = dispatch(context, [&](auto on) { return make_window_feed(on, file, plan); });
  for (const TextWindow& window : plan.windows) {
    work(window, feed->next());
    context.report_progress("reading", static_cast<double>(window.offset + window.size) /
                                           static_cast<double>(file.size()));
  }
}

WindowPlan plan_windows(const InputFile& file, Index window_bytes, Index start) {
  WindowPlan plan;
  for (Index begin = start; begin < file.size();) {
    const Index target = begin + window_bytes;
    const std::optional<Index> end =
        target >= file.size() ? file.size() : find_cut(file, begin, target);
    if (!end) {
      plan.stops_at_long_line = true;
      break;
    }
    plan.windows.push_back({begin, *end - begin});
    begin = *end;
  }
  return plan;
}

std::unique_ptr<WindowFeed> make_window_feed(Cpu on, const InputFile& file,
                                             const WindowPlan& plan) {
  return std::make_unique<CpuWindowFeed>(on.context, file, plan);
}

}  // namespace trilume
