#include "support/errors.h"

#include "trilume/core/error.h"
#include "trilume/softbody/simulation.h"

#include "support/casters.h"

namespace trilume::python {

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
