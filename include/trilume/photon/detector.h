#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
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
  /// For each triangle, an index into `names`; empty when all have the first.
  std::vector<std::int32_t> per_triangle;

  Assignment(std::string name = "") : names{std::move(name)} {}
  Assignment(const char* name) : names{name} {}
  Assignment(std::vector<std::string> choices, std::vector<std::int32_t> chosen)
      : names(std::move(choices)), per_triangle(std::move(chosen)) {}
};

struct Placement {
  /// A rotation, then a translation.
  Matrix4 transform;
  /// Of a sensor. Without it, the lowest number that is still free. Placements with one id share a
  /// channel.
  std::optional<std::int32_t> channel_id;
  /// Multiplies `detect`, at the expense of absorption.
  double efficiency = 1;
};

/// A mesh, whose counter-clockwise side is `outside`. It is stored once, however often it is
/// placed.
struct Solid {
  /// For messages.
  std::string name;
  std::shared_ptr<const Mesh> mesh;
  Assignment inside;
  Assignment outside;
  /// An empty name is a bare boundary.
  Assignment surface;
  std::vector<Placement> placements{{}};
  /// Whether each placement has a channel.
  bool sensor = false;
  /// The key of its channels' response.
  std::int32_t channel_type = 0;
  /// Whether it is meant to be open, as a filter or a baffle may be.
  bool sheet = false;
  /// For pictures: none, one, or one for each triangle. Each is 0xAARRGGBB, where AA is
  /// transparency.
  std::vector<std::uint32_t> colors;
};

struct Geometry {
  /// "vacuum" is built in.
  std::map<std::string, Material> materials;
  std::map<std::string, Surface> surfaces;
  std::vector<Solid> solids;
  /// By channel type. A type that has none adds no time, and a charge of 1.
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
  const Geometry& geometry() const;
  /// Rising.
  const std::vector<std::int32_t>& channel_ids() const;
  /// For each channel, its type, and the middle of the box round its first placement's mesh.
  const std::vector<std::int32_t>& channel_types() const;
  const std::vector<Vec3d>& channel_positions() const;
  /// All of its triangles, for cameras and rays.
  const Scene& scene() const;

  /// For the library's own use.
  const detail::DetectorState& state() const { return *state_; }

 private:
  std::unique_ptr<detail::DetectorState> state_;
};

}  // namespace trilume::photon
