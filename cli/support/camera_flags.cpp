#include "support/camera_flags.h"

#include <fmt/format.h>

#include "support/values.h"

namespace trilume::cli {

void add_camera_flags(std::vector<Flag>& options, std::string_view subject, CameraOptions& camera,
                      bool& is_given) {
  const auto given = [&camera, &is_given]() -> CameraOptions& {
    is_given = true;
    return camera;
  };
  options.insert(
      options.end(),
      {{"--size", "WxH", "Of pictures, in pixels (default 1280x960)",
        [given](Text t) {
          const Vec2i size = parse_size(t);
          given().width = size.x;
          given().height = size.y;
        }},
       {"--eye", "X,Y,Z",
        fmt::format("Where the camera stands (default: so as to frame the {})", subject),
        [given](Text t) { given().eye = parse_vector(t); }},
       {"--look-at", "X,Y,Z", fmt::format("What it looks at (default: the {}'s middle)", subject),
        [given](Text t) { given().look_at = parse_vector(t); }},
       {"--fov", "DEG", "The vertical field of view (default 30)",
        [given](Text t) { given().fov = parse_number(t); }}});
}

}  // namespace trilume::cli
