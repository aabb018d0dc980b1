#pragma once

#include <optional>

#include "trilume/photon/display.h"

#include "photon/files/file_run.h"
#include "support/job.h"

namespace trilume::cli {

/// The event display and the hybrid picture of `photons`.
class PhotonPictures {
 public:
  void add_options(std::vector<Flag>& options);

  /// Throws for options that are wrong or at odds.
  void open(Job& job, bool is_shard);
  bool has_display() const { return display_path_.has_value(); }
  bool has_hybrid() const { return hybrid_path_.has_value(); }
  /// About how long one core takes.
  double seconds_to_draw() const;

  /// They keep what the display needs of the run.
  photon::Watchers watchers(Context& context, const photon::Detector& detector, bool with_tracks);
  /// Without the commit.
  void draw(Job& job, const photon::Detector& detector, std::uint64_t seed);

 private:
  /// Whether an event is the one to show, which is the first unless one was named.
  bool shows(std::int32_t event);
  void keep_tracks(Context& context, const photon::Photons& tracks);

  std::optional<std::filesystem::path> display_path_;
  std::optional<std::filesystem::path> hybrid_path_;
  OutputFile* display_file_ = nullptr;
  OutputFile* hybrid_file_ = nullptr;
  CameraOptions camera_;
  bool camera_is_set_ = false;
  std::optional<photon::ColorBy> color_by_;
  std::optional<std::int32_t> event_;
  std::optional<Vec3d> light_;
  std::optional<Index> light_photons_;

  std::optional<std::vector<double>> channel_values_;
  std::vector<Vec3d> positions_;
  std::vector<float> wavelengths_;
  std::vector<std::int32_t> steps_;
};

}  // namespace trilume::cli
