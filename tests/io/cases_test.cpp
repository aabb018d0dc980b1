// The files in cases/ show the forms that exporters write, and expected.json has the right answers.

#include <nlohmann/json.hpp>

#include "trilume/mesh/measure.h"

#include "support/mesh_file_test.h"

namespace trilume {
namespace {

using nlohmann::json;

Vec3d to_point(const json& list) { return {list[0], list[1], list[2]}; }

class Cases : public MeshFileTest {
 protected:
  void check(const std::string& text, const json& expected, int added_lines, std::size_t window) {
    if (expected["expect"] == "error") {
      EXPECT_THAT([&] { load_text(text, window); },
                  throws<ParseError>(
                      ":" + std::to_string(expected["line"].get<int>() + added_lines) + ": "));
      return;
    }
    const Mesh mesh = load_text(text, window);
    EXPECT_EQ(mesh.positions.size(), expected["positions"]);
    EXPECT_EQ(mesh.triangles.size(), expected["triangles"]);
    EXPECT_EQ(!warnings().empty(), expected.value("warns", false));
    EXPECT_NEAR(area(context(), mesh) / expected["area"].get<double>(), 1, 1e-6);
    const Box3d box = bounds(context(), mesh);
    EXPECT_LT(length(box.min - to_point(expected["bbox"][0])), 1e-7);
    EXPECT_LT(length(box.max - to_point(expected["bbox"][1])), 1e-7);
    std::size_t i = 0;
    for (const json& position : expected.value("position_list", json::array())) {
      EXPECT_EQ(cast<double>(download(mesh.positions)[i++]), to_point(position));
    }
  }

  template <class Check>
  void for_each_case(const Check& check_case) {
    const std::filesystem::path cases = program_folder() / "../share/cases";
    const json answers = json::parse(read_whole_file(cases / "expected.json"));
    ASSERT_GE(answers.size(), 22U);
    for (const auto& [name, expected] : answers.items()) {
      SCOPED_TRACE(name);
      file_name = name;
      check_case(read_whole_file(cases / name), expected);
    }
  }
};

TEST_P(Cases, ReadInWindowsOfAnySize) {
  for_each_case([&](const std::string& text, const json& expected) {
    for (const std::size_t window : {0, 1, 7, 16, 50}) check(text, expected, 0, window);
  });
}

TEST_P(Cases, ReadWithEveryByteAtATileEdge) {
  constexpr std::size_t edge = 1 << 16;  // of both devices' tiles
  for_each_case([&](const std::string& text, const json& expected) {
    if (text.find('\0') != std::string::npos) return;  // binary and UTF-16
    for (std::size_t shift = 0; shift <= text.size() && !HasFailure(); ++shift) {
      SCOPED_TRACE(shift);
      // A PLY file's tiles count from the end of its header.
      const std::size_t header = text.find("end_header\n");
      const std::size_t start = header == std::string::npos ? 0 : header + 11;
      check(std::string(text).insert(start, std::string(edge - 1 - shift, ' ') + '\n'), expected, 1,
            0);
    }
  });
}

TRILUME_ON_EACH_DEVICE(Cases);

}  // namespace
}  // namespace trilume
