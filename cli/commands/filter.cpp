#include <fmt/format.h>

#include "trilume/image/options.h"
#include "trilume/io/image_file.h"
#include "trilume/io/output_file.h"

#include "core/text.h"
#include "image/pixels.h"
#include "support/command.h"

namespace trilume::cli {
namespace {

class FilterCommand final : public Command {
 public:
  FilterCommand() {
    description = {
        .name = "filter",
        .summary = "Filter an image; the steps run in the order that they are listed in below",
        .examples = {"filter photo.jpg -o soft.png --gaussian 2",
                     "filter photo.jpg -o edges.png --gray --gaussian 1 --sobel",
                     "filter scan.png -o response.npy --kernel laplace.csv --float32"},
        .options = {{"IN", "FILE", "A picture or an NPY array; - for standard input",
                     [this](Text t) { input_ = t; }, true},
                    {"-o,--output", "FILE",
                     "PNG, JPEG, WebP, TIFF, EXR, PGM, PPM, NPY or CSV; - for standard output",
                     [this](Text t) { output_ = t; }, true}}};
    given_.add(description.options, chain_,
               [this](Text t, std::optional<Filter>& /*kernel*/) { kernel_ = t; });
    check_each_flag(description.options, [this] { validate(chain_); });
  }

  void run(Job& job) override {
    refuse_if(given_.has("border_value") && chain_.border.mode != Border::constant,
              "--border-value needs --border constant");
    const auto inputs = kernel_ ? std::vector{input_, *kernel_} : std::vector{input_};
    job.set_inputs(inputs);
    job.claim_output(output_);
    OutputFile output(output_);
    require_image_format(output, chain_.float32 ? ScalarType::float32 : ScalarType::uint8);
    Context host(
        ContextOptions{.memory_limit = job.memory_limit(),
                       .on_warning = [&](const std::string& message) { job.warn(message); }});
    if (kernel_) chain_.kernel = load_kernel(host, *kernel_);
    // A byte of a file is about three values, and a core multiplies 10^10 weights a second.
    job.start(0.3 * static_cast<double>(chain_.weight_count()) * gigabytes_of(inputs));
    Context& context = job.context();
    const AnyImage in = load_input(context, output);
    job.end_stage("read");

    const ImageView shape = chain_.result_of(in);
    AnyImage out =
        make_image(context, shape.type, shape.width, shape.height, shape.channels, shape.has_alpha);
    if (output.extension() == ".png" && chain_.clears_alpha(in))
      job.warn(shape.has_alpha ? "the kernel's small sum leaves most of the result transparent"
                               : "PNG shows the last channel as alpha, so most of the result is "
                                 "transparent; --alpha keeps that channel as it is");
    chain_.apply(context, in, out);
    job.end_stage("filter");
    write_image(context, out, output);
    output.commit();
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
  /// Linear light becomes 8-bit sRGB where the output could not hold it.
  AnyImage load_input(Context& context, const OutputFile& output) const {
    const std::string extension = lower_case(input_.extension().native());
    if ((extension == ".exr" || extension == ".hdr") && !holds_floats(output))
      return load_image(context, input_);
    return load_any_image(context, input_);
  }

  std::filesystem::path input_;
  std::filesystem::path output_;
  std::optional<std::filesystem::path> kernel_;
  FilterChain chain_;
};

}  // namespace

std::unique_ptr<Command> make_filter_command() { return std::make_unique<FilterCommand>(); }

}  // namespace trilume::cli
