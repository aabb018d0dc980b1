// Estimates the cost of a scene file's run, so that a device can be chosen before one is started.

#include <algorithm>

#include "trilume/io/numbered_name.h"
#include "trilume/mesh/measure.h"
#include "trilume/softbody/files.h"

#include "io/toml/toml_value.h"
#include "softbody/state.h"

namespace trilume::softbody {
namespace {

constexpr double seconds_per_point_step = 2.5e-7;
constexpr double seconds_to_sample_point = 2e-5;
constexpr double seconds_per_picture_sample = 2e-7;
/// An implicit step costs about as much as this many others.
constexpr double implicit_step_cost = 200;

/// A pipe is not small, since it can be read only once.
bool has_only_small_files(const TomlValue& node) {
  constexpr std::uintmax_t most_bytes = 16 << 20;
  if (node.is_list()) return std::ranges::all_of(node.items(), has_only_small_files);
  if (node.is_table()) return std::ranges::all_of(node.entries(), has_only_small_files);
  if (!node.is_text()) return true;
  std::error_code error;
  const std::filesystem::path path = node.file().parent_path() / node.text();
  if (std::filesystem::is_other(path, error)) return false;
  return !std::filesystem::is_regular_file(path, error) ||
         std::filesystem::file_size(path, error) <= most_bytes;
}

double seconds_to_simulate(Context& host, const World& world) {
  double points = 0;
  double step = 1 / world.fps;
  for (const Body& body : world.bodies) {
    const Vec3d cells = triangle_bounds(host, *body.mesh).size() / body.spacing;
    points += 0.5 * cells.x * cells.y * cells.z;
    if (world.integrator != Integrator::implicit)
      step = std::min(step, 0.5 * body.spacing / sound_speed(body.material));
  }
  const double step_cost = world.integrator == Integrator::implicit ? implicit_step_cost
                           : world.integrator == Integrator::rk4    ? 4
                                                                    : 1;
  const double steps = world.duration / world.time_step.value_or(step);
  return points * (seconds_to_sample_point + seconds_per_point_step * step_cost * steps);
}

double seconds_to_render(const WorldFile& read, const OutputFiles& outputs) {
  const bool draws_all = !outputs.video.empty() || NumberedName::parse(outputs.picture);
  const Index pictures = draws_all ? frame_count(read.world) : outputs.picture.empty() ? 0 : 1;
  return seconds_per_picture_sample * static_cast<double>(pictures) * read.film.samples *
         read.film.camera.width * read.film.camera.height;
}

}  // namespace

double SceneFile::estimate_seconds(const OutputFiles& outputs) const {
  // The run itself will name any fault, and the CPU gets there soonest.
  try {
    if (!has_only_small_files(*root_)) return INFINITY;
    Context host(
        {.threads = 1, .memory_limit = memory_limit_, .on_warning = [](const std::string&) {}});
    SceneFile on_host = *this;
    on_host.loaded_.reset();
    const WorldFile& read = on_host.load(host);
    return seconds_to_simulate(host, read.world) + seconds_to_render(read, outputs);
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace trilume::softbody
