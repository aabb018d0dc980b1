#include "trilume/pipeline/camera_file.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/require.h"
#include "io/file/input_file.h"
#include "pipeline/settings.h"
#include "pipeline/view_writer.h"
#include "render/camera/frame.h"

namespace trilume {
namespace {

constexpr int cameras_version = 1;

/// Gives null for a key that is missing.
const Json& field(const Json& object, const char* key) {
  static const Json none;
  return object.contains(key) ? object[key] : none;
}

template <std::size_t side>
auto read_matrix(const Json& object, const char* key, std::string_view prefix) {
  const auto is_list = [](const Json& list) { return list.is_array() && list.size() == side; };
  const auto is_row = [&](const Json& row) {
    return is_list(row) && std::ranges::all_of(row, &Json::is_number);
  };
  const Json& rows = field(object, key);
  require(is_list(rows) && std::ranges::all_of(rows, is_row), "{}{} must be {} rows of {} numbers",
          prefix, key, side, side);
  return rows.get<std::array<std::array<double, side>, side>>();
}

int read_side(const Json& root, const char* key) {
  const Json& side = field(root, key);
  require(side.is_number_integer() && side >= 1 && side <= max_camera_side,
          "{} must be a whole number from 1 to {}", key, max_camera_side);
  return side.get<int>();
}

/// Throws ArgumentError.
std::vector<Camera> cameras_in(const Json& root) {
  const Json& version = field(root, "trilume_cameras");
  require(version.is_null() || version == cameras_version,
          "these cameras are from a later version of Trilume");
  const Json& list = field(root, "cameras");
  require(list.is_array() && !list.empty(), "there is no list of cameras under \"cameras\"");
  const int width = read_side(root, "width");
  const int height = read_side(root, "height");
  std::vector<Camera> cameras;
  for (const Json& given : list) {
    const std::string name = fmt::format("camera {}", cameras.size());
    const CameraMatrix k = read_matrix<3>(given, "K", name + ": ");
    const Matrix4 pose{read_matrix<4>(given, "world_to_camera", name + ": ")};
    Camera camera{.width = width, .height = height, .world_to_camera = pose};
    camera.set_intrinsics(k, name);
    cameras.push_back(camera);
  }
  return cameras;
}

}  // namespace

void validate(const CameraSet& set) {
  require(!set.cameras.empty(), "there are no cameras");
  for (std::size_t i = 0; i < set.cameras.size(); ++i) {
    const Camera& camera = set.cameras[i];
    require_camera(camera, fmt::format("camera {}", i));
    require(camera.width == set.cameras[0].width && camera.height == set.cameras[0].height,
            "camera {}: its size is not that of camera 0", i);
  }
  require(is_affine(set.normalization) && !is_singular(set.normalization),
          "normalization must have an inverse, and a last row of 0, 0, 0, 1");
}

void write_cameras(const CameraSet& set, OutputFile& file) {
  file.write(json_line(Json{{"trilume_cameras", cameras_version},
                            {"width", set.cameras[0].width},
                            {"height", set.cameras[0].height},
                            {"normalization", set.normalization.rows},
                            {"cameras", as_json<Json>(set.cameras)}}));
}

void save_cameras(const CameraSet& set, const std::filesystem::path& path) {
  validate(set);
  OutputFile file(path);
  require_extension(file, ".json");
  write_cameras(set, file);
  file.commit();
}

CameraSet load_cameras(const std::filesystem::path& path) {
  const InputFile file = open_text(path);
  const std::string text = file.read_up_to(0, file.size());
  try {
    const Json root = Json::parse(text);
    CameraSet set{.cameras = cameras_in(root), .file = path};
    if (!field(root, "normalization").is_null())
      set.normalization = {read_matrix<4>(root, "normalization", "")};
    validate(set);
    return set;
  } catch (const Json::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte - 1);
    throw ParseError(file.name(), 1 + std::ranges::count(before, '\n'), "the JSON is malformed");
  } catch (const Json::out_of_range&) {
    throw ParseError(file.name(), 0, "a number is too large");
  } catch (const ArgumentError& error) {
    throw ParseError(file.name(), 0, error.what());
  }
}

}  // namespace trilume
