// Queries through the library: a lidar scans a ring of copies of a model, and points near their
// surfaces get signed distances.
//
//     scan_and_measure model.obj

#include <algorithm>
#include <iostream>

#include "trilume/core/error.h"
#include "trilume/io/mesh_file.h"
#include "trilume/mesh/measure.h"
#include "trilume/render/ray_bundle.h"
#include "trilume/spatial/distance.h"
#include "trilume/spatial/sample.h"

using namespace trilume;

namespace {

void scan_and_measure(Context& context, const std::shared_ptr<const Mesh>& mesh) {
  const Box3d box = bounds(context, *mesh);
  const double size = length(box.size());
  std::vector<Instance> ring(8);
  for (int k = 0; k < 8; ++k) {
    ring[k].transform = Matrix4::rotation({0, 0, 45.0 * k}) *
                        Matrix4::translation(Vec3d{2 * size, 0, 0} - box.center());
  }
  const Scene scene(context, {mesh}, ring);

  RayBundle rays = lidar_rays(context, {.elevations = even_elevations(-25, 15, 64)});
  translate(context, {0, 0, size / 4}, rays);
  const std::vector<float> ranges = to_host(context, raycast(context, scene, rays).t);
  std::cout << std::ranges::count_if(ranges, [](float t) { return t < INFINITY; }) << " of "
            << ranges.size() << " rays hit, the nearest at " << std::ranges::min(ranges) << '\n';

  const SurfaceSamples samples =
      sample_near_surface(context, scene, 10000, size / 100, {.seed = 1});
  const Distances found = distance(context, scene, samples.point, {.is_signed = true});
  const std::vector<float> distances = to_host(context, found.distance);
  std::cout << std::ranges::count_if(distances, [](float d) { return d < 0; }) << " of "
            << distances.size() << " points near the surface are inside\n";
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    std::cerr << "usage: scan_and_measure MODEL.obj\n";
    return 2;
  }
  try {
    Context context(best_device());
    context.on_warning([](const std::string& message) { std::cerr << message << '\n'; });
    scan_and_measure(context, std::make_shared<Mesh>(load_mesh(context, arguments[1])));
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
