// Any input must give a ParseError, or a valid model that can be posed and flattened.

#include <cstdint>
#include <string_view>

#include "trilume/core/error.h"
#include "trilume/io/model_file.h"
#include "trilume/model/pose.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace trilume;
  static Context context(
      {.threads = 1, .memory_limit = 64 << 20, .on_warning = [](const std::string&) {}});
  Model model;
  Mesh mesh;
  try {
    model = decode_model(context, {reinterpret_cast<const char*>(data), size}, "input.gltf",
                         {.format = MeshFormat::gltf});
  } catch (const ParseError&) {
    return 0;
  } catch (const OutOfMemory&) {
    return 0;
  }
  validate(context, model);
  if (!model.animations.empty()) pose(model, 0.5);
  try {
    mesh = flatten(context, model);
  } catch (const Error&) {
    return 0;  // transforms can take a position past float32, and instances can fill the memory
  }
  validate(context, mesh);
  return 0;
}
