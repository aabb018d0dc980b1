// Puts a caller's values in place of a scene file's.

#include "trilume/softbody/files.h"

#include "softbody/setup/checks.h"

namespace trilume::softbody {

void apply_overrides(const Overrides& overrides, World& world) {
  world.duration = overrides.duration.value_or(world.duration);
  world.fps = overrides.fps.value_or(world.fps);
  world.integrator = overrides.integrator.value_or(world.integrator);
  if (overrides.time_step) world.time_step = overrides.time_step;
  if (const std::string fault = find_fault(world); !fault.empty()) throw ArgumentError(fault);
}

void apply_overrides(const Overrides& overrides, FilmOptions& film) {
  CameraOptions& camera = film.camera;
  if (overrides.size) {
    camera.width = overrides.size->x;
    camera.height = overrides.size->y;
  }
  if (overrides.eye) camera.eye = overrides.eye;
  if (overrides.look_at) camera.look_at = overrides.look_at;
  camera.fov = overrides.fov.value_or(camera.fov);
  film.samples = overrides.samples.value_or(film.samples);
  validate(film);
}

}  // namespace trilume::softbody
