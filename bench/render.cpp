#include "trilume/render/render.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/io/mesh_file.h"

#include "harness.h"
#include "scan.h"

namespace trilume::bench {

void run_render(Setup& setup) {
  print_table("The default picture",
              "Triangles | Device | Drawing, ms | trilume render, a fresh process, ms");
  for (const double share : {0.001, 1.0}) {
    const Scan scan = make_scan(setup.cpu, setup.folder, share);
    for (Context* context : setup.contexts()) {
      const Scene scene(*context, load_mesh(*context, scan.path));
      const Camera camera = make_camera(*context, scene);
      Rendering result;
      const double drawing = median_ms(*context, [&] { result = render(*context, scene, camera); });
      const auto [darkest, lightest] =
          std::ranges::minmax(to_host(*context, result.color.values()));
      check(lightest - darkest > 100, "the picture is blank");
      const std::string device = context->device().name();
      const double command = process_ms({"trilume", "render", scan.path, "-o",
                                         setup.folder / "scan.png", "--quiet", "--device", device});
      print_row(fmt::format("{} | {} | {:.1f} | {:.0f}", scan.triangles, device, drawing, command));
    }
  }
}

}  // namespace trilume::bench
