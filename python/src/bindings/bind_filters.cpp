// The bindings of image kernels and of their weights.

#include "trilume/image/options.h"
#include "trilume/io/image_file.h"

#include "core/require.h"
#include "image/pixels.h"
#include "support/images.h"
#include "support/records.h"

namespace trilume::python {
namespace {

/// A call of a kernel on one image or a batch.
class ImageCall : public Call {
 public:
  ImageCall(std::string_view function, nb::handle device, nb::handle image,
            const nb::kwargs& values)
      : Call(function, device_of(device)),
        options(function, values),
        in(borrow_image(*this, image, "image")) {
    const auto alpha = options.get_or<std::optional<bool>>("alpha", {});
    in.view.has_alpha = alpha.value_or(in.view.has_alpha) && in.view.channels % 2 == 0;
    like = in.view;
  }

  /// Calls `kernel(context, in, out)`.
  template <class Kernel>
  ImageObject apply(const Kernel& kernel) {
    const ImageResult result = make_result(*this, in, like, options.find("out"));
    run([&](Context& context) { kernel(context, in.view, result.view); });
    return result.object;
  }

  /// Refuses a `border_value` that the border would not use.
  Border checked(const Border& chosen) const {
    require(chosen.value == 0 || chosen.mode == Border::constant || chosen.mode == Border::ignore,
            "{}: border_value needs border='constant'", function());
    return chosen;
  }

  void read_type() {
    constexpr ScalarType types[] = {ScalarType::uint8, ScalarType::uint16, ScalarType::float32};
    if (const nb::handle name = options.find("dtype"); !name.is_none())
      like.type = types[choice_of(name, argument("dtype"), {"uint8", "uint16", "float32"})];
  }

  void read_size() {
    const auto size = options.get_or<std::optional<Vec2i>>("size", {});
    if (!size) return;
    require(std::min(size->x, size->y) >= 1 && std::max(size->x, size->y) <= max_row_values / 4,
            "{}: size must be from 1 to {} on a side, not ({}, {})", function(), max_row_values / 4,
            size->x, size->y);
    like.width = size->x;
    like.height = size->y;
  }

  Options options;
  ImageArgument in;
  /// The result's size and type.
  ImageView like;
};

template <class Work>
void bind_kernel(nb::module_& module, const char* name, Work work) {
  module.def(name, [=](std::string_view function, nb::handle device, nb::handle image,
                       const nb::kwargs& values) {
    ImageCall call(function, device, image, values);
    return work(call);
  });
}

ImageObject apply_chain(ImageCall& call) {
  const FilterChain chain =
      read_keywords(call.options, FilterChain{},
                    [](nb::handle weights, const Argument&, std::optional<Filter>& kernel) {
                      kernel = nb::cast<Filter>(weights);
                    });
  call.checked(chain.border);
  call.like = chain.result_of(call.in.view);
  return call.apply([&](auto&&... parts) { chain.apply(parts...); });
}

ImageObject apply_filter(ImageCall& call) {
  const auto weights = nb::cast<Filter>(call.options.find("weights"));
  const auto second = nb::cast<std::optional<Filter>>(call.options.find("second"));
  const Border border = call.checked(read_keywords<Border>(call.options));
  call.read_type();
  return call.apply([&](Context& context, const ImageView& in, const MutableImageView& out) {
    second ? gradient_magnitude(context, in, weights, *second, out, border)
           : filter(context, in, weights, out, border);
  });
}

ImageObject apply_warp(ImageCall& call) {
  const auto matrix = nb::cast<Homography>(call.options.find("matrix"));
  const Border border = call.checked(read_keywords<Border>(call.options));
  const auto interpolation = call.options.get_or("interpolation", Interpolation::linear);
  call.read_size();
  return call.apply([&](Context& context, const ImageView& in, const MutableImageView& out) {
    warp(context, in, matrix, out, interpolation, border);
  });
}

template <class T>
T argument_of(nb::handle value, std::string_view name) {
  return value_of<T>(value, {"filter", name});
}

ImageAxis axis_of(nb::handle name) { return argument_of<ImageAxis>(name, "axis"); }

void bind_weights(nb::module_& module) {
  using nb::handle;
  using Numbers = std::vector<double>;
  nb::class_<Filter>(module, "Filter")
      .def_static(
          "box",
          [](handle width, handle height) {
            return Filter::box(argument_of<int>(width, "the box's side"),
                               argument_of<std::optional<int>>(height, "height"));
          },
          nb::arg().none(), nb::arg().none())
      .def_static(
          "gaussian",
          [](handle sigma, handle radius, handle axis) {
            const auto spread = argument_of<double>(sigma, "sigma");
            const auto reach = argument_of<std::optional<int>>(radius, "radius");
            return axis.is_none() ? Filter::gaussian(spread, reach)
                                  : Filter::gaussian_derivative(axis_of(axis), spread, reach);
          },
          nb::arg().none(), nb::arg().none(), nb::arg().none())
      .def_static("sobel", [](handle axis) { return Filter::sobel(axis_of(axis)); })
      .def_static("scharr", [](handle axis) { return Filter::scharr(axis_of(axis)); })
      .def_static("separable",
                  [](handle along_x, handle along_y) {
                    return Filter::separable(argument_of<Numbers>(along_x, "along_x"),
                                             argument_of<Numbers>(along_y, "along_y"));
                  })
      .def_static("kernel", &Filter::kernel)
      .def_static("read", [](const PathArgument& path) {
        return *Call("filter", Device::cpu()).run([&](Context& context) {
          return std::make_unique<Filter>(load_kernel(context, path));
        });
      });
}

}  // namespace

void bind_filters(nb::module_& module) {
  bind_weights(module);
  bind_kernel(module, "filter_chain", apply_chain);
  bind_kernel(module, "filter", apply_filter);
  bind_kernel(module, "warp", apply_warp);
  bind_kernel(module, "resize", [](ImageCall& call) {
    const auto interpolation = call.options.get_or("interpolation", Interpolation::linear);
    call.read_size();
    return call.apply([&](auto&&... parts) { resize(parts..., interpolation); });
  });
  bind_kernel(module, "halve", [](ImageCall& call) {
    call.like.width = (call.like.width + 1) / 2;
    call.like.height = (call.like.height + 1) / 2;
    return call.apply([](auto&&... parts) { halve(parts...); });
  });
}

}  // namespace trilume::python
