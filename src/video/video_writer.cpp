#include "trilume/video/video_writer.h"

#include <cmath>

#include "trilume/image/filter.h"
#include "trilume/io/image_file.h"
#include "trilume/io/output_guard.h"

#include "core/require.h"
#include "core/text.h"
#include "image/pixels.h"
#include "image/scratch_image.h"
#include "io/image/image_writer.h"
#include "video/frame_encoder.h"
#include "video/yuv.h"

namespace trilume {

using namespace video;

namespace {

constexpr std::string_view video_names = "the name must end in .mp4, .mov, .mkv, .webm or .y4m";

bool names_picture(const OutputFile& file) {
  using enum ImageFormat;
  const std::optional<ImageFormat> format = format_of_extension(file.extension());
  return format == png || format == jpeg || format == webp || format == tiff || format == exr;
}

}  // namespace

class VideoWriter::State {
 public:
  State(const std::filesystem::path& path, VideoInfo like) : like_(std::move(like)), file_(path) {
    if (names_picture(file_)) return;
    const bool is_y4m =
        file_.extension() == ".y4m" || (file_.extension().empty() && file_.is_stream());
    encoder_ = is_y4m ? make_y4m_encoder(file_, like_) : make_ffmpeg_encoder(file_, like_);
    if (!encoder_)
      throw FileError(path, fmt::format("{}, or in .png, .jpg, .webp, .tif or .exr for one frame",
                                        video_names));
  }

  void write(Context& context, const ImageView& image, std::optional<double> given_time) {
    const double time = given_time.value_or(frames_ == 0 ? 0 : last_time_ + 1 / like_.fps);
    require_next(context, image, time);
    has_failed_ = true;  // until the frame is whole
    if (encoder_) {
      if (frames_ == 0) layout_ = encoder_->start(image.width, image.height, time);
      encoder_->write(context, to_planes(context, image), time);
    } else {
      write_image(context, image, file_);
    }
    like_.width = image.width;
    like_.height = image.height;
    has_failed_ = false;
    last_time_ = time;
    ++frames_;
  }

  void finish() {
    require_open();
    require(frames_ > 0, "VideoWriter: a video needs at least one frame");
    is_open_ = false;
    if (encoder_) encoder_->end();
    file_.commit();
  }

  void keep_partial(const Context& context) {
    if (!is_open_ || frames_ == 0 || !encoder_) return;
    try {
      if (has_failed_ && (file_.is_stream() || !encoder_->whole_bytes())) return;
      if (!file_.is_stream()) file_.make_partial(encoder_->whole_bytes());
      has_failed_ = false;
      finish();
      if (!file_.is_stream())
        context.warn(fmt::format("the {} frames so far are kept in {}", frames_,
                                 printable(file_.name().native())));
    } catch (const FileError& error) {
      context.warn(error.what());
    }
  }

 private:
  void require_open() const {
    require(is_open_ && !has_failed_, "VideoWriter: it has been finished, or has failed");
  }

  void require_next(const Context& context, const ImageView& image, double time) const {
    constexpr std::string_view function = "VideoWriter";
    constexpr int most_side = 1 << 14;
    require_open();
    if (!encoder_ && frames_ > 0)
      throw FileError(file_.name(),
                      fmt::format("a picture holds one frame; for more, {}", video_names));
    image.device.is_cpu() ? require_valid_image(image, function, "the frame")
                          : require_image(context, image, function, "the frame");
    require(image.type != ScalarType::float32 && image.count == 1,
            "VideoWriter: a frame must be one image of uint8 or uint16, not {} of {}", image.count,
            name_of(image.type));
    require(std::max(image.width, image.height) <= most_side,
            "VideoWriter: the frame is {}x{}, and the limit is {} on a side", image.width,
            image.height, most_side);
    require(frames_ == 0 || (image.width == like_.width && image.height == like_.height),
            "VideoWriter: frame {} is {}x{}, but the first is {}x{}", frames_, image.width,
            image.height, like_.width, like_.height);
    require(std::fabs(time) < 1e12, "VideoWriter: the time of frame {} is {}", frames_, time);
  }

  std::string_view to_planes(Context& context, ImageView image) {
    if (on_device_.device() != context.device() || on_device_.empty()) {
      on_device_ = {context, layout_.bytes()};
      uploaded_ = {};
      flat_ = {};
      narrowed_ = {};
    }
    image = flat_.flattened(context, uploaded_.on_device(context, image), 0);
    if (image.type == ScalarType::uint16) {
      const MutableImageView bytes =
          narrowed_.make(context, ScalarType::uint8, image.width, image.height, image.channels);
      filter(context, image, Filter::kernel(1, {1.0 / 257}), bytes);
      image = bytes;
    }
    rgb_to_yuv(context, image, layout_, on_device_.data());
    const std::byte* planes = on_device_.data();
    if (!context.device().is_cpu()) {
      on_host_.resize(layout_.bytes());
      copy(context, on_device_.view(), host_view(on_host_));
      planes = on_host_.data();
    }
    return {reinterpret_cast<const char*>(planes), on_device_.size_bytes()};
  }

  VideoInfo like_;
  OutputFile file_;
  /// This is null when the file is a single picture.
  std::unique_ptr<FrameEncoder> encoder_;
  FrameLayout layout_;
  ScratchImage uploaded_;
  ScratchImage flat_;
  ScratchImage narrowed_;
  Buffer<std::byte> on_device_;
  std::vector<std::byte> on_host_;
  Index frames_ = 0;
  double last_time_ = 0;
  bool is_open_ = true;
  bool has_failed_ = false;
};

VideoWriter::VideoWriter(const std::filesystem::path& path, const VideoInfo& like) {
  require(like.fps >= 1e-6 && like.fps <= 1e9, "VideoWriter: fps must be from 1e-6 to 1e9, not {}",
          like.fps);
  require(like.pixel_aspect >= 0.01 && like.pixel_aspect <= 100,
          "VideoWriter: pixel_aspect must be from 0.01 to 100, not {}", like.pixel_aspect);
  require_distinct({path}, {like.sound_file});
  state_ = std::make_unique<State>(path, like);
}

VideoWriter::VideoWriter(VideoWriter&&) noexcept = default;
VideoWriter& VideoWriter::operator=(VideoWriter&&) noexcept = default;
VideoWriter::~VideoWriter() = default;

void VideoWriter::write(Context& context, const ImageView& image, std::optional<double> time) {
  state_->write(context, image, time);
}

void VideoWriter::finish() { state_->finish(); }
void VideoWriter::keep_partial(const Context& context) { state_->keep_partial(context); }

}  // namespace trilume
