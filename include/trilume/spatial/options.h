#pragma once

// The option tables of point queries and sampling; see "trilume/core/options.h".

#include "trilume/core/options.h"
#include "trilume/spatial/distance.h"
#include "trilume/spatial/sample.h"

namespace trilume {

template <>
inline const Choices choices<SignRule>{"auto", "crossings", "winding", "visibility", "shells"};

// clang-format off
void option_rows(DistanceOptions& o, auto& row) {
  row(o.is_signed, {.name = "signed", .help = "Make distances negative inside"});
  row(o.sign, {.name = "sign", .value = "RULE",
      .help = "The same, by shells, crossings, winding or visibility (default {}: as shells)"});
  row(o.max_distance, {.name = "max_distance", .range = {{0, INFINITY, "0 or more"}}, .value = "D",
      .help = "Search no farther, which is faster; farther points get inf"});
}

void option_rows(SampleOptions& o, auto& row) {
  row(o.seed, {.name = "seed"});
  row(o.first, {.name = "first"});
}

void option_rows(MixOptions& o, auto& row) {
  row(o.seed, {.name = "seed", .value = "S", .help = "For the samples (default {})",
      .is_always_stored = true});
  row(o.shares, {.name = "shares", .range = range::not_negative, .value = "ON,NEAR,BOX",
      .help = "How the samples are divided (default {})"});
  row(o.spread, {.name = "spread", .range = {{0, 1000}}, .value = "S",
      .help = "The spread of the near samples, as a share of the model's longest side (default {})",
      .is_always_stored = true});
  row(o.normals, {.name = "normals",
      .help = "Add the normal of the triangle that each sample was drawn from",
      .is_always_stored = true});
}

void option_rows(Region& o, auto& row) {
  row(o.padding, {.name = "padding", .range = {{0, 1000}}, .value = "S",
      .help = "The box's margin round the model, as such a share too (default {})",
      .is_always_stored = true});
  row(o.box, {.name = "box", .value = "MIN,MAX",
      .help = "The box of the grid or the samples, as six numbers"});
}
// clang-format on

}  // namespace trilume
