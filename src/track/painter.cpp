#include "trilume/track/painter.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "track/painter_kernels.h"
#include "track/pyramid.h"

namespace trilume {

using namespace track;

class TrackPainter::State {
 public:
  ImageView draw(Context& context, const ImageView& frame, const Tracks& tracks) {
    constexpr std::string_view function = "TrackPainter";
    require_frame(context, frame, function, "the frame");
    const RowCheck check{context, function, "ids", tracks.size()};
    check.require_all(tracks.ids, "ids");
    check.require_all(tracks.positions, "positions");
    check.require_all(tracks.previous, "previous");
    const Index pixels = Index{frame.width} * frame.height;
    if (picture_.empty()) {
      layers_ = {context, 2 * pixels};
      fill_words(context, layers_, 0);
      picture_ = {context, frame.width, frame.height, 3};
    }
    require_on_device(context, picture_, function, "the painter");
    require_size(frame, picture_.width(), picture_.height(), function, "the frame", "the first");

    std::uint32_t* tails = layers_.data();
    std::uint32_t* dots = tails + pixels;
    const float radius =
        std::clamp(static_cast<float>(std::min(frame.width, frame.height)) / 300, 1.8f, 8.0f);
    for_each(context, tracks.size(),
             DrawTracks{tracks.ids.data(), tracks.positions.data(), tracks.previous.data(),
                        frame.width, frame.height, radius, tails, dots});
    for_each(context, pixels,
             CompositeLayers{as_bytes(context, frame), tails, dots, picture_.values().data()});
    return picture_;
  }

 private:
  ImageView as_bytes(Context& context, const ImageView& frame) {
    if (frame.type == ScalarType::uint8) return converter_.on_device(context, frame);
    const MutableImageView bytes =
        gray_.make(context, ScalarType::uint8, frame.width, frame.height, 1);
    converter_.convert(context, frame, bytes);
    return bytes;
  }

  Buffer<std::uint32_t> layers_;
  Image<std::uint8_t> picture_;
  FrameConverter converter_;
  ScratchImage gray_;
};

TrackPainter::TrackPainter() : state_(std::make_unique<State>()) {}
TrackPainter::TrackPainter(TrackPainter&&) noexcept = default;
TrackPainter& TrackPainter::operator=(TrackPainter&&) noexcept = default;
TrackPainter::~TrackPainter() = default;

ImageView TrackPainter::draw(Context& context, const ImageView& frame, const Tracks& tracks) {
  return state_->draw(context, frame, tracks);
}

}  // namespace trilume
