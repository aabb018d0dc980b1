// Any input must give a picture or a typed error, within the memory limit.

#include "trilume/core/error.h"
#include "trilume/io/image_file.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace trilume;
  static Context context(
      {.threads = 1, .memory_limit = 16 << 20, .on_warning = [](const std::string&) {}});
  try {
    decode_image(context, {reinterpret_cast<const char*>(data), size}, "input");
  } catch (const ParseError&) {
    return 0;
  } catch (const OutOfMemory&) {
    return 0;
  }
  return 0;
}
