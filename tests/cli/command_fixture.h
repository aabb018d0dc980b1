#pragma once

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>

#include "support/mesh_file_test.h"

namespace trilume {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;

constexpr std::string_view square = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";

/// Its 12 bytes are in g.bin.
constexpr std::string_view gltf_of_a_point = R"({"asset":{"version":"2.0"},"nodes":[{"mesh":0}],
      "meshes":[{"primitives":[{"attributes":{"POSITION":0},"mode":0}]}],
      "accessors":[{"bufferView":0,"componentType":5126,"count":1,"type":"VEC3"}],
      "bufferViews":[{"buffer":0,"byteLength":12}],"buffers":[{"uri":"g.bin","byteLength":12}]})";

struct Outcome {
  int status;
  std::string out;
  std::string error;
};

inline std::string shell_word(const fs::path& path) {
  std::string word = "'";
  for (const char c : path.native()) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

class CommandTest : public MeshFileTest {
 protected:
  /// Runs `trilume ARGUMENTS` on the test's device, in a folder that holds square.obj.
  Outcome run(const std::string& arguments, const std::string& shell_setup = "") {
    folder.write("square.obj", square);
    const std::string device =
        arguments.find("--device") == std::string::npos ? " --device " + GetParam().name() : "";
    // NOLINTNEXTLINE(bugprone-command-processor): the tests use the shell's pipes and limits
    const int status = std::system(
        fmt::format("cd {} && ({} {} {}{}) >{}/out 2>{}/error", shell_word(folder.path()),
                    shell_setup, shell_word(program_folder() / "trilume"), arguments, device,
                    shell_word(streams_.path()), shell_word(streams_.path()))
            .c_str());
    return {WEXITSTATUS(status), read_whole_file(streams_.path() / "out"),
            read_whole_file(streams_.path() / "error")};
  }

  json run_json(const std::string& arguments) {
    const Outcome outcome = run(arguments + " --json");
    EXPECT_EQ(outcome.status, 0) << outcome.error;
    json result = json::parse(outcome.out);
    EXPECT_EQ(result["device"], GetParam().name());
    EXPECT_TRUE(result["warnings"].is_array() && result["ms"].is_object());
    return result;
  }

  /// One line, and no file made.
  void expect_failure(const std::string& arguments, int status, const std::string& message,
                      const std::string& shell_setup = "") {
    folder.write("square.obj", square);
    const auto count_files = [&] {
      return std::distance(fs::directory_iterator(folder.path()), {});
    };
    const auto files = count_files();
    const Outcome outcome = run(arguments, shell_setup);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_THAT(outcome.error, HasSubstr(message));
    EXPECT_EQ(std::ranges::count(outcome.error, '\n'), 1) << outcome.error;
    EXPECT_EQ(count_files(), files) << arguments;
    EXPECT_EQ(read_whole_file(folder.path() / "square.obj"), square);
  }

  template <class T>
  T npy_value(const std::string& name, int index) {
    T value{};
    const std::string bytes =
        read_whole_file(folder.path() / name).substr(128 + index * sizeof(T), sizeof(T));
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

 private:
  ScratchFolder streams_;
};

}  // namespace trilume
