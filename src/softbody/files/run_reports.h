#pragma once

#include <set>
#include <string>

#include "trilume/core/context.h"

namespace trilume::softbody {

/// While it lives, whatever reports progress on the context is seen as a part of one whole run.
class RunReports {
 public:
  explicit RunReports(Context& context);
  RunReports(const RunReports&) = delete;
  RunReports& operator=(const RunReports&) = delete;
  ~RunReports();

  /// Takes the fractions of the run at which the next `advance_to` starts and ends.
  void begin_advance(double from, double to);
  /// Until the next advance, a warning is dropped if an earlier frame drew the same one.
  void begin_output();
  /// Lets outputs still be written after the run has been cancelled.
  void stop_cancelling() { can_cancel_ = false; }

 private:
  bool report(const Progress& progress);
  void warn(const std::string& message);

  Context& context_;
  ProgressCallback on_progress_;
  WarningCallback on_warning_;
  double from_ = 0;
  double to_ = 0;
  double done_ = 0;
  bool is_writing_ = false;
  bool can_cancel_ = true;
  /// Warnings are remembered without their digits, which hold the frame's number.
  std::set<std::string> earlier_warnings_;
  std::set<std::string> frame_warnings_;
};

}  // namespace trilume::softbody
