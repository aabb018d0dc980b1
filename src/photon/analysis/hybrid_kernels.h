#pragma once

#include "core/camera/lens.h"
#include "core/math/srgb.h"
#include "core/parallel/kernel.h"
#include "photon/geometry/facet.h"
#include "photon/transport/photon.h"

namespace trilume {
namespace photon {

/// Counts, for each side of each placed triangle, the photons whose first diffuse reflection was
/// there.
struct PhotonMap {
  GeometryView geometry;
  /// The first triangle of each instance.
  Span<const Index> starts;
  Span<std::uint32_t> counts;

  TRILUME_INLINE static bool has_landed(const Photon& photon) {
    return (photon.flags & flag::reflect_diffuse) != 0;
  }

  TRILUME_INLINE std::uint32_t& count_at(const Photon& photon) const {
    const Vec3f normal = geometry.placements[photon.instance].to_scene.vector(
        geometry.facet(photon.instance, photon.triangle).normal);
    return counts[2 * (starts[photon.instance] + photon.triangle) +
                  (dot(normal, photon.direction) > 0 ? 1 : 0)];
  }
};

struct DepositPhotons {
  Span<const Photon> photons;
  PhotonMap map;

  TRILUME_HD void operator()(Index i) const {
    if (PhotonMap::has_landed(photons[i])) atomic_add(map.count_at(photons[i]), 1);
  }
};

/// Makes a camera ray, in the form of a photon, for each pixel from `first` on.
struct EmitFromCamera {
  Lens lens;
  Index width;
  float wavelength;
  std::uint64_t seed;
  std::uint64_t pass;
  Index first;
  Span<Photon> photons;

  TRILUME_HD void operator()(Index i) const {
    const Index row = (first + i) / width;
    const Index column = (first + i) % width;
    const Random sequence(seed, stream::camera + pass, first + i);
    Random random = sequence;
    const Vec2f within = sample_uniform_2d(random);
    const Ray ray{lens.eye, lens.direction_through(static_cast<float>(column) + within.x - 0.5f,
                                                   static_cast<float>(row) + within.y - 0.5f)};
    const Vec3f direction = unit_along(ray.direction);
    photons[i] = {.position = ray.origin,
                  .wavelength = wavelength,
                  .direction = direction,
                  .weight = 1,
                  .polarization = perpendicular(direction, random.uniform_float()),
                  .sequence = sequence,
                  .instance = -1,
                  .triangle = -1,
                  .medium = no_id,
                  .index = static_cast<std::uint32_t>(i)};
  }
};

/// Adds to each pixel the photon density, count over area, of the triangle where its ray landed.
struct GatherLight {
  Span<const Photon> photons;
  PhotonMap map;
  float scale;
  /// One channel of the pixels that the photons came from.
  float* exitance;

  TRILUME_HD void operator()(Index i) const {
    const Photon& photon = photons[i];
    if (!PhotonMap::has_landed(photon)) return;
    const Facet& facet = map.geometry.facet(photon.instance, photon.triangle);
    const float area = 0.5f * length(cross(facet.b - facet.a, facet.c - facet.a));
    if (area > 0)
      exitance[3 * i] += scale * photon.weight * static_cast<float>(map.count_at(photon)) / area;
  }
};

struct Expose {
  Span<const float> exitance;
  float scale;
  Span<std::uint8_t> color;

  TRILUME_HD void operator()(Index i) const { color[i] = to_srgb_byte(scale * exitance[i]); }
};

}  // namespace photon

TRILUME_KERNEL(photon::DepositPhotons);
TRILUME_KERNEL(photon::EmitFromCamera);
TRILUME_KERNEL(photon::GatherLight);
TRILUME_KERNEL(photon::Expose);

}  // namespace trilume
