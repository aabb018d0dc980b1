#pragma once

#include "trilume/video/video_writer.h"

#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume {

namespace fs = std::filesystem;

class VideoTest : public DeviceTest {
 protected:
  struct Frame {
    double time;
    int width;
    std::vector<std::uint8_t> image;
    std::vector<std::uint8_t> luma;

    std::vector<int> rgb(int x, int y) const {
      const auto pixel = image.begin() + 3 * (Index{y} * width + x);
      return {pixel, pixel + 3};
    }
  };

  /// Leaves what it could read in `frames`.
  void read_all(const std::vector<fs::path>& inputs, const VideoOptions& options = {}) {
    frames.clear();
    VideoReader reader(context(), inputs, options);
    info = reader.info();
    while (const auto frame = reader.read(context())) {
      EXPECT_EQ(frame->index, std::ssize(frames));
      frames.push_back(
          {frame->time, frame->luma.width, bytes_in(frame->image), bytes_in(frame->luma)});
    }
    EXPECT_FALSE(reader.read(context()));
  }

  std::vector<double> times() const {
    std::vector<double> all(frames.size());
    std::ranges::transform(frames, all.begin(), &Frame::time);
    return all;
  }

  static auto is_near(const std::vector<int>& color, int tolerance) {
    const auto near = [&](int value) {
      return testing::AllOf(testing::Ge(value - tolerance), testing::Le(value + tolerance));
    };
    return testing::ElementsAre(near(color[0]), near(color[1]), near(color[2]));
  }

  static std::vector<std::uint8_t> flat(int pixels, const std::vector<int>& color) {
    std::vector<std::uint8_t> values;
    for (int i = 0; i < pixels; ++i) values.insert(values.end(), color.begin(), color.end());
    return values;
  }

  fs::path at(const fs::path& name) const { return folder.path() / name; }

  ScratchFolder folder;
  std::vector<Frame> frames;
  VideoInfo info;

 private:
  std::vector<std::uint8_t> bytes_in(const ImageView& image) {
    return download(View(reinterpret_cast<const std::uint8_t*>(image.data),
                         image.pitch * image.height, image.device));
  }
};

}  // namespace trilume
