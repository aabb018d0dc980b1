// Measures from C++ the calls that `bench/calls.py` measures from Python.

#include <algorithm>

#include <fmt/format.h>

#include "trilume/spatial/distance.h"
#include "trilume/spatial/raycast.h"

#include "harness.h"

namespace trilume::bench {

void run_small_calls(Setup& setup) {
  constexpr int rows = 64;
  const std::vector<Vec3f> corners{{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}};
  const std::vector<Vec3i> triangle{{0, 1, 2}};
  print_table("Calls on 64 rays or points and one triangle, to their end",
              "Caller | raycast, µs | distance, µs");
  for (Context* on : setup.contexts()) {
    Context& context = *on;
    const Scene scene(context, make_mesh(context, host_view(corners), host_view(triangle)));
    const Buffer<Vec3f> origins = to_device(context, std::vector<Vec3f>(rows, {0, 0, 2}));
    const Buffer<Vec3f> directions = to_device(context, std::vector<Vec3f>(rows, {0, 0, -1}));
    const auto cast = [&] { return raycast(context, scene, Rays{origins, directions}); };
    const auto measure = [&] { return distance(context, scene, origins.view()); };
    const auto microseconds = [&](const auto& call) {
      constexpr int calls = 1000;
      return median_ms(context, [&] {
        for (int i = 0; i < calls; ++i) {
          const auto result = call();
          context.synchronize();
        }
      });
    };
    check(std::ranges::count(to_host(context, cast().t), 2.0f) == rows &&
              std::ranges::count(to_host(context, measure().distance), 2.0f) == rows,
          "the small batch");
    print_row(fmt::format("C++, {} | {:.1f} | {:.1f}", context.device().name(), microseconds(cast),
                          microseconds(measure)));
  }
}

}  // namespace trilume::bench
