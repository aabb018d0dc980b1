#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "trilume/io/model_file.h"

#include "support/bytes.h"
#include "support/mesh_file_test.h"

namespace trilume {

inline std::string glb_of(std::string text, const std::string& data) {
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const auto size = [](std::size_t bytes) { return bytes_of(static_cast<std::uint32_t>(bytes)); };
  return "glTF" + size(2) + size(28 + text.size() + data.size()) + size(text.size()) + "JSON" +
         text + size(data.size()) + std::string("BIN\0", 4) + data;
}

/// Builds a GLB file, which starts as one node that places one triangle.
class GltfModelTest : public MeshFileTest {
 protected:
  using Json = nlohmann::json;
  enum Type { i8 = 5120, u8, i16, u16, u32 = 5125, f32 };

  GltfModelTest() {
    file_name = "model.glb";
    gltf = Json::parse(
        R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
                           "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]})");
    floats("VEC3", 3, {0, 0, 0, 1, 0, 0, 0, 1, 0});
  }

  // These three return the index of what they add.

  int view(const std::string& bytes) {
    gltf["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", data.size()}, {"byteLength", bytes.size()}});
    data += bytes + std::string(-bytes.size() % 4, '\0');
    gltf["buffers"][0]["byteLength"] = data.size();
    return static_cast<int>(gltf["bufferViews"].size()) - 1;
  }

  /// Without bytes, the accessor has no buffer view.
  int accessor(Type type, const char* shape, int count, const std::string& bytes,
               bool normalized = false) {
    Json added{
        {"componentType", type}, {"type", shape}, {"count", count}, {"normalized", normalized}};
    if (!bytes.empty()) added["bufferView"] = view(bytes);
    gltf["accessors"].push_back(added);
    return static_cast<int>(gltf["accessors"].size()) - 1;
  }

  int floats(const char* shape, int count, const std::vector<float>& values) {
    return accessor(f32, shape, count, packed(values));
  }

  template <class T>
  static std::string packed(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
  }

  /// Puts a value, or the JSON of a text, at a JSON pointer.
  void set(const std::string& pointer, const Json& value) {
    gltf[Json::json_pointer(pointer)] =
        value.is_string() ? Json::parse(value.get<std::string>()) : value;
  }
  /// Does the same within the first primitive.
  void set_primitive(const std::string& pointer, const Json& value) {
    set("/meshes/0/primitives/0" + pointer, value);
  }

  std::string file() const { return glb_of(gltf.dump(), data); }

  Model load() {
    warnings().clear();
    Model model = load_model(context(), folder.write(file_name, file()));
    validate(context(), model);
    return model;
  }

  Mesh load_at(double seconds) {
    return load_mesh(context(), folder.write(file_name, file()), {.time = seconds});
  }

  /// Expects an error from the file with one change, which is then undone.
  void expect_refusal(const std::string& pointer, const Json& value, const std::string& message) {
    const Json before = gltf;
    set(pointer, value);
    expect_error(file(), " " + message);
    gltf = before;
  }

  void expect_positions(const Mesh& mesh, const std::vector<Vec3f>& expected) {
    const std::vector<Vec3f> positions = download(mesh.positions);
    ASSERT_EQ(positions.size(), expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i)
      EXPECT_LT(length(positions[i] - expected[i]), 1e-5) << i;
  }

  Json gltf;
  std::string data;
};

}  // namespace trilume
