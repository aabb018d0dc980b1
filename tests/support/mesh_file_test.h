#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "trilume/io/mesh_file.h"

#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume {

/// The folder of the running test program.
inline std::filesystem::path program_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

/// Everything in a mesh, as bytes that are equal only for equal meshes.
std::string fingerprint(Context& context, const Mesh& mesh);

class MeshFileTest : public DeviceTest {
 protected:
  /// Loads a mesh from text, and forgets earlier warnings.
  Mesh load_text(std::string_view text, std::size_t window_bytes = 0) {
    warnings().clear();
    return load_mesh(context(), folder.write(file_name, text), {.read_budget = 8 * window_bytes});
  }

  /// Loads a mesh, and checks that a window for each line or record gives the same mesh and
  /// warnings.
  Mesh read(const std::string& text);
  /// `message` is what follows the file's name and a colon.
  void expect_error(const std::string& text, const std::string& message);

  ScratchFolder folder;
  std::string file_name = "model.obj";
};

}  // namespace trilume
