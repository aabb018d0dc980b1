#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "trilume/image/image.h"
#include "trilume/render/camera.h"
#include "trilume/softbody/simulation.h"

namespace trilume::softbody {

struct FilmOptions {
  /// Up is +z. Whatever else is left out is chosen to frame the bodies, the obstacles and the
  /// ground beneath them, with room for the motion.
  CameraOptions camera{.width = 1280, .height = 720};
  /// The number of samples for each pixel.
  int samples = 8;
};

/// Throws ArgumentError, naming the option, for a value that is impossible whatever the world.
void validate(const FilmOptions& options);

/// Takes pictures of a simulation with one fixed camera. The ground shows as the shadows on it.
/// While no body breaks or melts, a picture costs only a refit and its rays.
class Film {
 public:
  /// The camera depends only on how the simulation started.
  Film(Context& context, const Simulation& simulation, const FilmOptions& options = {});
  Film(Film&& other) noexcept;
  Film& operator=(Film&& other) noexcept;
  ~Film();

  const Camera& camera() const;
  /// Chooses anew what the options left out of the camera, to frame the obstacles and these
  /// surfaces, one for each body, with no room for motion.
  void reframe(Context& context, const std::vector<std::shared_ptr<const Mesh>>& surfaces);

  /// Draws the simulation as it is now, in three channels of sRGB on the context's device. It
  /// reports progress as "rendering".
  Image<std::uint8_t> render(Context& context, Simulation& simulation);
  /// Does the same from what `Simulation::surface` gave for each body.
  Image<std::uint8_t> render(Context& context,
                             const std::vector<std::shared_ptr<const Mesh>>& surfaces);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace trilume::softbody
