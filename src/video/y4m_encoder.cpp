#include <cmath>

#include <fmt/format.h>

#include "core/text.h"
#include "video/frame_encoder.h"

namespace trilume::video {
namespace {

class Y4mEncoder final : public FrameEncoder {
 public:
  Y4mEncoder(OutputFile& file, const VideoInfo& like) : file_(file), like_(like) {}

  FrameLayout start(int width, int height, double time) override {
    const auto [frames, seconds] = to_rational(like_.fps);
    const auto [across, down] = to_rational(like_.pixel_aspect);
    file_.write(fmt::format("YUV4MPEG2 W{} H{} F{}:{} Ip A{}:{} C420jpeg XCOLORRANGE=LIMITED\n",
                            width, height, frames, seconds, across, down));
    next_time_ = time;
    FrameLayout layout{width, height};
    layout.set_chroma("420");
    return layout;
  }

  void write(const Context& context, std::string_view planes, double time) override {
    const bool is_off_beat = std::fabs(time - next_time_) * like_.fps > 0.5;
    if ((is_off_beat || !like_.sound_file.empty()) && !std::exchange(has_warned_, true))
      context.warn(
          at_line(file_.name(), 0, "Y4M has a fixed rate and no sound; MP4 would keep both"));
    next_time_ += 1 / like_.fps;
    file_.write("FRAME\n");
    file_.write(planes);
    whole_bytes_ = lseek(file_.descriptor(), 0, SEEK_CUR);
  }

  void end() override {}
  std::optional<Index> whole_bytes() const override { return whole_bytes_; }

 private:
  OutputFile& file_;
  const VideoInfo& like_;
  double next_time_ = 0;
  Index whole_bytes_ = 0;
  bool has_warned_ = false;
};

}  // namespace

std::pair<Index, Index> to_rational(double ratio) {
  // This takes the convergents of the continued fraction, until one is close enough.
  std::pair<Index, Index> before{0, 1};
  std::pair<Index, Index> best{1, 0};
  for (double rest = ratio;; rest = 1 / (rest - std::floor(rest))) {
    const auto whole = static_cast<Index>(rest);
    before = std::exchange(
        best, {whole * best.first + before.first, whole * best.second + before.second});
    const double reached = static_cast<double>(best.first) / static_cast<double>(best.second);
    if (std::fabs(reached - ratio) <= 1e-8 * ratio) return best;
  }
}

std::unique_ptr<FrameEncoder> make_y4m_encoder(OutputFile& file, const VideoInfo& like) {
  return std::make_unique<Y4mEncoder>(file, like);
}

}  // namespace trilume::video
