#include "commands/photon_pictures.h"

#include <algorithm>

#include <fmt/format.h>

#include "trilume/io/image_file.h"

#include "support/camera_flags.h"
#include "support/values.h"

namespace trilume::cli {
namespace {

OutputFile* open_picture(Job& job, const std::optional<std::filesystem::path>& path) {
  if (!path) return nullptr;
  OutputFile& file = job.open_output(*path);
  require_image_format(file, ScalarType::uint8);
  return &file;
}

}  // namespace

void PhotonPictures::add_options(std::vector<Flag>& options) {
  options.insert(
      options.end(),
      {{"--display", "PNG", "Draw an event, and any tracks that --track-count asks for",
        [this](Text t) { display_path_ = t; }},
       {"--event", "ID", "The event to draw (default: the first)",
        [this](Text t) { event_ = parse_count(t); }},
       {"--color-by", "NAME", "charge or time (default charge)",
        [this](Text t) { color_by_ = parse_choice<photon::ColorBy>(t, {"charge", "time"}); }},
       {"--hybrid", "PNG", "Draw the detector by the light of a point",
        [this](Text t) { hybrid_path_ = t; }},
       {"--light", "X,Y,Z", "Where that point is", [this](Text t) { light_ = parse_vector(t); }},
       {"--light-photons", "N", "Its photons of each colour (default 1e6)",
        [this](Text t) { light_photons_ = parse_large_count(t); }}});
  add_camera_flags(options, "detector", camera_, camera_is_set_);
  options.push_back({"--up", "X,Y,Z", "The direction that is up (default z)", [this](Text t) {
                       camera_.up = parse_vector(t);
                       camera_is_set_ = true;
                     }});
}

void PhotonPictures::open(Job& job, bool is_shard) {
  if ((event_ || color_by_) && !has_display())
    throw UsageError("--event and --color-by need --display");
  if ((light_ || light_photons_) && !has_hybrid())
    throw UsageError("--light and --light-photons need --hybrid");
  if (has_hybrid() && !light_) throw UsageError("--hybrid needs --light");
  if (camera_is_set_ && !has_display() && !has_hybrid())
    throw UsageError("a camera needs --display or --hybrid");
  if (is_shard && has_display()) throw UsageError("--display needs a whole run, not a shard");
  as_usage([&] { validate(camera_); });
  display_file_ = open_picture(job, display_path_);
  hybrid_file_ = open_picture(job, hybrid_path_);
}

double PhotonPictures::seconds_to_draw() const {
  const double megapixels = 1e-6 * camera_.width * camera_.height;
  return (has_display() ? 5 * megapixels : 0) +
         (has_hybrid()
              ? 30 * megapixels + 3e-6 * static_cast<double>(light_photons_.value_or(1'000'000))
              : 0);
}

bool PhotonPictures::shows(std::int32_t event) {
  if (!event_) event_ = event;
  return event == *event_;
}

void PhotonPictures::keep_tracks(Context& context, const photon::Photons& tracks) {
  const std::vector<std::int32_t> events = to_host(context, tracks.event);
  const auto first = std::ranges::find_if(events, [&](std::int32_t event) { return shows(event); });
  const auto last =
      std::find_if(first, events.end(), [&](std::int32_t event) { return !shows(event); });
  const auto append = [&](auto& kept, const auto& array) {
    const auto part = to_host(context, array.view().subview(first - events.begin(), last - first));
    kept.insert(kept.end(), part.begin(), part.end());
  };
  append(positions_, tracks.position);
  append(wavelengths_, tracks.wavelength);
  append(steps_, tracks.step);
}

photon::Watchers PhotonPictures::watchers(Context& context, const photon::Detector& detector,
                                          bool with_tracks) {
  if (!has_display()) return {};
  photon::Watchers watchers{[&](const photon::Channels& channels) {
    if (channel_values_) return;
    const std::vector<std::int32_t> events = to_host(context, channels.event);
    const auto found =
        std::ranges::find_if(events, [&](std::int32_t event) { return shows(event); });
    if (found != events.end())
      channel_values_ = channel_values(context, detector, channels, *found,
                                       color_by_.value_or(photon::ColorBy::charge));
  }};
  if (with_tracks)
    watchers.tracks = [&](const photon::Photons& tracks) { keep_tracks(context, tracks); };
  return watchers;
}

void PhotonPictures::draw(Job& job, const photon::Detector& detector, std::uint64_t seed) {
  if (!has_display() && !has_hybrid()) return;
  Context& context = job.context();
  const Camera camera = make_camera(context, detector.scene(), camera_);
  if (display_file_ != nullptr) {
    if (event_ && !channel_values_ && !detector.channel_ids().empty())
      job.warn(fmt::format("event {} has no channels to show", *event_));
    const Buffer<Vec3d> positions = to_device(context, positions_);
    const Buffer<float> wavelengths = to_device(context, wavelengths_);
    const Buffer<std::int32_t> steps = to_device(context, steps_);
    const photon::DisplayOptions options{
        .channel_values = channel_values_.value_or(std::vector<double>()),
        .tracks = {.position = positions, .wavelength = wavelengths, .step = steps}};
    write_image(context, render_event(context, detector, camera, options), *display_file_);
  }
  if (hybrid_file_ != nullptr) {
    photon::HybridOptions options{.light = light_.value_or(Vec3d{}), .seed = seed};
    options.photons = light_photons_.value_or(options.photons);
    write_image(context, render_hybrid(context, detector, camera, options).color, *hybrid_file_);
  }
  job.end_stage("draw");
}

}  // namespace trilume::cli
