#pragma once

// The dataclasses of `trilume.photon` as the library's types, and back.

#include "trilume/photon/propagate.h"

#include "bindings/bindings.h"

namespace trilume::python {

struct DetectorHandle {
  std::shared_ptr<const photon::Detector> detector;
};

/// The fields of a dataclass.
class Fields : public Options {
 public:
  explicit Fields(nb::handle object);

  /// The name of the class, among those that the package defines, that the object is of.
  const std::string& kind() const { return *kind_; }

  photon::Table table(const char* name);
  std::optional<photon::Distribution> distribution(const char* name);

 private:
  Fields(nb::handle object, std::unique_ptr<std::string> kind);

  std::unique_ptr<std::string> kind_;
};

photon::Material material_from(nb::handle object);
photon::Surface surface_from(nb::handle object);
photon::Response response_from(nb::handle object);
nb::tuple to_fields(const photon::Distribution& distribution);

/// Its arrays are on the call's device, and it keeps them alive.
photon::Source source_from(Call& call, nb::handle object);
/// The name of its class, and its fields.
nb::tuple to_fields(const photon::Source& source);

/// Any library's array, on the host.
template <class T>
std::vector<T> host_rows(std::string_view function, nb::handle object, std::string_view name) {
  Call call(function, Device::cpu());
  return to_host(call.context(), copy_rows<T>(call, borrow(call, object, name)));
}

}  // namespace trilume::python
