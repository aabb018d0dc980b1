// Pictures and their files.

#include <algorithm>

#include "trilume/io/image_file.h"
#include "trilume/io/options.h"

#include "bindings/bindings.h"
#include "core/require.h"
#include "core/text.h"
#include "support/records.h"

namespace trilume::python {
namespace {

namespace fs = std::filesystem;

template <class T>
Tensor adopt_picture(Image<T> image) {
  const Shape pixels{image.height(), image.width()};
  return adopt_image(std::move(image), pixels);
}

/// `source` is a path, or a file's bytes. A `T` of void is the file's own type.
template <class T>
Tensor load_as(nb::handle source, nb::handle device, const nb::kwargs& values) {
  const auto options = options_from<ImageLoadOptions>("load_image", values);
  Call call("load_image", device_of(device));
  std::optional<std::string_view> bytes;
  if (nb::isinstance<nb::bytes>(source))
    bytes.emplace(nb::borrow<nb::bytes>(source).c_str(), nb::len(source));
  const fs::path path = bytes ? "the bytes" : value_of<fs::path>(source, call.argument("source"));
  return call.run([&](Context& context) {
    if constexpr (std::is_void_v<T>) {
      return std::visit([](auto image) { return adopt_picture(std::move(image)); },
                        bytes ? decode_any_image(context, *bytes, path, options)
                              : load_any_image(context, path, options));
    } else {
      return adopt_picture(bytes ? decode_image<T>(context, *bytes, path, options)
                                 : load_image<T>(context, path, options));
    }
  });
}

template <class T>
void save_as(Call& call, const Given& given, const fs::path& path) {
  const Shape& shape = given.tensor.shape;
  const Tensor values = conform<T>(call, given, shape);
  call.run([&](Context& context) {
    Image<T> image(context, static_cast<int>(shape[1]), static_cast<int>(shape[0]),
                   shape.size() == 3 ? static_cast<int>(shape[2]) : 1, given.tensor.has_alpha);
    copy(context, values.view<const T>(), image.values());
    save_image(context, image, path);
  });
}

void save_picture(nb::handle file, nb::handle image) {
  Call call("save_image", Device::cpu());
  const auto path = value_of<fs::path>(file, call.argument("path"));
  const Given given = borrow(call, image, "image");
  const Shape& shape = given.tensor.shape;
  const auto is_side = [](Index side) { return side > 0 && side <= INT32_MAX; };
  require((shape.size() == 2 || shape.size() == 3) && std::ranges::all_of(shape, is_side),
          "save_image: image must have the shape (H, W) or (H, W, C), not {}",
          describe_shape(shape));
  const NumberType type = given.tensor.type;
  if (type == number_type<std::uint8_t>) return save_as<std::uint8_t>(call, given, path);
  if (type == number_type<std::uint16_t>) return save_as<std::uint16_t>(call, given, path);
  require(lower_case(path.extension().native()) != ".png",
          "save_image: PNG takes uint8 or uint16, not {}; scale the image to that, or save it as "
          "TIFF or NPY",
          name_of(type));
  const bool is_real = type.kind == NumberType::Kind::real || type.kind == NumberType::Kind::bfloat;
  is_real ? save_as<float>(call, given, path) : save_as<std::int32_t>(call, given, path);
}

}  // namespace

void bind_image(nb::module_& module) {
  module.def("load_image8", load_as<std::uint8_t>);
  module.def("load_image16", load_as<std::uint16_t>);
  module.def("load_any_image", load_as<void>);
  module.def("save_image", save_picture);
}

}  // namespace trilume::python
