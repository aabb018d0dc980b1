#pragma once

// Vectors, boxes and matrices come from any sequence of numbers, and go back as tuples.

#include <array>

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "trilume/core/box.h"
#include "trilume/core/matrix.h"

#include "core/math/bits.h"

namespace trilume::python {

/// A path as a binding's argument. The stub shows it as `str | os.PathLike[str]`.
using PathArgument = nanobind::typed<std::filesystem::path, nanobind::str>;

}  // namespace trilume::python

namespace nanobind::detail {

/// Converts a `Whole` that is laid out as `count` values of `Part`.
template <class Whole, class Part, std::size_t count>
struct PartsCaster {
  using Parts = std::array<Part, count>;
  /// The stub shows a result as a tuple, and an argument that is a vector as any sequence.
  template <std::size_t... place>
  static constexpr auto stub_name(std::index_sequence<place...> /*places*/) {
    constexpr auto part = make_caster<Part>::Name;
    constexpr auto tuple = const_name("tuple[") + concat(((void)place, part)...) + const_name("]");
    return const_name<std::is_arithmetic_v<Part>>(const_name("@collections.abc.Sequence[") + part +
                                                      const_name("]@") + tuple + const_name("@"),
                                                  tuple);
  }
  NB_TYPE_CASTER(Whole, stub_name(std::make_index_sequence<count>()))

  bool from_python(handle source, std::uint32_t flags, cleanup_list* cleanup) noexcept {
    make_caster<Parts> parts;
    if (!parts.from_python(source, flags, cleanup)) return false;
    value = trilume::bit_cast<Whole>(parts.value);
    return true;
  }

  static handle from_cpp(const Whole& whole, rv_policy policy, cleanup_list* cleanup) noexcept {
    const object parts =
        steal(make_caster<Parts>::from_cpp(trilume::bit_cast<Parts>(whole), policy, cleanup));
    return parts.is_valid() ? PyList_AsTuple(parts.ptr()) : nullptr;
  }
};

template <class T>
struct type_caster<trilume::Vec2<T>> : PartsCaster<trilume::Vec2<T>, T, 2> {};
template <class T>
struct type_caster<trilume::Vec3<T>> : PartsCaster<trilume::Vec3<T>, T, 3> {};
template <class T>
struct type_caster<trilume::Vec4<T>> : PartsCaster<trilume::Vec4<T>, T, 4> {};
template <>
struct type_caster<trilume::Box3d> : PartsCaster<trilume::Box3d, trilume::Vec3d, 2> {};
template <>
struct type_caster<trilume::Matrix4> : PartsCaster<trilume::Matrix4, trilume::Vec4d, 4> {};

}  // namespace nanobind::detail
