#include "support/video_input.h"

#include "trilume/video/options.h"

#include "core/text.h"

namespace trilume::cli {

namespace fs = std::filesystem;

Flag VideoInput::inputs_option() {
  const char* help =
      "A video, a TIFF or NPY stack, or pictures or their folder; - for standard input";
  return {"INPUT", "FILE", help, [this](Text text) { paths_.emplace_back(text); }, true, true};
}

void VideoInput::add_flags(std::vector<Flag>& flags) {
  const std::size_t first = flags.size();
  given_.add(flags, options_);
  check_each_flag(std::span(flags).subspan(first), [this] { require_in_range(options_, "video"); });
}

std::vector<fs::path> VideoInput::paths_and(std::vector<fs::path> others) const {
  others.insert(others.begin(), paths_.begin(), paths_.end());
  return others;
}

double VideoInput::estimate_frames() const {
  constexpr double raw_frame_bytes = 1e6;
  constexpr double compressed_frame_bytes = 1e4;
  std::error_code error;
  const fs::path& first = paths_[0];
  if (first == "-" || fs::is_other(first, error)) return INFINITY;
  if (fs::is_directory(first, error))
    return static_cast<double>(std::distance(fs::directory_iterator(first, error), {}));
  const auto bytes = fs::file_size(first, error);
  if (error || paths_.size() > 1) return static_cast<double>(paths_.size());
  const std::string extension = lower_case(first.extension().native());
  const bool is_raw = extension == ".y4m" || extension == ".npy" || extension.starts_with(".tif");
  return static_cast<double>(bytes) / (is_raw ? raw_frame_bytes : compressed_frame_bytes);
}

VideoReader VideoInput::open(Context& context, bool color) {
  options_.color = color;
  options_.srgb = true;
  return {context, paths_, options_};
}

}  // namespace trilume::cli
