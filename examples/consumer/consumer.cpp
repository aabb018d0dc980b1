// consumer [MODEL [PICTURE.png]]: measures a model and draws it, through the installed headers.

#include <array>
#include <iostream>

#include <trilume/core/error.h>
#include <trilume/core/version.h>
#include <trilume/io/image_file.h>
#include <trilume/io/mesh_file.h>
#include <trilume/mesh/measure.h>
#include <trilume/render/render.h>

using namespace trilume;

namespace {

Mesh make_triangle(Context& context) {
  const std::array<Vec3f, 3> positions{{{0, 0, 0}, {2, 0, 0}, {0, 0, 1}}};
  const std::array<Vec3i, 1> triangles{{{0, 1, 2}}};
  return make_mesh(context, host_view(positions), host_view(triangles));
}

}  // namespace

int main(int count, char** arguments) {
  try {
    Context context(best_device());
    Mesh mesh = count > 1 ? load_mesh(context, arguments[1]) : make_triangle(context);
    std::cout << "Trilume " << version() << " on " << context.device().name() << ": the area is "
              << area(context, mesh) << '\n';
    if (count > 2) {
      const Scene scene(context, std::move(mesh));
      save_image(context, render(context, scene, make_camera(context, scene)).color, arguments[2]);
    }
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
