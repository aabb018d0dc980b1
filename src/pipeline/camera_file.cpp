#include "trilume/pipeline/camera_file.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "ar/files/camera_keys.h"
#include "core/require.h"
#include "core/text.h"
#include "io/file/input_file.h"
#include "io/text/nesting.h"
#include "io/text/whole_text.h"
#include "pipeline/settings.h"
#include "pipeline/view_writer.h"
#include "render/camera/frame.h"

namespace trilume {
namespace {

constexpr int cameras_version = 1;

/// An object that keeps its order is searched key by key, which is slow for a file with many.
using CameraJson = nlohmann::json;

const CameraJson no_field;

/// Gives null for a key that is missing.
const CameraJson& field(const CameraJson& object, const char* key) {
  return object.contains(key) ? object[key] : no_field;
}

template <std::size_t side>
auto read_matrix(const CameraJson& object, const char* key, std::string_view prefix) {
  const auto is_list = [](const CameraJson& list) {
    return list.is_array() && list.size() == side;
  };
  const auto is_row = [&](const CameraJson& row) {
    return is_list(row) && std::ranges::all_of(row, &CameraJson::is_number);
  };
  const CameraJson& rows = field(object, key);
  require(is_list(rows) && std::ranges::all_of(rows, is_row), "{}{} must be {} rows of {} numbers",
          prefix, key, side, side);
  return rows.get<std::array<std::array<double, side>, side>>();
}

int read_side(const CameraJson& root, const char* key) {
  const CameraJson& side = field(root, key);
  require(side.is_number() && side >= 1 && side <= max_camera_side && side == side.get<int>(),
          "{} must be a whole number from 1 to {}", key, max_camera_side);
  return side.get<int>();
}

/// Gathers the scalars of a value and of the lists in it, and the objects among them.
void flatten_value(const CameraJson& value, std::vector<std::string>& words,
                   std::vector<const CameraJson*>& objects) {
  if (value.is_object()) {
    objects.push_back(&value);
  } else if (value.is_array()) {
    for (const CameraJson& item : value) flatten_value(item, words, objects);
  } else {
    words.push_back(value.is_string() ? value.get<std::string>() : value.dump());
  }
}

/// Views are drawn through a pinhole, so a key that describes any other lens must not be passed
/// over.
void refuse_distortion(const std::string& name, const CameraJson& value, std::string_view prefix,
                       bool is_within_distortion) {
  const std::string key = ar::plain_key(name);
  if (ar::is_about_other_things(key)) return;
  std::vector<std::string> words;
  std::vector<const CameraJson*> objects;
  flatten_value(value, words, objects);
  const bool names_model =
      key.ends_with("model") || key.ends_with("type") || key == "lens" || key == "projection";
  const ar::NamedLens lens = names_model && words.size() == 1
                                 ? ar::lens_named(ar::plain_key(words[0]))
                                 : ar::NamedLens::unknown;
  const bool is_fisheye = key.find("fisheye") != std::string::npos && (value == true || value == 1);
  if (is_fisheye || lens == ar::NamedLens::fisheye || lens == ar::NamedLens::other ||
      ar::distortion_hint(key, words, is_within_distortion) != ar::DistortionHint::none) {
    throw ArgumentError(fmt::format(
        "{}{} describes a lens's distortion or projection, but views are drawn through a "
        "plain pinhole; remove the key to accept that",
        prefix, excerpt(name)));
  }
  const bool holds_distortion = is_within_distortion || key == "d" || key == "dist" ||
                                ar::distortion_hint(key) == ar::DistortionHint::strong;
  for (const CameraJson* object : objects) {
    for (const auto& [inner, part] : object->items())
      refuse_distortion(inner, part, prefix, holds_distortion);
  }
}

/// Other keys than `known` are for other programs, unless they nearly match one, or hold
/// distortion.
void check_other_keys(const CameraJson& object, std::initializer_list<std::string_view> known,
                      std::string_view prefix) {
  if (!object.is_object()) return;
  for (const auto& [name, value] : object.items()) {
    if (std::ranges::count(known, name) > 0) continue;
    for (const std::string_view meant : known) {
      require(!ar::nearly_matches(ar::plain_key(name), ar::plain_key(meant)),
              "{}the key {} is not read; if it means '{}', call it that, and otherwise remove it",
              prefix, excerpt(name), meant);
    }
    refuse_distortion(name, value, prefix, /*is_within_distortion=*/false);
  }
}

/// A camera may repeat what the file gives for all of them, but cannot have its own.
void check_camera_keys(const CameraJson& camera, const CameraJson& root, std::string_view prefix) {
  check_other_keys(camera, {"K", "world_to_camera", "eye", "width", "height", "normalization"},
                   prefix);
  for (const char* key : {"width", "height", "normalization"}) {
    require(field(camera, key).is_null() || field(camera, key) == field(root, key),
            "{}its {} is not the file's; all the cameras of a file share one", prefix, key);
  }
}

/// Throws ArgumentError.
std::vector<Camera> cameras_in(const CameraJson& root) {
  const CameraJson& version = field(root, "trilume_cameras");
  require(version.is_null() || version == cameras_version,
          "these cameras are from a later version of Trilume");
  const CameraJson& list = field(root, "cameras");
  require(list.is_array() && !list.empty(), "there is no list of cameras under \"cameras\"");
  check_other_keys(root, {"trilume_cameras", "width", "height", "normalization", "cameras"}, "");
  const int width = read_side(root, "width");
  const int height = read_side(root, "height");
  std::vector<Camera> cameras;
  for (const CameraJson& given : list) {
    const std::string name = fmt::format("camera {}", cameras.size());
    check_camera_keys(given, root, name + ": ");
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

CameraSet load_cameras(const std::filesystem::path& path, std::size_t memory_limit) {
  const InputFile file = open_text(path);
  const WholeText whole(HostMemory(memory_limit), file, {.per_word = 64, .per_container = 64});
  const std::string& text = whole.text;
  require_shallow_json(file.name(), text);
  try {
    const CameraJson root = CameraJson::parse(text);
    CameraSet set{.cameras = cameras_in(root), .file = path};
    if (!field(root, "normalization").is_null())
      set.normalization = {read_matrix<4>(root, "normalization", "")};
    validate(set);
    return set;
  } catch (const CameraJson::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte - 1);
    throw ParseError(file.name(), 1 + std::ranges::count(before, '\n'), "the JSON is malformed");
  } catch (const CameraJson::out_of_range&) {
    throw ParseError(file.name(), 0, "a number is too large");
  } catch (const ArgumentError& error) {
    throw ParseError(file.name(), 0, error.what());
  }
}

}  // namespace trilume
