// The main job through the library: a mesh file to a picture and a depth map.
//
//     render_depth model.obj model.png depth.npy

#include <iostream>

#include "trilume/core/error.h"
#include "trilume/io/image_file.h"
#include "trilume/io/mesh_file.h"
#include "trilume/render/render.h"

using namespace trilume;

int main(int count, char** arguments) {
  if (count != 4) {
    std::cerr << "usage: render_depth MODEL.obj PICTURE.png DEPTH.npy\n";
    return 2;
  }
  try {
    Context context(best_device());
    context.on_warning([](const std::string& message) { std::cerr << message << '\n'; });
    const Scene scene(context, load_mesh(context, arguments[1]));
    const Camera camera = make_camera(context, scene, {.width = 640, .height = 480});
    const Rendering result = render(context, scene, camera, {.depth = true});
    save_image(context, result.color, arguments[2]);
    save_image(context, result.depth, arguments[3]);
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
