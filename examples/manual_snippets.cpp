// The manual's C++ snippets for images, models, views and soft bodies, on files that it writes.

#include <fstream>
#include <iostream>

#include "trilume/core/error.h"
#include "trilume/image/filter.h"
#include "trilume/io/image_file.h"
#include "trilume/io/mesh_file.h"
#include "trilume/io/model_file.h"
#include "trilume/mesh/shapes.h"
#include "trilume/model/pose.h"
#include "trilume/render/orbit.h"
#include "trilume/render/render.h"
#include "trilume/softbody/files.h"

using namespace trilume;

namespace {

void write_inputs(Context& context) {
  save_mesh(context, make_box(context, {0.2, 0.05, 0.05}), "beam.obj");
  save_mesh(context, make_box(context, {1, 1, 1}), "model.obj");
  save_mesh(context, make_box(context, {1, 1, 1}), "model.glb");
  const Scene scene(context, load_mesh(context, "model.obj"));
  const Camera camera = make_camera(context, scene, {.width = 64, .height = 48});
  save_image(context, render(context, scene, camera).color, "photo.jpg");
  std::ofstream("ball.toml") << R"(
camera = { size = [64, 36] }
[[bodies]]
shape = { type = "icosphere", radius = 0.1, subdivisions = 2 }
spacing = 0.025
material = "jelly"
)";
}

void blur(Context& context) {
  const Image<std::uint8_t> photo = load_image(context, "photo.jpg");
  save_image(context, filter(context, photo, Filter::gaussian(1.5)), "soft.png");
}

void polish(Context& context) {
  Model model = load_model(context, "model.glb");
  if (!model.animations.empty()) pose(model, 0.5);
  model.materials.at(0).roughness = 0.3f;
  const Scene scene(context, model);  // with one instance for each placement
  save_model(context, model, "polished.glb");
  std::cout << scene.instances().size() << " instances\n";
}

void draw_views(Context& context) {
  const Scene scene(context, load_mesh(context, "model.obj"));
  const auto cameras =
      make_cameras(context, scene, {.width = 64, .height = 64}, {.views = 8, .seed = 7});
  const Rendering views =
      render_views(context, scene, cameras, {.depth = true, .transparent = true});
  // views.depth.values() is 8 x 64 x 64 floats, on the context's device.
  const RenderedView last = views.view(views.view_count - 1);  // last.depth is 64 x 64 of them
  std::cout << last.depth.size() << " depths\n";
}

void bend(Context& context) {
  using namespace trilume::softbody;

  Body beam{.mesh = std::make_shared<Mesh>(load_mesh(context, "beam.obj")),
            .spacing = 0.01,
            .material = preset("rubber"),
            .pins = {{.box = {{-1, -1, -1}, {0, 1, 1}}}}};
  Simulation simulation(context, {.bodies = {beam}});
  simulation.advance_to(context, 0.05);
  save_mesh(context, *simulation.surface(context, 0), "bent.obj");
}

void film_a_ball(Context& context) {
  using namespace trilume::softbody;

  WorldFile scene = load_world(context, "ball.toml");
  Simulation simulation(context, scene.world);
  Film film(context, simulation, scene.film);
  simulation.advance_to(context, 0.3);
  save_image(context, film.render(context, simulation), "ball.png");
}

}  // namespace

int main() {
  try {
    Context context(best_device());
    write_inputs(context);
    blur(context);
    polish(context);
    draw_views(context);
    bend(context);
    film_a_ball(context);
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
