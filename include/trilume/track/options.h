#pragma once

// The option tables of corners, flow and the tracker; see "trilume/core/options.h".

#include <cmath>

#include "trilume/core/options.h"
#include "trilume/track/files.h"

namespace trilume {

template <>
inline const Choices choices<TrackStatus>{"tracked", "left_image", "too_little_texture",
                                          "failed_backward_check", "changed_appearance"};

// clang-format off
void option_rows(CornerOptions& o, auto& row) {
  row(o.features, {.name = "features", .range = {{0, max_track_features}}, .value = "N",
      .help = "How many tracks to keep alive (default {}, or 0 with --points)"});
  row(o.quality, {.name = "quality", .range = range::fraction, .value = "Q",
      .help = "The least score of a corner, as a share of the best (default {})"});
  row(o.min_distance, {.name = "min_distance", .range = {{0, INFINITY}}, .value = "PIXELS",
      .help = "Of a new corner from the others (default {})"});
  row(o.block_size, {.name = "block_size", .range = {{3, 7, "3, 5 or 7"}}, .value = "N",
      .help = "The side that a corner is scored over: 3 (the default), 5 or 7"});
}

void option_rows(FlowOptions& o, auto& row) {
  row(o.window, {.name = "window", .range = {{5, max_flow_window, "odd, from 5 to 31"}},
      .value = "N", .help = "The side that is matched: odd, from 5 to 31 (default {})"});
  row(o.levels, {.name = "levels", .range = {{1, max_flow_levels}}, .value = "N",
      .help = "Of the pyramid; each doubles the motion that is followed (default {})"});
  row(o.max_iterations, {.name = "max_iterations", .range = {{1, 1000}}});
  row(o.precision, {.name = "precision", .range = {{0, INFINITY}}});
  row(o.max_backward_error, {.name = "max_backward_error", .range = {{0, INFINITY}},
      .value = "PIXELS", .help = "Of a track followed back (default {}; inf for no check)"});
  row(o.min_texture, {.name = "min_texture", .range = {{0, INFINITY}}});
}

void option_rows(TrackerOptions& o, auto& row) {
  option_rows(o.corners, row);
  option_rows(o.flow, row);
  row(o.points, {.name = "points"});
  row(o.min_similarity, {.name = "min_similarity", .range = range::fraction, .value = "R",
      .help = "A track's least correlation with its first look (default {})"});
  row(o.max_correction, {.name = "max_correction", .range = {{0, INFINITY}}});
  row(o.appearance_check, {.name = "appearance_check",
      .help = "Keep tracks whose look changes, at the price of drift"});
}

void option_rows(TrackFiles& o, auto& row) {
  row(o.output, {.name = "output", .flag = "-o,--output", .value = "FILE",
      .help = "frame,id,x,y,time as CSV or NPY; - for standard output"});
  row(o.lost, {.name = "lost", .value = "FILE", .help = "Where and why each track ended, as CSV"});
  row(o.draw, {.name = "draw", .value = "VIDEO",
      .help = "The tracks over the frames, as MP4, MOV, MKV, WebM or Y4M"});
  row(o.other_inputs, {.name = "other_inputs", .uses = 0});
}
// clang-format on

}  // namespace trilume
