#include "support/python_side.h"

#include <unordered_map>

#include "trilume/core/error.h"
#include "trilume/softbody/simulation.h"

#include "support/casters.h"

namespace trilume::python {
namespace {

nb::handle hooks;

}  // namespace

nb::handle interned(std::string_view name) {
  // Each key views the text of its own string.
  static auto& known = *new std::unordered_map<std::string_view, nb::handle>;
  if (const auto found = known.find(name); found != known.end()) return found->second;
  PyObject* text = to_text(name).release().ptr();
  PyUnicode_InternInPlace(&text);
  return known[nb::borrow<nb::str>(text).c_str()] = text;
}

void set_hooks(nb::handle module) { hooks = module.inc_ref(); }

nb::object hook(const char* name) { return hooks.attr(interned(name)); }

nb::str to_text(std::string_view bytes) {
  const auto size = static_cast<Py_ssize_t>(bytes.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), size, "surrogateescape");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

std::string from_text(nb::handle text) {
  PyObject* encoded = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape");
  if (encoded == nullptr) throw nb::python_error();
  const auto bytes = nb::steal<nb::bytes>(encoded);
  return {bytes.c_str(), bytes.size()};
}

void throw_type_error(const std::string& message) { throw nb::type_error(message.c_str()); }

nb::object to_exception(const std::exception_ptr& error) {
  const auto make = [](const char* type, const Error& thrown, const auto&... details) {
    return nb::module_::import_("trilume._errors").attr(type)(to_text(thrown.what()), details...);
  };
  try {
    std::rethrow_exception(error);
  } catch (const ParseError& thrown) {
    return make("ParseError", thrown, thrown.path(), thrown.line());
  } catch (const FileError& thrown) {
    return make("file_error", thrown, thrown.path());
  } catch (const ArgumentError& thrown) {
    return make("ArgumentError", thrown);
  } catch (const DeviceError& thrown) {
    return make("DeviceError", thrown);
  } catch (const OutOfMemory& thrown) {
    return make("OutOfMemory", thrown);
  } catch (const softbody::Diverged& thrown) {
    return make("Diverged", thrown);
  } catch (const Error& thrown) {
    return make("Error", thrown);
  }
}

}  // namespace trilume::python
