#include <bit>
#include <random>
#include <span>

#include <fmt/format.h>

#include "trilume/mesh/measure.h"

#include "support/mesh_file_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

class RoundTrip : public MeshFileTest {
 protected:
  Mesh through(const Mesh& mesh, const std::string& name, bool ascii = false) {
    save_mesh(context(), mesh, folder.path() / name, {.ascii = ascii});
    return load_mesh(context(), folder.path() / name,
                     {.read_budget = random() % 2 * (20000 + random() % 400000)});
  }

  /// Any finite bits, and a point on the other side of zero, which keeps the origin there.
  std::vector<Vec3f> any_vectors(int count) {
    const auto any = [&] {
      return std::bit_cast<float>(
          static_cast<std::uint32_t>(random() % 0x7F800000 | random() << 31));
    };
    std::vector<Vec3f> values(count);
    for (Vec3f& value : values) value = {any(), any(), any()};
    values[1] = -values[0];
    return values;
  }

  Mesh any_points(int count) {
    std::vector<Vec3f> colors(count);
    const auto scale = static_cast<float>(random() % 2 == 0 ? 255 : 1000);
    for (Vec3f& color : colors)
      color = Vec3f{float(random() % 256), float(random() % 256), 0} / scale;
    std::vector<double> times(count);
    for (double& time : times) time = std::bit_cast<double>(random() >> 2);
    Mesh mesh{.positions = upload(any_vectors(count)),
              .colors = upload(colors),
              .normals = upload(any_vectors(count))};
    mesh.attributes.push_back(
        {"time", ScalarType::float64, to_device(context(), std::as_bytes(std::span(times)))});
    return mesh;
  }

  void expect_same(const Mesh& a, const Mesh& b) {
    EXPECT_TRUE(fingerprint(context(), a) == fingerprint(context(), b));
  }

  std::mt19937_64 random{11};
};

TEST_P(RoundTrip, PlyAndPointLists) {
  for (const int count : {2, 3, 50, 700, 12000}) {
    Mesh mesh = any_points(count);
    for (const char* name : {"a.csv", "a.xyz", "a.txt", "a.ply"})
      expect_same(through(mesh, name), mesh);
    std::vector<Vec3i> triangles(2L * count);
    for (Vec3i& t : triangles)
      t = cast<int>(Vec3<std::uint64_t>{random() % count, random() % count, random() % count});
    mesh.triangles = upload(triangles);
    mesh.normal_triangles = upload(triangles);
    for (const bool ascii : {false, true}) expect_same(through(mesh, "a.ply", ascii), mesh);
  }
  EXPECT_THAT(warnings(), testing::IsEmpty());
}

TEST_P(RoundTrip, Stl) {
  for (const int count : {1, 40, 9000}) {
    Shape shape = random_triangles(count, 1, 1);
    shape.positions = any_vectors(3 * count);
    for (const bool ascii : {false, true}) {
      const Mesh mesh = through(shape.on(context()), "a.stl", ascii);
      EXPECT_TRUE(download(mesh.positions) == shape.positions &&
                  download(mesh.triangles) == shape.triangles);
    }
  }
}

TEST_P(RoundTrip, FarModelsInEveryFormat) {
  const Mesh mesh = load_text(
      "v 512340.01 5412340.02 1\nv 512340.09 5412340.02 1\nv 512340.01 5412340.07 1\nf 1 2 3");
  for (const char* name : {"a.obj", "a.ply", "a.stl", "a.csv"}) {
    const Mesh again = through(mesh, name);
    EXPECT_EQ(again.origin, mesh.origin);
    EXPECT_EQ(download(again.positions), download(mesh.positions));
  }
}

TEST_P(RoundTrip, WhatAFormatCannotHoldIsNamed) {
  const Mesh mesh = load_text("v 0 0 0 1 0 0\nvt 0 0\nvt 1 1\nvn 0 0 1\nf 1/1/1 1/2/1 1/1/1");
  through(mesh, "a.csv");
  through(mesh, "a.stl");
  EXPECT_THAT(warnings(), ElementsAre(testing::EndsWith("mesh's faces, texture coordinates"),
                                      HasSubstr("normals, texture coordinates, colours")));
}

TEST_P(RoundTrip, NamesStayText) {
  Mesh mesh = any_points(2);
  mesh.attributes[0].name = "=A1,\"b\"\nend_header";
  EXPECT_EQ(through(mesh, "a.csv").attributes.at(0).name, "'=A1,\"b\" end_header");
  EXPECT_EQ(through(mesh, "a.ply").attributes.at(0).name, "=A1,\"b\"_end_header");
}

TEST_P(RoundTrip, AFileLargerThanTheMemoryLimitStreamsThrough) {
  std::string text;
  for (int i = 0; i < 20000; ++i) text += fmt::format("v {:.200f} 0 0\n", i * 0.5);
  Context small({.device = GetParam(), .memory_limit = text.size() / 4});
  EXPECT_EQ(bounds(small, load_mesh(small, folder.write("a.obj", text))).max.x, 9999.5);
}

TEST_P(RoundTrip, ManyFilesArriveInOrderEachWithItsOwnErrorAndWarnings) {
  std::vector<fs::path> paths;
  paths.reserve(60);
  for (int i = 0; i < 60; ++i) {
    paths.push_back(folder.write(fmt::format("{}.obj", i), fmt::format("v {} 0 0\n{}", i,
                                                                       i % 7 == 0   ? "f 2"
                                                                       : i % 5 == 0 ? "vp"
                                                                                    : "")));
  }
  paths[1] = folder.path() / "missing.obj";
  std::vector<LoadedMesh> results;
  load_meshes(context(), paths, [&](LoadedMesh loaded) { results.push_back(std::move(loaded)); });
  ASSERT_EQ(results.size(), paths.size());
  for (int i = 0; i < 60; ++i) {
    EXPECT_EQ(results[i].index, i);
    ASSERT_EQ(results[i].error != nullptr, i % 7 == 0 || i == 1);
    if (results[i].error) continue;
    EXPECT_THAT(download(results[i].mesh.positions), ElementsAre(Vec3f{float(i), 0, 0}));
    EXPECT_EQ(results[i].warnings.size(), i % 5 == 0 ? 1U : 0U);
  }
  EXPECT_THAT([&] { std::rethrow_exception(results[14].error); }, throws<ParseError>("14.obj:2: "));
  context().on_progress([](const Progress& progress) { return progress.stage != "files"; });
  EXPECT_THROW(load_meshes(context(), paths, [](const LoadedMesh&) {}), Cancelled);
}

TRILUME_ON_EACH_DEVICE(RoundTrip);

}  // namespace
}  // namespace trilume
