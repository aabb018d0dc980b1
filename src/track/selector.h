#pragma once

#include <string_view>

#include "trilume/track/corners.h"

#include "track/selection_kernels.h"

namespace trilume::track {

/// Throws ArgumentError.
void require_options(const CornerOptions& options, std::string_view function);

/// How the GPU finds candidates' neighbours, and ranks those that remain.
struct SelectionTables {
  static constexpr int score_bins = 4096;

  int cell_side;
  int cells_x;
  int cells_y;
  /// These three start as zeros. Each cell has the first of a list of candidates, counted from 1.
  std::uint32_t* cells;
  std::uint32_t* bin_sizes;
  std::uint32_t* bin_fills;
  std::uint32_t* bin_starts;
  /// For each candidate.
  std::uint32_t* next;
  std::uint32_t* verdicts;
  Candidate* finalists;
};

void select(Cpu on, const Selection& job, const SelectionTables& tables);
void select(Cuda on, const Selection& job, const SelectionTables& tables);

/// Selects corners in frames of one size, without allocating or waiting for the device.
class Selector {
 public:
  Selector(Context& context, int width, int height, const CornerOptions& options);

  /// The first `*taken_count` of `taken` count as corners already. That count may be null.
  void select(Context& context, const Level& frame, const Image<std::uint8_t>& mask,
              View<const Vec2f> taken = {}, const std::uint32_t* taken_count = nullptr);

  /// On the device.
  View<const std::uint32_t> found() const {
    return {&job_.counts->found, 1, corners_.positions.device()};
  }
  /// With room for all features.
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
