#include "trilume/image/filter_chain.h"

#include <functional>
#include <span>

#include "trilume/image/geometry.h"

#include "image/pixels.h"
#include "image/scratch_image.h"

namespace trilume {
namespace {

struct Step {
  std::function<void(const ImageView&, const MutableImageView&)> run;
  /// The type that it writes, unless it is the last step.
  ScalarType type;
  /// How many channels it writes, or 0 for as many as it reads.
  int channels = 0;
};

/// Makes the weights of the box and of the Gaussian, for those that the chain has.
std::vector<Filter> blurs_of(const FilterChain& chain) {
  std::vector<Filter> blurs;
  if (chain.box) blurs.push_back(Filter::box(*chain.box));
  if (chain.gaussian) blurs.push_back(Filter::gaussian(*chain.gaussian));
  return blurs;
}

std::vector<Step> list_steps(Context& context, const FilterChain& chain, const ImageView& image,
                             ScalarType wanted) {
  using In = const ImageView&;
  using Out = const MutableImageView&;
  const ScalarType given = image.type;
  std::vector<Step> steps;
  const auto add_filter = [&](const Filter& weights) {
    steps.push_back(
        {[&, weights](In in, Out out) { filter(context, in, weights, out, chain.border); },
         ScalarType::float32});
  };
  // Grey has no alpha to weight by, and no filter may mix in the colours of transparent pixels.
  const bool mixes = chain.box || chain.gaussian || chain.sobel || chain.kernel;
  if (chain.gray && mixes && has_alpha_channel(image)) {
    steps.push_back({[&](In in, Out out) { flatten(context, in, tracking_ground, out); }, given,
                     image.channels - 1});
  }
  const bool widens_first = chain.gray && wanted != given;
  if (widens_first) add_filter(Filter::box(1));
  if (chain.gray) steps.push_back({[&](In in, Out out) { gray(context, in, out); }, wanted, 1});
  for (const Filter& blur : blurs_of(chain)) add_filter(blur);
  if (chain.sobel) {
    const auto edges = [&](In in, Out out) {
      gradient_magnitude(context, in, Filter::sobel(ImageAxis::x), Filter::sobel(ImageAxis::y), out,
                         chain.border);
    };
    steps.push_back({edges, ScalarType::float32});
  }
  if (chain.kernel) add_filter(*chain.kernel);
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
  result.type = float32 ? ScalarType::float32 : in.type;
  result.width = transpose ? in.height : in.width;
  result.height = transpose ? in.width : in.height;
  result.channels = gray ? 1 : in.channels;
  result.count = in.count;
  result.has_alpha = alpha.value_or(in.has_alpha) && result.channels % 2 == 0;
  return result;
}

void FilterChain::apply(Context& context, const ImageView& in, const MutableImageView& out) const {
  require_image(context, in, "filter", "the image");
  ImageView last = in;
  last.has_alpha = alpha.value_or(in.has_alpha);
  const std::vector<Step> steps = list_steps(context, *this, last, out.type);
  ScratchImage held;
  for (const Step& step : std::span(steps).first(steps.size() - 1)) {
    ScratchImage room;
    MutableImageView next = room.make(context, step.type, in.width, in.height,
                                      step.channels > 0 ? step.channels : last.channels, in.count);
    next.has_alpha = last.has_alpha;
    step.run(last, next);
    held = std::move(room);
    last = next;
  }
  steps.back().run(last, out);
}

bool FilterChain::clears_alpha(const ImageView& in) const {
  const ImageView result = result_of(in);
  const bool fades = kernel && kernel->gain() < 0.5;
  if (result.has_alpha) return fades && kernel->is_average();
  return result.channels % 2 == 0 && (sobel || fades);
}

Index FilterChain::weight_count() const {
  const auto count_of = [](const Filter& step) {
    return std::ssize(step.weights()) + std::ssize(step.along_y());
  };
  Index count = kernel ? count_of(*kernel) : 0;
  for (const Filter& blur : blurs_of(*this)) count += count_of(blur);
  return count;
}

void validate(const FilterChain& chain) { blurs_of(chain); }

}  // namespace trilume
