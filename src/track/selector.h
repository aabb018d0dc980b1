#pragma once

#include <string_view>

#include "trilume/track/corners.h"

#include "track/selection_kernels.h"

namespace trilume::track {

/// Throws ArgumentError for an option that is out of range.
void require_options(const CornerOptions& options, std::string_view function);

/// The GPU's working memory: a grid for finding candidates' neighbours, and buckets for ranking the
/// candidates that are kept.
struct SelectionTables {
  static constexpr int score_bins = 4096;

  int cell_side;
  int cells_x;
  int cells_y;
  /// These three arrays start as zeros. Each cell holds the head of a linked list of candidates, as
  /// an index plus 1.
  std::uint32_t* cells;
  std::uint32_t* bin_sizes;
  std::uint32_t* bin_fills;
  std::uint32_t* bin_starts;
  /// These three arrays have an entry for each candidate.
  std::uint32_t* next;
  std::uint32_t* decisions;
  Candidate* finalists;
};

void select(Cpu on, const Selection& job, const SelectionTables& tables);
void select(Cuda on, const Selection& job, const SelectionTables& tables);

/// Selects corners in frames of one size, without allocating or waiting for the device.
class Selector {
 public:
  Selector(Context& context, int width, int height, const CornerOptions& options);

  /// The first `*taken_count` points of `taken` count as corners already. That pointer may be null.
  void select(Context& context, const Level& frame, const Image<std::uint8_t>& mask,
              View<const Vec2f> taken = {}, const std::uint32_t* taken_count = nullptr);

  /// The number of corners that were found, as one element on the device.
  View<const std::uint32_t> found() const {
    return {&job_.counts->found, 1, corners_.positions.device()};
  }
  /// The buffers have room for all `features`, of which the first `found` are valid.
  const SelectedCorners& corners() const { return corners_; }

 private:
  Buffer<std::uint32_t> zeroed_;
  Buffer<std::uint32_t> lists_;
  Buffer<Candidate> candidates_;
  SelectedCorners corners_;
  Selection job_{};
  SelectionTables tables_{};
};

}  // namespace trilume::track
