#include "trilume/track/tracker.h"

#include <numeric>
#include <optional>

#include "trilume/track/options.h"

#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "core/require.h"
#include "track/follow.h"
#include "track/pyramid.h"
#include "track/selector.h"
#include "track/track_list_kernels.h"

namespace trilume {
namespace track {
namespace {

constexpr std::string_view function = "Tracker";

struct TrackListBuffers {
  TrackListBuffers(Context& context, Index capacity)
      : ids(context, capacity),
        positions(context, capacity),
        previous(context, capacity),
        ages(context, capacity),
        slots(context, capacity) {
    fill_sequence(context, slots);
  }
  TrackList view() {
    return {ids.data(), positions.data(), previous.data(), ages.data(), slots.data()};
  }

  Buffer<std::int64_t> ids;
  Buffer<Vec2f> positions;
  Buffer<Vec2f> previous;
  Buffer<std::int32_t> ages;
  Buffer<std::uint32_t> slots;
};

/// The state that depends on the frames' size, and so is made at the first frame.
struct FrameBuffers {
  FrameBuffers(Context& context, int columns, int rows, const TrackerOptions& options)
      : width(columns),
        height(rows),
        last(context, columns, rows, options.flow.levels),
        next(context, columns, rows, options.flow.levels) {
    if (options.corners.features > 0) selector.emplace(context, columns, rows, options.corners);
  }

  int width;
  int height;
  Pyramid last;
  Pyramid next;
  std::optional<Selector> selector;
};

}  // namespace

static void compact_tracks(Cpu /*on*/, const Compaction& job) {
  for (std::uint32_t i = 0, before = 0; i < job.capacity; before += job.survives(i++) ? 1 : 0)
    job.move(i, before);
}

}  // namespace track

using namespace track;

class Tracker::State {
 public:
  State(Context& context, TrackerOptions chosen)
      : options_(std::move(chosen)),
        flow_(flow_job(options_.flow, function)),
        capacity_(std::max<Index>({1, options_.corners.features, std::ssize(options_.points)})),
        tracks_(context, capacity_),
        spare_(context, capacity_),
        found_(context, capacity_),
        status_(context, capacity_),
        appearances_(context, options_.appearance_check ? capacity_ : 0),
        patches_(context, appearances_.size() * patch_bytes(flow_.window.side)),
        lost_ids_(context, capacity_),
        lost_positions_(context, capacity_),
        lost_reasons_(context, capacity_),
        counts_(context, 1) {
    fill_fields(context, appearances_.view(), 0);
  }

  Device device() const { return counts_.device(); }

  void set_mask(Context& context, const ImageView& mask) {
    require_on_device(context, counts_, function, "the tracker");
    if (frames_ && mask.data != nullptr)
      require_size(mask, frames_->width, frames_->height, function, "the mask", "each frame");
    mask_ = copy_mask(context, mask, function);
    context.synchronize();
  }

  Tracks update(Context& context, const ImageView& frame) {
    require_next(context, frame);
    if (frame_ < 0) frames_.emplace(context, frame.width, frame.height, options_);
    FrameBuffers& frames = *frames_;  // NOLINT(bugprone-unchecked-optional-access)
    build_pyramid(context, converter_.visible(context, frame), frames);
    frame_ < 0 ? start_points(context) : follow_tracks(context, frames);
    if (frames.selector) start_corners(context, *frames.selector, frames.next.levels().at[0]);
    std::swap(frames.last, frames.next);

    const TrackCounts counts = read_element(context, counts_, 0);
    const Index lost = count_ - counts.survivors;
    count_ = Index{counts.survivors} + counts.started;
    next_id_ += counts.started;
    const auto first = [](const auto& buffer, Index count) {
      return buffer.view().subview(0, count);
    };
    return {++frame_,
            first(tracks_.ids, count_),
            first(tracks_.positions, count_),
            first(tracks_.previous, count_),
            first(tracks_.ages, count_),
            first(lost_ids_, lost),
            first(lost_positions_, lost),
            first(lost_reasons_, lost)};
  }

 private:
  void require_next(const Context& context, const ImageView& frame) const {
    require_on_device(context, counts_, function, "the tracker");
    require_frame(context, frame, function, "the frame");
    if (frames_ && frame_ >= 0)
      return require_size(frame, frames_->width, frames_->height, function, "the frame",
                          "the first");
    if (!mask_.empty())
      require_size(mask_, frame.width, frame.height, function, "the mask", "the frame");
    const Level bounds{nullptr, frame.width, frame.height};
    for (std::size_t i = 0; i < options_.points.size(); ++i) {
      const Vec2f point = options_.points[i];
      require(is_within(bounds, point, 0.5f),
              "Tracker: point {}, at {},{}, is outside the frame of {}x{}", i, point.x, point.y,
              frame.width, frame.height);
    }
  }

  /// A first frame that is not of bytes is kept, and converted again once the second has shown
  /// whether it was a flash.
  void build_pyramid(Context& context, const ImageView& frame, FrameBuffers& frames) {
    if (first_frame_) {
      converter_.convert_pair(context, *first_frame_, frame, frames.last.image(0),
                              frames.next.image(0));
      frames.last.build(context);
      first_frame_.reset();
    } else {
      converter_.convert(context, frame, frames.next.image(0));
    }
    frames.next.build(context);
    if (frame_ >= 0 || frame.type == ScalarType::uint8) return;
    first_frame_ = make_image(context, frame.type, frame.width, frame.height, frame.channels);
    copy_image(context, frame, *first_frame_);
  }

  void start_points(Context& context) {
    next_id_ = count_ = std::ssize(options_.points);
    std::vector<std::int64_t> ids(count_);
    std::iota(ids.begin(), ids.end(), 0);
    copy(context, host_view(ids), tracks_.ids.view().subview(0, count_));
    for (Buffer<Vec2f>* places : {&tracks_.positions, &tracks_.previous})
      copy(context, host_view(options_.points), places->view().subview(0, count_));
    fill_fields(context, tracks_.ages.view(), 0);
    const TrackCounts counts{static_cast<std::uint32_t>(count_), 0};
    copy(context, {&counts, 1, Device::cpu()}, counts_.view());
  }

  void follow_tracks(Context& context, const FrameBuffers& frames) {
    flow_.first = frames.last.levels();
    flow_.second = frames.next.levels();
    flow_.set_points(count_, tracks_.positions.data(), found_.data(), status_.data());
    const AppearanceJob appearance{.first = flow_.first.at[0],
                                   .second = flow_.second.at[0],
                                   .window = flow_.window,
                                   .precision = flow_.precision,
                                   .min_similarity = static_cast<float>(options_.min_similarity),
                                   .max_correction = static_cast<float>(options_.max_correction),
                                   .count = options_.appearance_check ? count_ : 0,
                                   .points = flow_.points,
                                   .found = flow_.found,
                                   .status = flow_.status,
                                   .ages = tracks_.ages.data(),
                                   .slots = tracks_.slots.data(),
                                   .appearances = appearances_.data(),
                                   .patches = patches_.data()};
    const Compaction compaction{tracks_.view(),
                                spare_.view(),
                                static_cast<std::uint32_t>(count_),
                                static_cast<std::uint32_t>(capacity_),
                                found_.data(),
                                status_.data(),
                                counts_.data(),
                                lost_ids_.data(),
                                lost_positions_.data(),
                                lost_reasons_.data()};
    dispatch(context, [&](auto on) {
      follow(on, flow_);
      follow(on, appearance);
      compact_tracks(on, compaction);
    });
    std::swap(tracks_, spare_);
  }

  void start_corners(Context& context, Selector& selector, const Level& frame) {
    selector.select(context, frame, mask_, tracks_.positions.view().subview(0, count_),
                    &counts_.data()->survivors);
    for_each(context, options_.corners.features,
             StartTracks{tracks_.view(), counts_.data(), selector.corners().positions.data(),
                         selector.found().data(), next_id_});
  }

  TrackerOptions options_;
  FlowJob flow_;
  Index capacity_;
  TrackListBuffers tracks_;
  TrackListBuffers spare_;
  Buffer<Vec2f> found_;
  Buffer<TrackStatus> status_;
  Buffer<Appearance> appearances_;
  Buffer<std::uint8_t> patches_;
  Buffer<std::int64_t> lost_ids_;
  Buffer<Vec2f> lost_positions_;
  Buffer<TrackStatus> lost_reasons_;
  Buffer<TrackCounts> counts_;
  Image<std::uint8_t> mask_;
  FrameConverter converter_;
  std::optional<AnyImage> first_frame_;
  std::optional<FrameBuffers> frames_;
  Index frame_ = -1;
  Index count_ = 0;
  std::int64_t next_id_ = 0;
};

void validate(const TrackerOptions& options) {
  require_options(options.corners, function);
  require_options(options.flow, function);
  require(std::ssize(options.points) <= max_track_features,
          "Tracker: there are {} points, and the limit is {}", options.points.size(),
          max_track_features);
  require_in_range(options, function);
}

Tracker::Tracker(Context& context, TrackerOptions options) {
  validate(options);
  state_ = std::make_unique<State>(context, std::move(options));
}

Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

Device Tracker::device() const { return state_->device(); }

void Tracker::set_mask(Context& context, const ImageView& mask) { state_->set_mask(context, mask); }

Tracks Tracker::update(Context& context, const ImageView& frame) {
  return state_->update(context, frame);
}

}  // namespace trilume
