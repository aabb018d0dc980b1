// A whole scene file.

#include <algorithm>

#include "trilume/render/render.h"

#include "core/text.h"
#include "softbody/files/scene_reader.h"

namespace trilume::softbody {
namespace {

Ground read_ground(const TomlValue& node) {
  node.allow({"height", "friction", "temperature"});
  Ground ground;
  node.take("height", ground.height);
  node.take("friction", ground.friction);
  node.take("temperature", ground.temperature, std::mem_fn(&TomlValue::number));
  return checked(node, ground);
}

FilmOptions read_camera(const TomlValue& node) {
  node.allow({"eye", "look_at", "fov", "size", "samples"});
  FilmOptions film;
  for (const TomlValue& entry : node.entries()) {
    const std::string& key = entry.key();
    if (key == "eye") film.camera.eye = entry.vector();
    if (key == "look_at") film.camera.look_at = entry.vector();
    if (key == "fov") film.camera.fov = entry.number();
    if (key == "samples") film.samples = static_cast<int>(entry.whole(1, max_render_samples));
    if (key == "size") {
      if (!entry.is_list() || entry.items().size() != 2)
        entry.refuse_as_not("a width and a height, as in [1920, 1080]");
      film.camera.width = static_cast<int>(entry.items()[0].whole(1, max_camera_side));
      film.camera.height = static_cast<int>(entry.items()[1].whole(1, max_camera_side));
    }
    at_line_of(entry, [&] { validate(film); });
  }
  return film;
}

/// In TOML, a key that is added at the end of a file falls into the last table.
void refuse_stray_keys(const TomlValue& node) {
  const TomlValue::Names keys{"duration", "fps", "gravity", "integrator", "time_step", "ground"};
  if (node.is_list()) std::ranges::for_each(node.items(), refuse_stray_keys);
  if (!node.is_table()) return;
  const bool may_have_them = node.line() == 0 || node.key() == "materials";
  for (const TomlValue& entry : node.entries()) {
    if (!may_have_them && std::ranges::count(keys, entry.key()) > 0)
      entry.refuse(entry.key() + " belongs to the whole scene, so it must come before any table");
    refuse_stray_keys(entry);
  }
}

void require_distinct_names(const TomlValue& scene, const std::vector<Body>& bodies) {
  for (auto body = bodies.begin(); body != bodies.end(); ++body) {
    if (body->name.empty() || std::ranges::find(bodies, body->name, &Body::name) == body) continue;
    scene.at("bodies").items()[body - bodies.begin()].at("name").refuse(
        "another body is already named " + excerpt(body->name));
  }
}

}  // namespace

WorldFile read_world(Context& context, const TomlValue& scene, const Overrides& overrides) {
  scene.allow({"duration", "fps", "gravity", "integrator", "time_step", "ground", "materials",
               "bodies", "obstacles", "heaters", "camera"});
  refuse_stray_keys(scene);
  WorldFile read;
  World& world = read.world;
  scene.take("duration", world.duration);
  scene.take("fps", world.fps);
  scene.take("gravity", world.gravity, std::mem_fn(&TomlValue::vector));
  scene.take("integrator", world.integrator, [](const TomlValue& node) {
    return static_cast<Integrator>(node.choice(integrator_names));
  });
  scene.take("time_step", world.time_step, std::mem_fn(&TomlValue::number));
  scene.take("ground", world.ground, read_ground);
  scene.take("camera", read.film, read_camera);
  world.heaters = read_list(scene, "heaters", read_heater);

  SceneReader reader{context};
  reader.files.paths = {scene.file()};
  if (const TomlValue* materials = scene.find("materials")) {
    for (const TomlValue& node : materials->entries())
      reader.materials[node.key()] = read_named_material(node);
  }
  world.bodies =
      read_list(scene, "bodies", [&](const TomlValue& node) { return read_body(reader, node); });
  world.obstacles = read_list(scene, "obstacles",
                              [&](const TomlValue& node) { return read_obstacle(reader, node); });
  if (world.bodies.empty()) scene.refuse("the scene has no [[bodies]]");
  require_distinct_names(scene, world.bodies);
  world = checked(scene, std::move(world));
  read.files = std::move(reader.files.paths);
  apply_overrides(overrides, world);
  apply_overrides(overrides, read.film);
  return read;
}

void refuse_body(const TomlValue& scene, const BodyError& error) {
  const TomlValue& body = scene.at("bodies").items().at(error.body);
  const TomlValue* field =
      error.field == "mesh" ? &body.one_of({"mesh", "shape"}) : body.find(error.field);
  if (field == nullptr) body.refuse(error.what());
  (field->is_list() ? field->items().at(error.item) : *field).refuse(error.what());
}

WorldFile load_world(Context& context, const std::filesystem::path& path) {
  return read_world(context, TomlValue::read(path));
}

}  // namespace trilume::softbody
