#include "support/dlpack.h"

#include <bit>
#include <unordered_map>

#include <nanobind/ndarray.h>

#include "core/require.h"

namespace trilume::python {
namespace {

using nb::dlpack::dltensor;
using Code = nb::dlpack::dtype_code;

// These are the parts of DLPack's ABI that nanobind does not declare.

struct Version {
  std::uint32_t major;
  std::uint32_t minor;
};

struct PlainTensor {
  static constexpr const char* fresh_name = "dltensor";
  static constexpr const char* used_name = "used_dltensor";
  dltensor tensor;
  void* manager;
  void (*deleter)(PlainTensor*);
};

struct VersionedTensor {
  static constexpr const char* fresh_name = "dltensor_versioned";
  static constexpr const char* used_name = "used_dltensor_versioned";
  static constexpr std::uint64_t read_only = 1;
  static constexpr std::uint64_t copied = 2;
  Version version;
  void* manager;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  dltensor tensor;
};

/// The table in `__dlpack_c_exchange_api__`, which is many times faster than calling `__dlpack__`.
struct ExchangeApi {
  Version version;
  void* earlier_version;
  void* allocate;
  int (*share)(void* object, VersionedTensor** tensor);
  void* to_object;
  void* look_at;
  int (*current_stream)(std::int32_t device_type, std::int32_t device, void** stream);
};

/// DLPack's type codes, in the order of `NumberType::Kind`.
constexpr std::array codes{Code::Bool, Code::Int, Code::UInt, Code::Float, Code::Bfloat};

Device device_from(nb::dlpack::device place, const Argument& argument) {
  const int type = place.device_type;
  if (type == nb::device::cuda::value || type == nb::device::cuda_managed::value)
    return Device::cuda(place.device_id);
  require(type == nb::device::cpu::value || type == nb::device::cuda_host::value,
          "{}: {} is neither on the CPU nor on a CUDA GPU", argument.function, argument.name);
  return Device::cpu();
}

nb::dlpack::device device_to(Device device) {
  return {device.is_cuda() ? nb::device::cuda::value : nb::device::cpu::value, device.index()};
}

/// Takes ownership of a managed tensor, whose deleter runs when the last view of it has gone.
template <class Managed>
Tensor adopt(Managed* managed, const Argument& argument) {
  std::shared_ptr<Managed> owner(managed, [](Managed* done) {
    if (done->deleter != nullptr) done->deleter(done);
  });
  Tensor tensor;
  if constexpr (std::is_same_v<Managed, VersionedTensor>) {
    require(managed->version.major == 1, "{}: {} speaks DLPack {}, not 1", argument.function,
            argument.name, managed->version.major);
    // A copy cannot be an output, because the caller would not see what is written to it.
    tensor.is_read_only = (managed->flags & (Managed::read_only | Managed::copied)) != 0;
  }
  const dltensor& from = managed->tensor;
  const auto* code = std::ranges::find(codes, Code{from.dtype.code});
  if (code == codes.end() || from.dtype.lanes != 1 || from.dtype.bits < 8 || from.dtype.bits > 64 ||
      !std::has_single_bit(from.dtype.bits))
    throw_type_error(
        fmt::format("{}: {} must hold real numbers", argument.function, argument.name));
  tensor.type = {static_cast<NumberType::Kind>(code - codes.begin()),
                 static_cast<std::uint8_t>(from.dtype.bits / 8)};
  tensor.data = static_cast<std::byte*>(from.data) + from.byte_offset;
  tensor.shape.assign(from.shape, from.shape + from.ndim);
  if (from.strides != nullptr) {
    Shape strides(from.strides, from.strides + from.ndim);
    for (Index& stride : strides) stride *= tensor.type.bytes;
    tensor.set_strides(std::move(strides));
  }
  tensor.storage =
      std::make_shared<Storage>(std::move(owner), device_from(from.device, argument), 0);
  return tensor;
}

template <class Managed>
Tensor take_from(nb::handle capsule, const Argument& argument) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::fresh_name));
  if (managed == nullptr) throw nb::python_error();
  PyCapsule_SetName(capsule.ptr(), Managed::used_name);
  return adopt(managed, argument);
}

/// Describes how the arrays of one Python type are imported.
struct Producer {
  const ExchangeApi* api = nullptr;
  /// PyTorch can negate a tensor by a flag, which DLPack drops.
  bool may_be_negated = false;
};

Producer producer_of(nb::handle type) {
  static auto& known = *new std::unordered_map<PyObject*, Producer>;
  if (const auto found = known.find(type.ptr()); found != known.end()) return found->second;
  Producer producer{.may_be_negated = nb::hasattr(type, "resolve_neg")};
  constexpr const char* name = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), name) != 0) {
    const auto* api = static_cast<const ExchangeApi*>(PyCapsule_GetPointer(capsule.ptr(), name));
    if (api->version.major == 1) producer.api = api;
  }
  // Holding the type keeps another from taking its address.
  return known[type.inc_ref().ptr()] = producer;
}

Tensor import_directly(Call& call, const ExchangeApi& api, nb::handle object,
                       const Argument& argument) {
  VersionedTensor* managed = nullptr;
  if (api.share(object.ptr(), &managed) != 0) throw nb::python_error();
  Tensor tensor = adopt(managed, argument);
  if (tensor.device().is_cpu()) return tensor;
  void* stream = nullptr;
  if (api.current_stream(nb::device::cuda::value, tensor.device().index(), &stream) != 0)
    throw nb::python_error();
  call.wait_for(tensor.device(), stream);
  return tensor;
}

Tensor import_by_protocol(Call& call, nb::handle object, const Argument& argument) {
  static const nb::handle locate = hook("dlpack_device_of").release();
  const auto place = nb::cast<Vec2i>(locate(object));
  const Device device = device_from({place.x, place.y}, argument);
  nb::object stream = nb::none();
  if (device.is_cuda()) {
    void* ours = call.context_on(device).stream();
    stream = nb::int_(reinterpret_cast<std::uintptr_t>(ours));
    // A transfer to the call's device can use other streams, so the call waits for this one.
    if (device != call.device()) call.wait_for(device, ours);
  }
  static const nb::handle ask = hook("ask_for_capsule").release();
  const nb::object capsule = ask(object, stream);
  return PyCapsule_IsValid(capsule.ptr(), VersionedTensor::fresh_name) != 0
             ? take_from<VersionedTensor>(capsule, argument)
             : take_from<PlainTensor>(capsule, argument);
}

template <class Managed>
nb::object make_capsule(const Tensor& tensor) {
  struct Export {
    Managed managed;
    Tensor source;
    Shape strides;
  };
  auto held = std::make_unique<Export>(Export{{}, tensor, tensor.all_strides()});
  for (Index& stride : held->strides) stride /= tensor.type.bytes;
  Managed& managed = held->managed;
  managed.tensor = {.data = tensor.data,
                    .device = device_to(tensor.device()),
                    .ndim = static_cast<std::int32_t>(tensor.shape.size()),
                    .dtype = {static_cast<std::uint8_t>(codes[static_cast<int>(tensor.type.kind)]),
                              static_cast<std::uint8_t>(8 * tensor.type.bytes), 1},
                    .shape = held->source.shape.data(),
                    .strides = held->strides.data()};
  managed.deleter = [](Managed* done) { delete static_cast<Export*>(done->manager); };
  if constexpr (std::is_same_v<Managed, VersionedTensor>) {
    managed.version = {1, 0};
    managed.flags = tensor.is_read_only ? Managed::read_only : 0;
  }
  PyObject* capsule = PyCapsule_New(&managed, Managed::fresh_name, [](PyObject* dying) {
    if (PyCapsule_IsValid(dying, Managed::fresh_name) == 0) return;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(dying, Managed::fresh_name));
    const nb::error_scope pending_error;
    unused->deleter(unused);
  });
  if (capsule == nullptr) throw nb::python_error();
  managed.manager = held.release();
  return nb::steal(capsule);
}

}  // namespace

Tensor import_dlpack(Call& call, nb::handle object, std::string_view name) {
  const auto [api, may_be_negated] = producer_of(object.type());
  const nb::object plain = may_be_negated ? object.attr("resolve_neg")() : nb::borrow(object);
  Tensor tensor = api != nullptr ? import_directly(call, *api, plain, call.argument(name))
                                 : import_by_protocol(call, plain, call.argument(name));
  if (!plain.is(object)) tensor.is_read_only = true;
  return tensor;
}

nb::object export_dlpack(const Tensor& tensor, bool is_versioned) {
  tensor.storage->share();
  return is_versioned ? make_capsule<VersionedTensor>(tensor) : make_capsule<PlainTensor>(tensor);
}

Vec2i dlpack_device(Device device) {
  const nb::dlpack::device place = device_to(device);
  return {place.device_type, place.device_id};
}

}  // namespace trilume::python
