#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "trilume/photon/optics.h"
#include "trilume/spatial/scene.h"

namespace trilume::photon {

namespace detail {
struct DetectorState;
}

/// The material or the surface of each triangle of a solid.
struct Assignment {
  std::vector<std::string> names;
  /// An index into `names` for each triangle, or empty when all triangles have the first name.
  std::vector<std::int32_t> per_triangle;

  Assignment(std::string name = "") : names{std::move(name)} {}
  Assignment(const char* name) : names{name} {}
  Assignment(std::vector<std::string> choices, std::vector<std::int32_t> chosen)
      : names(std::move(choices)), per_triangle(std::move(chosen)) {}
};

/// One copy of a solid in the detector.
struct Placement {
  /// The rigid transform from the mesh's coordinates to the detector's: a rotation, then a
  /// translation.
  Matrix4 transform;
  /// The id of a sensor's channel. Without it, the placement gets the lowest id that is still free.
  /// Placements with the same id share a channel.
  std::optional<std::int32_t> channel_id;
  /// Multiplies the surface's `detect` probability, at the expense of absorption.
  double efficiency = 1;
};

/// A placement's transform from the numbers of one row, as scene files and Python give them: three
/// for a position; six for a position and the degrees of a rotation about x, then y, then z, which
/// is applied first; or sixteen for a matrix, row by row. Throws ArgumentError for any other count.
Matrix4 placement_transform(std::span<const double> numbers);

/// A mesh, whose counter-clockwise side is `outside`. It is stored once, however often it is
/// placed. A detector turns the faces that are flipped against their shell, and the parts that are
/// inside out among others.
struct Solid {
  /// The name that warnings and errors use.
  std::string name;
  std::shared_ptr<const Mesh> mesh;
  Assignment inside;
  Assignment outside;
  /// An empty name is a bare boundary.
  Assignment surface;
  std::vector<Placement> placements{{}};
  /// Whether each placement has a channel.
  bool sensor = false;
  /// Selects the response of its channels from `Geometry::responses`.
  std::int32_t channel_type = 0;
  /// Whether it is meant to be open, as a filter or a baffle may be.
  bool sheet = false;
  /// Its colours in pictures: none, one, or one for each triangle. Each is 0xAARRGGBB, where AA is
  /// transparency.
  std::vector<std::uint32_t> colors;
};

struct Geometry {
  /// The material "vacuum" is built in.
  std::map<std::string, Material> materials;
  std::map<std::string, Surface> surfaces;
  std::vector<Solid> solids;
  /// The response of each channel type. A type without one adds no time, and has a charge of 1.
  std::map<std::int32_t, Response> responses;
};

/// A geometry, checked and made ready on the context's device, where its meshes must be.
class Detector {
 public:
  /// Throws ArgumentError. It warns of solids that are open or inside out, and of faces that
  /// coincide.
  Detector(Context& context, Geometry geometry);
  Detector(Detector&& other) noexcept;
  Detector& operator=(Detector&& other) noexcept;
  ~Detector();

  Device device() const;
  /// A solid whose faces were turned has a new mesh here, of only positions and triangles.
  const Geometry& geometry() const;
  /// The ids of the channels, in rising order.
  const std::vector<std::int32_t>& channel_ids() const;
  /// These two give each channel's type, and the centre of the bounding box of its first placement.
  const std::vector<std::int32_t>& channel_types() const;
  const std::vector<Vec3d>& channel_positions() const;
  /// All of the detector's triangles as a scene, for framing cameras and casting rays.
  const Scene& scene() const;

  /// The state is for the library's own use.
  const detail::DetectorState& state() const { return *state_; }

 private:
  std::unique_ptr<detail::DetectorState> state_;
};

}  // namespace trilume::photon
