// Any input must give a valid mesh or a ParseError, and the same one in small windows.

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include "trilume/core/error.h"
#include "trilume/io/mesh_file.h"

namespace {

using namespace trilume;

/// In the working folder.
constexpr std::string_view input_name = "input." TRILUME_FUZZ_EXTENSION;

template <class T>
std::string as_bytes(const Buffer<T>& buffer) {
  return buffer.empty()
             ? ""
             : std::string(reinterpret_cast<const char*>(buffer.data()), buffer.size_bytes());
}

std::string outcome(Context& context, std::size_t read_budget) {
  try {
    const Mesh mesh =
        load_mesh(context, input_name.ends_with("mtl") ? "uses_input.obj" : input_name,
                  {.read_budget = read_budget});
    validate(context, mesh);
    return as_bytes(mesh.positions) + as_bytes(mesh.triangles) + as_bytes(mesh.colors);
  } catch (const ParseError& error) {
    return error.what();
  }
}

Context start() {
  std::ofstream("uses_input.obj") << "mtllib input.mtl\nv 0 0 0\nusemtl a\nf 1 1 1\n";
  return Context({.threads = 1});
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static Context context = start();
  std::filesystem::remove(input_name);  // rewriting a file in place makes ext4 wait for the disk
  std::ofstream(std::string(input_name), std::ios::binary)
      .write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  const std::string whole = outcome(context, 0);
  const std::string in_windows = outcome(context, 256);
  if (whole == in_windows) return 0;
  std::cerr << "The result depends on the windows:\n" << whole << '\n' << in_windows << '\n';
  std::abort();
}
