#pragma once

#include <string>
#include <vector>

#include "trilume/photon/detector.h"

#include "photon/geometry/facet.h"
#include "photon/geometry/orientation.h"
#include "photon/geometry/traversal_hints.h"
#include "photon/optics/curve_store.h"
#include "photon/optics/optics_view.h"
#include "photon/readout/channel_record.h"
#include "photon/transport/photon.h"

namespace trilume::photon {

/// The colours of solids that have none of their own.
constexpr std::uint32_t sensor_color = 0x00B4B9C3;
constexpr std::uint32_t other_color = 0xF0B4C8E6;

/// A geometry's materials and surfaces on the device. Both are numbered in the order of their
/// names.
struct OpticsStore {
  CurveBuffers curves;
  Buffer<Medium> media;
  Buffer<Absorber> absorbers;
  Buffer<Coating> coatings;
  Buffer<DichroicRow> dichroic_rows;

  OpticsView view() const {
    return {curves.view(), media.data(), absorbers.data(), coatings.data(), dichroic_rows.data()};
  }
};

/// Returns the number of a known material or surface, or `no_id` for an empty name.
template <class Map>
std::uint16_t id_of(const std::string& name, const Map& known) {
  return name.empty() ? no_id : std::distance(known.begin(), known.find(name));
}

/// Returns which of an assignment's names a triangle has.
inline std::int32_t name_index(const Assignment& role, Index triangle) {
  return role.per_triangle.empty() ? 0 : role.per_triangle[triangle];
}

/// Throws ArgumentError for a bad material or surface.
OpticsStore store_optics(Context& context, const Geometry& geometry);

/// A detector's channels, in the order of their ids.
struct ChannelStore {
  std::vector<std::int32_t> ids;
  std::vector<std::int32_t> types;
  std::vector<Vec3d> positions;
  /// The index of the channel of each solid and placement, or -1.
  std::vector<std::vector<std::int32_t>> of_solids;
  CurveBuffers curves;
  Buffer<ChannelRecord> records;
};

/// Throws ArgumentError.
ChannelStore store_channels(Context& context, const Geometry& geometry);

/// A detector's solids on the device: a scene to trace, and the optical data of its triangles.
struct SolidStore {
  Scene scene;
  std::vector<SolidPlace> places;
  Buffer<SolidPlace> device_places;
  Buffer<InstanceStart> starts;
  Buffer<Facet> facets;
  Buffer<PlacedSolid> placed_solids;
  TraversalHints hints;

  GeometryView view() const;
};

/// The solids must have been checked.
SolidStore store_solids(Context& context, const Geometry& geometry, const ChannelStore& channels);

namespace detail {

struct DetectorState {
  Geometry geometry;
  OpticsStore optics;
  ChannelStore channels;
  SolidStore solids;
};

}  // namespace detail

/// Names a solid for messages, as in `solid 'tank'`, or `solid 3` for one with no name.
std::string describe_solid(const Geometry& geometry, Index solid);

/// Warns of open and inverted solids, and of faces that coincide. Each solid has an orientation.
void diagnose(Context& context, const detail::DetectorState& detector,
              const std::vector<Orientation>& orientations);

void require_detector_on_device(const Context& context, const Detector& detector,
                                std::string_view function);

}  // namespace trilume::photon
