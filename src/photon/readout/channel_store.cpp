// Numbers a detector's channels, and gives each its response.

#include <algorithm>
#include <set>

#include "trilume/mesh/measure.h"
#include "trilume/photon/options.h"

#include "core/require.h"
#include "core/warning_list.h"
#include "photon/geometry/detector_state.h"

namespace trilume::photon {
namespace {

/// Returns the channel id of each solid and placement, or -1 where the solid is no sensor.
std::vector<std::vector<std::int32_t>> assign_ids(const Geometry& geometry) {
  std::set<std::int32_t> named;
  for (const Solid& solid : geometry.solids) {
    for (const Placement& placement : solid.placements) {
      if (solid.sensor && placement.channel_id) named.insert(*placement.channel_id);
    }
  }
  std::int32_t next = 0;
  const auto take_free = [&] {
    while (named.contains(next)) ++next;
    return next++;
  };
  std::vector<std::vector<std::int32_t>> ids;
  for (const Solid& solid : geometry.solids) {
    ids.emplace_back();
    for (const Placement& placement : solid.placements)
      ids.back().push_back(!solid.sensor          ? -1
                           : placement.channel_id ? *placement.channel_id
                                                  : take_free());
  }
  return ids;
}

ChannelRecord record_of(const Response& response, CurveStore& curves) {
  constexpr int charge_bits = 18;
  std::vector<double> charges = response.charge.x();
  const double largest = std::max({-charges.front(), charges.back(), 1e-100});
  const double unit = std::ldexp(1.0, std::ilogb(largest) - charge_bits);
  for (double& charge : charges) charge /= unit;
  return {curves.add_inverse(response.time_offset),
          curves.add({response.charge.cumulative(), charges}), unit, 0};
}

}  // namespace

ChannelStore store_channels(Context& context, const Geometry& geometry) {
  ChannelStore store{.of_solids = assign_ids(geometry)};
  for (const std::vector<std::int32_t>& ids : store.of_solids)
    std::ranges::copy_if(ids, std::back_inserter(store.ids),
                         [](std::int32_t id) { return id >= 0; });
  std::ranges::sort(store.ids);
  store.ids.erase(std::unique(store.ids.begin(), store.ids.end()), store.ids.end());

  store.types.resize(store.ids.size());
  store.positions.resize(store.ids.size());
  std::vector<bool> is_placed(store.ids.size());
  for (Index index = 0; index < std::ssize(geometry.solids); ++index) {
    const Solid& solid = geometry.solids[index];
    if (!solid.sensor) continue;
    const Vec3d middle = triangle_bounds(context, *solid.mesh).center();
    for (std::size_t k = 0; k < solid.placements.size(); ++k) {
      std::int32_t& channel = store.of_solids[index][k];
      channel = static_cast<std::int32_t>(std::ranges::lower_bound(store.ids, channel) -
                                          store.ids.begin());
      if (is_placed[channel]) {
        require(store.types[channel] == solid.channel_type,
                "detector: {} gives channel {} the type {}, but it already has the type {}",
                describe_solid(geometry, index), store.ids[channel], solid.channel_type,
                store.types[channel]);
        continue;
      }
      is_placed[channel] = true;
      store.types[channel] = solid.channel_type;
      store.positions[channel] = transform_point(solid.placements[k].transform, middle);
    }
  }

  CurveStore curves;
  const ChannelRecord plain = record_of({}, curves);
  std::map<std::int32_t, ChannelRecord> by_type;
  WarningList warnings;
  for (const auto& [type, response] : geometry.responses) {
    require_in_range(response, fmt::format("detector: the response of type {}", type));
    if (std::ranges::count(store.types, type) == 0)
      warnings.add(fmt::format("no channel has the type {}, so its response is not used", type));
    by_type[type] = record_of(response, curves);
  }
  warnings.give(context);
  std::vector<ChannelRecord> records;
  for (std::size_t channel = 0; channel < store.ids.size(); ++channel) {
    const auto found = by_type.find(store.types[channel]);
    records.push_back(found == by_type.end() ? plain : found->second);
    records.back().id = store.ids[channel];
  }
  store.curves = curves.upload(context);
  store.records = to_device(context, records);
  return store;
}

}  // namespace trilume::photon
