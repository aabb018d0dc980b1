#pragma once

#include <array>
#include <optional>

#include "core/parallel/primitives.h"
#include "io/text/report.h"

namespace trilume {

/// A warning or an error, with its byte offset and line in the whole file.
template <class Problem>
struct Diagnostic {
  Problem problem;
  Index offset;
  /// The line, counted from 1.
  Index line;

  /// Unpacks a report about the window at `window_offset`.
  static Diagnostic of(Report report, Index window_offset, Index earlier_lines) {
    return {report.problem<Problem>(), window_offset + report.offset(),
            earlier_lines + report.line() + 1};
  }
};

/// Keeps the first error, and the first warning of each kind, over all of a file's windows.
template <class Problem>
class DiagnosticLog {
 public:
  explicit DiagnosticLog(Context& context) : context_(context), slots_(context, error_slot + 1) {}

  Reporter<Problem> start_window(Span<const char> text) {
    fill_fields(context_, slots_.view(), -1);
    return {text.data(), slots_.data()};
  }

  /// Waits for the window's kernels, and collects their reports.
  void end_window(Index offset, Index earlier_lines = 0) {
    collect(to_host(context_, slots_), offset, earlier_lines);
  }

  /// Does the same, but collects nothing and returns false if this warning was reported.
  bool end_window_unless(Problem warning, Index offset, Index earlier_lines) {
    const std::vector<Report> reports = to_host(context_, slots_);
    if (reports[static_cast<int>(warning)].found()) return false;
    collect(reports, offset, earlier_lines);
    return true;
  }

  std::optional<Diagnostic<Problem>> error() const { return firsts_[error_slot]; }
  std::optional<Diagnostic<Problem>> first(Problem warning) const {
    return firsts_[static_cast<int>(warning)];
  }
  void forget_error() { firsts_[error_slot].reset(); }

 private:
  static constexpr int error_slot = Reporter<Problem>::error_slot;

  void collect(const std::vector<Report>& reports, Index offset, Index earlier_lines) {
    for (int slot = 0; slot <= error_slot; ++slot) {
      const Report report = reports[slot];
      if (firsts_[slot] || !report.found()) continue;
      firsts_[slot] = Diagnostic<Problem>::of(report, offset, earlier_lines);
    }
  }

  Context& context_;
  Buffer<Report> slots_;
  std::array<std::optional<Diagnostic<Problem>>, error_slot + 1> firsts_;
};

}  // namespace trilume
