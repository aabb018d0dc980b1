#pragma once

// Ray and point queries for long jobs. Each gives the results of the query that it is named after,
// but works in batches. Between them it waits for the device and reports progress, as "casting" or
// "measuring", so that it can be cancelled. A query that fits one batch does neither.
//
// `Real` is float or double.

#include <cstdint>
#include <variant>

#include "trilume/spatial/distance.h"
#include "trilume/spatial/raycast.h"

namespace trilume {

using AnyRays = std::variant<Rays, Rays64>;

void raycast_batched(Context& context, const Scene& scene, const AnyRays& rays,
                     const HitsView& hits);
void raycast_any_batched(Context& context, const Scene& scene, const AnyRays& rays,
                         View<std::uint8_t> hit);
void raycast_count_batched(Context& context, const Scene& scene, const AnyRays& rays,
                           View<std::int32_t> crossings);

template <class Real>
void distance_batched(Context& context, const Scene& scene, View<const Vec3<Real>> points,
                      DistanceOptions options, const BasicDistancesView<Real>& results);
template <class Real>
void contains_batched(Context& context, const Scene& scene, View<const Vec3<Real>> points,
                      SignRule sign, View<std::uint8_t> inside);

}  // namespace trilume
