#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "trilume/io/model_file.h"
#include "trilume/model/pose.h"

#include "io/file/zip_file.h"
#include "support/mesh_file_test.h"

namespace trilume {

class OtherFormatTest : public MeshFileTest {
 protected:
  /// The file has no extension, so its bytes must tell its format.
  Model model_of(const std::string& bytes) {
    warnings().clear();
    return load_model(context(), folder.write("model", bytes));
  }

  std::string zip_of(const std::vector<std::pair<std::string, std::string>>& files) {
    std::vector<DeflateStream> streams;
    std::vector<ZipMember> members;
    streams.reserve(files.size());
    for (const auto& [name, bytes] : files) {
      streams.emplace_back(bytes).finish();
      members.push_back({name, streams.back()});
    }
    OutputFile file(folder.path() / "archive");
    write_zip(members, file);
    file.commit();
    return read_whole_file(folder.path() / "archive");
  }

  /// Counts a triangle that overlaps another, or faces the wrong way, as more area.
  double area_of(const Mesh& mesh) {
    const std::vector<Vec3f> at = download(mesh.positions);
    double area = 0;
    for (const Vec3i t : download(mesh.triangles))
      area += length(cross(at[t.y] - at[t.x], at[t.z] - at[t.x])) / 2;
    return area;
  }

  void expect_positions(Model model, const std::vector<Vec3f>& expected,
                        std::optional<double> time = std::nullopt) {
    if (time) pose(model, *time);
    const std::vector<Vec3f> found = download(flatten(context(), model).positions);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i)
      EXPECT_LT(length(found[i] - expected[i]), 1e-4)
          << i << ": " << testing::PrintToString(found[i]);
  }
};

}  // namespace trilume
