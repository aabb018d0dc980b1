#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "trilume/mesh/material.h"

#include "support/records.h"

namespace trilume::python {

/// Carries materials to and from `trilume.Material`. Among those that pass through one of these,
/// each embedded picture is stored once on either side.
class MaterialConverter {
 public:
  using Bytes = std::shared_ptr<const std::string>;

  Material read(nb::handle value, const Argument& argument);
  TupleOf<PackageClass<"Material">> to_tuple(const std::vector<Material>& materials);

  Bytes read_picture(const nb::bytes& picture);
  nb::object to_bytes(const Bytes& picture);

  /// Returns the material with the first copy of each of its pictures that has passed through, so
  /// that materials which look the same compare equal.
  Material with_shared_pictures(Material material);

 private:
  Bytes first_copy(const Bytes& picture);

  std::unordered_map<std::string_view, Bytes> by_contents_;
  std::unordered_map<Bytes, Bytes> first_copies_;
  /// The objects are held so that their addresses stay their own.
  std::unordered_map<PyObject*, std::pair<nb::object, Bytes>> read_;
  std::unordered_map<Bytes, nb::object> written_;
};

}  // namespace trilume::python
