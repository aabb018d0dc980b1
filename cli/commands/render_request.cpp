#include "commands/render_request.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "trilume/mesh/transform.h"
#include "trilume/render/options.h"

#include "core/text.h"
#include "support/camera_file.h"
#include "support/camera_flags.h"
#include "support/normalize.h"
#include "support/values.h"

namespace trilume::cli {
namespace {

void refuse_if(bool is_wrong, const std::string& cause) {
  if (is_wrong) throw UsageError(cause);
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    items.push_back(lower_case(trimmed(text.substr(start, end - start))));
    start = end + 1;
  }
  return items;
}

std::vector<std::optional<InstanceColor>> parse_colors(Text text) {
  std::vector<std::optional<InstanceColor>> colors;
  for (const std::string& item : split_list(text)) {
    refuse_if(!colors.emplace_back(color_from_text(item)) && item != "own",
              fmt::format("{} is not RRGGBB, RRGGBBAA, white, black or own", excerpt(item)));
  }
  return colors;
}

ResultChoice parse_results(Text text) {
  ResultChoice choice{};
  for (const std::string& item : split_list(text)) choice[find_choice(item, result_names)] = true;
  return choice;
}

Vec2<double> parse_elevation(Text text) {
  const std::vector<double> numbers = parse_numbers(text);
  refuse_if(numbers.empty() || numbers.size() > 2,
            fmt::format("{} is not one angle, or two as in -10,60", excerpt(text)));
  return {numbers.front(), numbers.back()};
}

template <class T>
Json to_json(const Vec3<T>& v) {
  return {v.x, v.y, v.z};
}

Json to_json(const std::optional<Vec3d>& v) { return v ? to_json(*v) : Json(); }

}  // namespace

void RenderRequest::add_options(std::vector<Flag>& options) {
  options.push_back({"--smooth-normals", "", "Interpolate the normal map, as the picture does",
                     [this](Text) { options_.smooth_normals = true; }});
  options.push_back({"--solid-maps", "",
                     "Let maps show surfaces where they are cut out or wholly clear",
                     [this](Text) { options_.solid_maps = true; }});
  options.push_back({"--maps", "LIST",
                     "What an NPZ holds, of color, depth, normals and ids (default depth,normals)",
                     [this](Text t) {
                       archive_results_ = parse_results(t);
                       has_archive_results_ = true;
                     }});
  options.push_back({"--point-radius", "R",
                     "Of the discs that show a point cloud (default: so as to close its gaps)",
                     [this](Text t) { surfels_.radius = parse_number(t); }});
  options.push_back(normalize_option(normalize_));
  add_camera_options(options);
  add_picture_options(options);
}

void RenderRequest::add_camera_options(std::vector<Flag>& options) {
  add_camera_flags(options, "model", camera_, camera_is_set_);
  const auto count_views = [this](bool& chosen) {
    return [this, &chosen](Text t) {
      orbit_.views = parse_integer(t);
      chosen = true;
    };
  };
  options.insert(
      options.end(),
      {{"--up", "X,Y,Z", "The direction that is up (default: y for OBJ and glTF, and otherwise z)",
        [this](Text t) { camera_.up = options_.up = parse_vector(t); }},
       {"--views", "N", "Seeded views from all round the model", count_views(scattered_)},
       {"--seed", "S", "For those views (default 0)",
        [this](Text t) {
          orbit_.seed = parse_seed(t);
          has_seed_ = true;
        }},
       {"--turntable", "N", "Views at equal steps of one turn round the model",
        count_views(turntable_)},
       {"--elevation", "DEG[,DEG]",
        "Their angle above the level, or its range (default -90,90; for a turntable, 22)",
        [this](Text t) { orbit_.elevation = parse_elevation(t); }},
       {"--distance", "D", "Their distance (default: so as to frame the model from every side)",
        [this](Text t) { orbit_.distance = parse_number(t); }},
       {"--use-cameras", "FILE", "Take the views from JSON such as --cameras writes",
        [this](Text t) { camera_file_ = t; }}});
}

void RenderRequest::add_picture_options(std::vector<Flag>& options) {
  const std::size_t first = options.size();
  options.insert(
      options.end(),
      {{"--samples", "N", "For each pixel of the picture (default 8)",
        [this](Text t) { options_.samples = parse_integer(t); }},
       {"--shading", "NAME", "studio, headlight or unlit (default studio)",
        [this](Text t) { shading_ = parse_choice<Shading>(t, choices<Shading>); }},
       {"--floor-height", "H", "Along --up (default: that of the lowest point)",
        [this](Text t) { options_.floor_height = parse_number(t); }},
       {"--no-floor-shadow", "", "Cast no shadow below the model",
        [this](Text) { options_.floor_shadow = false; }},
       {"--no-shadows", "", "Cast no shadows at all", [this](Text) { options_.shadows = false; }},
       {"--background", "COLOR", "RRGGBB, white, black, or R,G,B from 0 to 1",
        [this](Text t) {
          options_.background = parse_color(t, "; for no background, give --transparent");
          has_background_ = true;
        }},
       {"--transparent", "", "An alpha channel in place of the background",
        [this](Text) { options_.transparent = true; }},
       {"--instance-colors", "LIST", "RRGGBB, RRGGBBAA or own, for each mesh or for all",
        [this](Text t) { options_.instance_colors = parse_colors(t); }},
       {"--opacity", "A", "Multiplies the opacity of every surface (default 1)",
        [this](Text t) { opacity_ = to_float(parse_number(t)); }},
       {"--layers", "K", "How many of the nearest surfaces are blended (default 10)",
        [this](Text t) { options_.layers = parse_integer(t); }},
       {"--see-through", "", "Show the inside: short for --shading headlight --opacity 0.3",
        [this](Text) { see_through_ = true; }}});
  for (std::size_t i = first; i < options.size(); ++i) {
    options[i].take = [this, option = options[i]](Text t) {
      picture_option_ = option.names;
      option.take(t);
    };
  }
}

void RenderRequest::settle(std::size_t meshes, bool has_archive, bool has_picture_file) {
  refuse_if(has_archive_results_ && !has_archive, "--maps needs -o NAME.npz or --each");
  refuse_if(has_background_ && options_.transparent, "give either --background or --transparent");
  refuse_if(normalize_ && meshes > 1, "--normalize takes one mesh");
  auto& colors = options_.instance_colors;
  const bool has_picture = has_picture_file || (has_archive && archive_results_[0]);
  refuse_if(!picture_option_.empty() && !has_picture,
            fmt::format("{} shapes the colour picture, so it needs {}", picture_option_,
                        has_archive ? "color in --maps" : "-o NAME.png"));
  if (colors.size() == 1) colors = std::vector(meshes, colors[0]);
  refuse_if(!colors.empty() && colors.size() != meshes,
            fmt::format("--instance-colors has {} colours for {} mesh{}", colors.size(), meshes,
                        meshes == 1 ? "" : "es"));
  options_.shading = shading_.value_or(see_through_ ? Shading::headlight : Shading::studio);
  options_.opacity = opacity_.value_or(see_through_ ? 0.3f : 1);
  if (has_archive) want(archive_results_);
  settle_cameras();
  as_usage([&] { validate(options_); });
  as_usage([&] { validate(surfels_); });
}

void RenderRequest::settle_cameras() {
  refuse_if((scattered_ && turntable_) || (orbits() && camera_file_),
            "give only one of --views, --turntable and --use-cameras");
  refuse_if(has_seed_ && !scattered_, "--seed needs --views");
  refuse_if((orbit_.elevation || orbit_.distance) && !orbits(),
            "--elevation and --distance need --views or --turntable");
  refuse_if(camera_file_ && camera_is_set_,
            "--use-cameras already sets --size, --fov, --eye and --look-at");
  orbit_.orbit = turntable_ ? Orbit::turntable : Orbit::scattered;
  as_usage([&] { orbits() ? validate(camera_, orbit_) : validate(camera_); });
  if (!camera_file_) return;
  SavedCameras saved = read_cameras(*camera_file_);
  given_cameras_ = std::move(saved.cameras);
  if (!normalize_) given_normalization_ = saved.normalization;
  camera_.width = given_cameras_[0].width;
  camera_.height = given_cameras_[0].height;
}

void RenderRequest::want(const ResultChoice& results) {
  options_.color |= results[0];
  options_.depth |= results[1];
  options_.normals |= results[2];
  options_.ids |= results[3];
}

Matrix4 RenderRequest::normalize(Context& context, Mesh& mesh) const {
  if (normalize_) return cli::normalize(context, mesh);
  if (normalizes()) transform(context, given_normalization_, mesh);
  return given_normalization_;
}

std::optional<int> RenderRequest::views() const {
  if (camera_file_) return static_cast<int>(given_cameras_.size());
  return orbits() ? std::optional(orbit_.views) : std::nullopt;
}

std::optional<std::uint64_t> RenderRequest::seed() const {
  return scattered_ ? std::optional(orbit_.seed) : std::nullopt;
}

std::vector<Camera> RenderRequest::cameras(Context& context, const Scene& scene,
                                           std::optional<std::uint64_t> seed) const {
  if (camera_file_) return given_cameras_;
  if (!orbits()) return {make_camera(context, scene, camera_)};
  OrbitOptions orbit = orbit_;
  orbit.seed = seed.value_or(0);
  return make_cameras(context, scene, camera_, orbit);
}

double RenderRequest::seconds_to_draw() const {
  constexpr double seconds_per_sample = 8e-7;
  return seconds_per_sample * camera_.width * camera_.height * views().value_or(1) *
         (options_.color ? options_.samples : 1);
}

Json RenderRequest::settings() const {
  Json maps = Json::array();
  for (std::size_t i = 0; i < result_names.size(); ++i) {
    if (archive_results_[i]) maps.push_back(result_names[i]);
  }
  Json settings = {{"command", "render"},
                   {"format_version", archive_version},
                   {"maps", maps},
                   {"normalize", normalize_},
                   {"smooth_normals", options_.smooth_normals},
                   {"size", {camera_.width, camera_.height}},
                   {"fov", camera_.fov},
                   {"eye", to_json(camera_.eye)},
                   {"look_at", to_json(camera_.look_at)},
                   {"up", to_json(camera_.up)}};
  if (orbits()) settings[turntable_ ? "turntable" : "views"] = orbit_.views;
  if (scattered_) settings["seed"] = orbit_.seed;
  if (orbit_.elevation) settings["elevation"] = {orbit_.elevation->x, orbit_.elevation->y};
  if (orbit_.distance) settings["distance"] = *orbit_.distance;
  if (camera_file_) settings["cameras"] = describe_cameras(given_cameras_);
  if (given_normalization_ != Matrix4{}) settings["normalization"] = given_normalization_.rows;
  if (options_.solid_maps) settings["solid_maps"] = true;
  if (surfels_.radius) settings["point_radius"] = *surfels_.radius;
  if (!options_.color) return settings;
  settings.update({{"samples", options_.samples},
                   {"shading", choice_name(options_.shading)},
                   {"floor_shadow", options_.floor_shadow},
                   {"shadows", options_.shadows},
                   {"background", options_.transparent ? Json() : to_json(options_.background)},
                   {"opacity", options_.opacity},
                   {"layers", options_.layers}});
  if (options_.floor_height) settings["floor_height"] = *options_.floor_height;
  for (const std::optional<InstanceColor>& given : options_.instance_colors) {
    settings["instance_colors"].push_back(given ? Json{to_json(given->color), given->opacity}
                                                : Json());
  }
  return settings;
}

}  // namespace trilume::cli
