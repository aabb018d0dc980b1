#include <numeric>

#include <fmt/format.h>

#include "trilume/core/error.h"
#include "trilume/io/image_file.h"

#include "core/text.h"
#include "image/filter/filter_chain.h"
#include "image/pixels.h"
#include "image/spellings.h"
#include "support/job.h"
#include "support/values.h"

namespace trilume::cli {
namespace {

class FilterCommand final : public Command {
 public:
  Description describe() override {
    return {
        .name = "filter",
        .summary = "Filter an image; the steps run in the order that they are listed in below",
        .examples = {"filter photo.jpg -o soft.png --gaussian 2",
                     "filter photo.jpg -o edges.png --gray --gaussian 1 --sobel",
                     "filter scan.png -o response.npy --kernel laplace.csv --float32"},
        .options = {
            {"IN", "FILE", "PNG, JPEG, PGM, PPM or NPY; - for standard input",
             [this](Text t) { input_ = t; }, true},
            {"-o,--output", "FILE", "One of those, or CSV; - for standard output",
             [this](Text t) { output_ = t; }, true},
            {"--gray", "", "0.299 R + 0.587 G + 0.114 B", [this](Text) { chain_.gray = true; }},
            {"--box", "N", "The mean over a square of side N",
             [this](Text t) {
               chain_.box = as_usage([&] { return Filter::box(parse_integer(t)); });
             }},
            {"--gaussian", "SIGMA", "A blur, out to 3 SIGMA pixels",
             [this](Text t) {
               chain_.gaussian = as_usage([&] { return Filter::gaussian(parse_number(t)); });
             }},
            {"--sobel", "", "The magnitude of Sobel's gradient",
             [this](Text) { chain_.sobel = true; }},
            {"--kernel", "FILE", "Correlate with the weights in a CSV or NPY file, as they are",
             [this](Text t) { kernel_ = t; }},
            {"--transpose", "", "Swap x and y", [this](Text) { chain_.transpose = true; }},
            {"--border", "MODE", "reflect (the default), replicate, constant, wrap or ignore",
             [this](Text t) { chain_.border.mode = parse_choice<Border::Mode>(t, border_names); }},
            {"--border-value", "V", "For the border constant (default 0)",
             [this](Text t) { border_value_ = parse_number(t); }},
            {"--float32", "", "Write float32, not rounded and clamped to the input's type",
             [this](Text) { chain_.as_float = true; }}}};
  }

  void run(Job& job) override {
    if (border_value_ && chain_.border.mode != Border::constant)
      throw UsageError("--border-value needs --border constant");
    chain_.border.value = border_value_.value_or(0);
    job.set_inputs(kernel_ ? std::vector{input_, *kernel_} : std::vector{input_});
    OutputFile& output = job.open_output(output_);
    require_image_format(output, chain_.as_float ? ScalarType::float32 : ScalarType::uint8);
    job.host().on_warning([&](const std::string& message) { job.warn(message); });
    if (kernel_) chain_.kernel = load_kernel(job.host(), *kernel_);
    job.start(seconds_per_gigabyte());
    Context& context = job.context();
    const AnyImage in = load_any_image(context, input_);
    job.end_stage("read");

    const ImageView shape = chain_.result_of(in);
    AnyImage out = make_image(context, shape.type, shape.width, shape.height, shape.channels);
    if (shape.channels % 2 == 0 && (chain_.sobel || kernel_sum() < 0.5))
      job.warn(
          "alpha is filtered too, which leaves most of the result transparent; --gray drops it");
    chain_.apply(context, in, out);
    job.end_stage("filter");
    write_image(context, out, output);
    job.commit_outputs();
    job.end_stage("write");
    job.result() = {{"width", shape.width},
                    {"height", shape.height},
                    {"channels", shape.channels},
                    {"type", name_of(shape.type)}};
    job.report(fmt::format("Wrote {}: {}x{}, {} of {}", printable(output.name().native()),
                           shape.width, shape.height, counted(shape.channels, "channel"),
                           name_of(shape.type)));
  }

 private:
  double kernel_sum() const {
    return chain_.kernel
               ? std::reduce(chain_.kernel->weights().begin(), chain_.kernel->weights().end(), 0.0)
               : 1;
  }

  /// A byte of a file is about three values, and a core does ten thousand million weights a second.
  double seconds_per_gigabyte() const {
    double weights = 0;
    for (const std::optional<Filter>& step : {chain_.box, chain_.gaussian, chain_.kernel}) {
      if (step) weights += static_cast<double>(step->weights().size() + step->along_y().size());
    }
    return 0.3 * weights;
  }

  std::filesystem::path input_;
  std::filesystem::path output_;
  std::optional<std::filesystem::path> kernel_;
  std::optional<double> border_value_;
  FilterChain chain_;
};

}  // namespace

std::unique_ptr<Command> make_filter_command() { return std::make_unique<FilterCommand>(); }

}  // namespace trilume::cli
