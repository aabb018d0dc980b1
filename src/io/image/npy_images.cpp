#include "io/image/npy_images.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/table/npy.h"

namespace trilume {

NpyImages::NpyImages(const InputFile& file, Holds holds, const WarningCallback& warn)
    : file_(file), layout_(read_npy_layout(file)), shape_(layout_.shape) {
  constexpr Index most_channels = 4;
  const bool may_stack = holds == Holds::one_or_stack;
  if (shape_.size() == 2 || (may_stack && shape_.size() == 3 && shape_[2] > most_channels))
    shape_.push_back(1);
  const bool is_stack = shape_.size() == 4;
  if (!is_stack) shape_.insert(shape_.begin(), 1);
  if (shape_.size() != 4 || (is_stack && !may_stack) || shape_[3] > most_channels ||
      element_count(shape_) == 0) {
    throw ParseError(file.name(), 0,
                     fmt::format("its shape is {}, but an image is H x W, or H x W x C with 1 to 4 "
                                 "channels{}",
                                 describe_shape(layout_.shape),
                                 may_stack ? ", and a stack has one more axis before those" : ""));
  }
  if (layout_.fortran_order && count() > 1)
    throw ParseError(file.name(), 0, "a stack of images must be in C order, not Fortran's");
  require_image_size(file.name(), shape_[2], shape_[1]);
  read_type(warn);
}

void NpyImages::read_type(const WarningCallback& warn) {
  using Kind = NumberType::Kind;
  constexpr std::string_view letters = "biuf";
  constexpr Kind kinds[] = {Kind::boolean, Kind::integer, Kind::unsigned_integer, Kind::real};
  const NpyScalar* scalar = layout_.has_names ? nullptr : &layout_.fields[0].scalar;
  const std::size_t kind = scalar == nullptr ? letters.npos : letters.find(scalar->kind);
  if (kind == letters.npos || scalar->bytes > 8 ||
      !std::has_single_bit<std::size_t>(scalar->bytes)) {
    throw ParseError(file_.name(), 0,
                     fmt::format("it holds {}, not an image's numbers",
                                 scalar == nullptr ? "records" : scalar->name()));
  }
  stored_ = {kinds[kind], static_cast<std::uint8_t>(scalar->bytes)};
  if (stored_.kind == Kind::boolean) stored_.kind = Kind::unsigned_integer;
  if (stored_.kind == Kind::unsigned_integer && stored_.bytes <= 2) wanted_ = stored_;
  if (wanted_ != stored_)
    warn(at_line(file_.name(), 0, fmt::format("its {} is read as float32", scalar->name())));
}

DecodedImage NpyImages::read(const HostMemory& memory, Index image) const {
  DecodedImage decoded{static_cast<int>(shape_[2]), static_cast<int>(shape_[1]),
                       static_cast<int>(shape_[3]), wanted_.bytes};
  on_behalf_of(file_.name(), [&] { decoded.allocate(memory); });
  const Index size = shape_[1] * shape_[2] * shape_[3] * stored_.bytes;
  const Index offset = layout_.offset + image * size;
  const bool is_swapped = layout_.fields[0].scalar.big_endian;
  if (stored_ == wanted_ && !is_swapped && !layout_.fortran_order) {
    file_.read(offset, {reinterpret_cast<char*>(decoded.row(0)), static_cast<std::size_t>(size)});
    return decoded;
  }
  const Reservation room = on_behalf_of(file_.name(), [&] { return memory.reserve(size); });
  std::string bytes = file_.read_up_to(offset, size);
  for (auto value = bytes.begin(); is_swapped && value != bytes.end(); value += stored_.bytes)
    std::reverse(value, value + stored_.bytes);
  StridedArray array{reinterpret_cast<const std::byte*>(bytes.data()), stored_, 3};
  Index stride = stored_.bytes;
  for (int k = 0; k < 3; ++k) {
    const int axis = layout_.fortran_order ? k : 2 - k;
    array.shape[axis] = shape_[1 + axis];
    array.strides[axis] = std::exchange(stride, stride * shape_[1 + axis]);
  }
  Context host({.threads = 1});  // Packing gives no warnings, and needs no buffers.
  if (const auto unfit =
          pack_numbers(host, array, wanted_, reinterpret_cast<std::byte*>(decoded.row(0)))) {
    throw ParseError(file_.name(), 0,
                     fmt::format("row {} has a number that does not fit float32",
                                 *unfit / (shape_[2] * shape_[3])));
  }
  return decoded;
}

}  // namespace trilume
