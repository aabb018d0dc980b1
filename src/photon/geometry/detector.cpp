#include "trilume/photon/detector.h"

#include <algorithm>

#include "core/require.h"
#include "core/text.h"
#include "mesh/arrays.h"
#include "photon/geometry/detector_state.h"
#include "photon/optics/checks.h"

namespace trilume::photon {
namespace {

template <class Map>
void require_assignment(const std::string& solid, std::string_view role, const Assignment& given,
                        const Map& known, Index triangles) {
  const bool is_surface = role == "surface";
  require(!given.names.empty(), "{}: {} has no names", solid, role);
  for (const std::string& name : given.names) {
    require(is_surface || !name.empty(), "{}: {} needs a material", solid, role);
    if (name.empty() || known.contains(name)) continue;
    throw ArgumentError(
        fmt::format("{}: {}: {}", solid, role,
                    describe_unknown(is_surface ? "surface" : "material", name, names_in(known))));
  }
  const std::vector<std::int32_t>& chosen = given.per_triangle;
  require(chosen.empty() ? given.names.size() == 1 : std::ssize(chosen) == triangles,
          "{}: {} has {} rows, but there are {} triangles", solid, role, chosen.size(), triangles);
  const auto bad = std::ranges::find_if(
      chosen, [&](std::int32_t index) { return index < 0 || index >= std::ssize(given.names); });
  if (bad == chosen.end()) return;
  throw ArgumentError(fmt::format("{}: {}[{}] is {}, but there are {} names", solid, role,
                                  bad - chosen.begin(), *bad, given.names.size()));
}

void require_solid(Context& context, const Geometry& geometry, Index index) {
  const Solid& solid = geometry.solids[index];
  const std::string name = "detector: " + describe_solid(geometry, index);
  require(solid.mesh != nullptr && !solid.mesh->triangles.empty(), "{} has no triangles", name);
  require_geometry(context, *solid.mesh, name);
  const Index triangles = solid.mesh->triangles.size();
  require_assignment(name, "inside", solid.inside, geometry.materials, triangles);
  require_assignment(name, "outside", solid.outside, geometry.materials, triangles);
  require_assignment(name, "surface", solid.surface, geometry.surfaces, triangles);
  require(solid.colors.size() <= 1 || std::ssize(solid.colors) == triangles,
          "{}: colors has {} rows, but there are {} triangles", name, solid.colors.size(),
          triangles);

  const double most = max_efficiency(solid.surface, geometry.surfaces);
  require(!solid.placements.empty(), "{} has no placements", name);
  for (const Placement& placement : solid.placements) {
    const auto row = &placement - solid.placements.data();
    require(is_rigid(placement.transform), "{}: placement {} is not a rotation and a translation",
            name, row);
    require(quantity::not_negative.contains(placement.efficiency) && placement.efficiency <= most,
            "{}: placement {} has the efficiency {}, but its surfaces allow 0 to {:.4g}", name, row,
            placement.efficiency, most);
    require(placement.channel_id.value_or(0) >= 0, "{}: placement {} has a negative channel_id",
            name, row);
  }
}

}  // namespace

Matrix4 placement_transform(std::span<const double> numbers) {
  const std::size_t count = numbers.size();
  require(count == 3 || count == 6 || count == 16, "a placement has 3, 6 or 16 numbers, not {}",
          count);
  if (count == 16) {
    Matrix4 matrix;
    for (std::size_t k = 0; k < count; ++k) matrix.rows[k / 4][k % 4] = numbers[k];
    return matrix;
  }
  const Vec3d degrees = count == 6 ? Vec3d{numbers[3], numbers[4], numbers[5]} : Vec3d{};
  return Matrix4::translation({numbers[0], numbers[1], numbers[2]}) * Matrix4::rotation(degrees);
}

std::string describe_solid(const Geometry& geometry, Index solid) {
  const std::string& name = geometry.solids[solid].name;
  return name.empty() ? fmt::format("solid {}", solid) : "solid " + excerpt(name);
}

void require_detector_on_device(const Context& context, const Detector& detector,
                                std::string_view function) {
  require(detector.device() == context.device(),
          "{}: the detector is on {}, but the context is on {}", function, detector.device().name(),
          context.device().name());
}

Detector::Detector(Context& context, Geometry geometry) {
  geometry.materials.try_emplace("vacuum");
  OpticsStore optics = store_optics(context, geometry);
  for (Index solid = 0; solid < std::ssize(geometry.solids); ++solid)
    require_solid(context, geometry, solid);
  std::vector<Orientation> orientations;
  orientations.reserve(geometry.solids.size());
  for (Solid& solid : geometry.solids)
    orientations.push_back(orient_solid(context, geometry.materials, solid));
  ChannelStore channels = store_channels(context, geometry);
  SolidStore solids = store_solids(context, geometry, channels);
  state_ = std::make_unique<detail::DetectorState>(detail::DetectorState{
      std::move(geometry), std::move(optics), std::move(channels), std::move(solids)});
  diagnose(context, *state_, orientations);
}

Detector::Detector(Detector&& other) noexcept = default;
Detector& Detector::operator=(Detector&& other) noexcept = default;
Detector::~Detector() = default;

Device Detector::device() const { return scene().device(); }
const Geometry& Detector::geometry() const { return state_->geometry; }
const std::vector<std::int32_t>& Detector::channel_ids() const { return state_->channels.ids; }
const std::vector<std::int32_t>& Detector::channel_types() const { return state_->channels.types; }
const std::vector<Vec3d>& Detector::channel_positions() const { return state_->channels.positions; }
const Scene& Detector::scene() const { return state_->solids.scene; }

}  // namespace trilume::photon
