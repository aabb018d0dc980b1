#include "image/filter/filter_chain.h"

#include <functional>
#include <span>

#include "trilume/image/geometry.h"

#include "core/require.h"
#include "image/packed.h"
#include "image/pixels.h"

namespace trilume {
namespace {

struct Step {
  std::function<void(const ImageView&, const MutableImageView&)> run;
  /// Of what it writes, unless it is the last.
  ScalarType type;
  /// 0 for as many as it is given.
  int channels = 0;
};

std::vector<Step> list_steps(Context& context, const FilterChain& chain, ScalarType given,
                             ScalarType wanted) {
  using In = const ImageView&;
  using Out = const MutableImageView&;
  std::vector<Step> steps;
  const auto add_filter = [&](const std::optional<Filter>& weights) {
    if (!weights) return;
    steps.push_back(
        {[&, kept = *weights](In in, Out out) { filter(context, in, kept, out, chain.border); },
         ScalarType::float32});
  };
  const bool widens_first = chain.gray && wanted != given;
  if (widens_first) add_filter(Filter::box(1));
  if (chain.gray) steps.push_back({[&](In in, Out out) { gray(context, in, out); }, wanted, 1});
  add_filter(chain.box);
  add_filter(chain.gaussian);
  if (chain.sobel) {
    const auto edges = [&](In in, Out out) {
      gradient_magnitude(context, in, Filter::sobel(ImageAxis::x), Filter::sobel(ImageAxis::y), out,
                         chain.border);
    };
    steps.push_back({edges, ScalarType::float32});
  }
  add_filter(chain.kernel);
  if (steps.empty() && wanted != given) add_filter(Filter::box(1));
  if (!steps.empty()) steps.back().type = wanted;
  if (chain.transpose)
    steps.push_back({[&](In in, Out out) { transpose(context, in, out); }, wanted});
  if (steps.empty())
    steps.push_back({[&](In in, Out out) { copy_image(context, in, out); }, wanted});
  return steps;
}

}  // namespace

ImageView FilterChain::result_of(const ImageView& in) const {
  ImageView result;
  result.type = as_float ? ScalarType::float32 : in.type;
  result.width = transpose ? in.height : in.width;
  result.height = transpose ? in.width : in.height;
  result.channels = gray ? 1 : in.channels;
  result.count = in.count;
  return result;
}

void FilterChain::apply(Context& context, const ImageView& in, const MutableImageView& out) const {
  require_image(context, in, "filter", "the image");
  const std::vector<Step> steps = list_steps(context, *this, in.type, out.type);
  ScratchImage held;
  ImageView last = in;
  for (const Step& step : std::span(steps).first(steps.size() - 1)) {
    ScratchImage room;
    const MutableImageView next =
        room.make(context, step.type, in.width, in.height,
                  step.channels > 0 ? step.channels : last.channels, in.count);
    step.run(last, next);
    held = std::move(room);
    last = next;
  }
  steps.back().run(last, out);
}

}  // namespace trilume
