// Optical photons through the library: how much of a flash in a scattering liquid reaches each of
// three sensors.

#include <iostream>

#include "trilume/core/error.h"
#include "trilume/mesh/shapes.h"
#include "trilume/photon/propagate.h"

using namespace trilume;

namespace {

photon::Geometry make_geometry(Context& context) {
  const auto shared = [](Mesh mesh) { return std::make_shared<const Mesh>(std::move(mesh)); };

  photon::Geometry geometry;
  geometry.materials["water"] = {
      .refractive_index = 1.33, .absorption_length = 5e4, .scattering_length = 5e4};
  geometry.surfaces["black"] = photon::PlainSurface{.absorb = 1};
  geometry.surfaces["cathode"] = photon::PlainSurface{.detect = 0.25, .absorb = 0.75};
  geometry.solids = {{.mesh = shared(make_box(context, {4000, 4000, 4000})),
                      .inside = "water",
                      .outside = "vacuum",
                      .surface = "black"},
                     {.mesh = shared(make_sphere(context, 100)),
                      .inside = "vacuum",
                      .outside = "water",
                      .surface = "cathode",
                      .placements = {{Matrix4::translation({500, 0, 0})},
                                     {Matrix4::translation({0, 1000, 0})},
                                     {Matrix4::translation({0, 0, 1500})}},
                      .sensor = true}};
  return geometry;
}

}  // namespace

int main() {
  try {
    Context context(best_device());
    const photon::Detector detector(context, make_geometry(context));
    const photon::Isotropic flash{.photons = 1'000'000, .wavelength = 400};
    const photon::Result result = propagate(context, detector, {flash});
    for (const std::int64_t count : to_host(context, result.channels.count))
      std::cout << count << '\n';
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
