// Converting gives back the numbers that a file has. The truth is the input's own text.

#include <random>
#include <span>

#include <fmt/format.h>

#include "trilume/mesh/measure.h"
#include "trilume/mesh/transform.h"
#include "trilume/pipeline/convert.h"

#include "support/bytes.h"
#include "support/mesh_file_test.h"

namespace trilume {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

class ExactDigits : public MeshFileTest {
 protected:
  /// Converts a file through each of the extensions after its own, and returns the last result.
  std::string converted(const std::string& bytes, const std::vector<std::string>& extensions,
                        const ConvertJob& job = {}) {
    warnings().clear();
    fs::path input = folder.write("in." + extensions[0], bytes);
    for (std::size_t i = 1; i < extensions.size(); ++i) {
      const fs::path output = folder.path() / fmt::format("{}.{}", i, extensions[i]);
      convert(context(), input, output, job, {.read_budget = 2000 + bytes.size() / 16});
      input = output;
    }
    return read_whole_file(input);
  }

  std::string saved(const Mesh& mesh) {
    save_mesh(context(), mesh, folder.path() / "saved.csv");
    return read_whole_file(folder.path() / "saved.csv");
  }

  Mesh loaded(const std::string& text, const MeshLoadOptions& options = {}) {
    return load_mesh(context(), folder.write("loaded.csv", text), options);
  }

  const std::string road =
      "x,y,z\n100000.123,200000.456,10\n160000.123,260000.456,12\n160000.128,260000.461,12\n";
  const std::string nodata =
      "x,y,z\n500000.123,4000000.456,10\n500001.123,4000000.556,10\n-9999,-9999,-9999\n";
  const std::string degrees = "x,y,z\n8.5417234,47.3768866,408\n8.9417239,47.5768861,1302.5\n";
  const std::string times =
      "x,y,z,ns,seconds,id\n0,0,0,1700000000123456789,1700000000.123456789,18446744073709551615\n"
      "1,0,0,1700000000123456790,-1700000000.000000001,7\n2,0,0,nan,0.5,9007199254740993\n";
};

TEST_P(ExactDigits, SurveysComeBackThroughEveryFormat) {
  for (const std::string& text : {road, nodata, degrees}) {
    for (const bool ascii : {false, true}) {
      EXPECT_EQ(
          converted(text, {"csv", "xyz", "ply", "ply", "obj", "csv"}, {.save = {.ascii = ascii}}),
          text);
    }
    EXPECT_EQ(saved(loaded(text)), text);
  }
  const std::string triangle = "v 100000.123 0 1\nv 160000.123 0 1\nv 160000.128 5 1\nf 1 2 3\n";
  EXPECT_THAT(converted(triangle, {"obj", "stl", "obj"}),
              EndsWith(triangle.substr(17, 34) + "o mesh\nf 1 2 3\n"));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("written as text")));
}

TEST_P(ExactDigits, RandomDoublesComeBackInPositionsNormalsAndUvs) {
  std::mt19937_64 random(5);
  std::uniform_real_distribution<double> any(-1, 1);
  const auto row = [&](const char* keyword, int count) {
    std::string text = keyword;
    for (int k = 0; k < count; ++k) text += fmt::format(" {}", any(random));
    return text + '\n';
  };
  std::string text;
  for (const auto& [keyword, count] : {std::pair{"v", 3}, {"vt", 2}, {"vn", 3}}) {
    for (int i = 0; i < 60; ++i) text += row(keyword, count);
  }
  EXPECT_EQ(converted(text, {"obj", "csv", "ply", "obj"}), text);
  EXPECT_EQ(converted(text, {"obj", "ply", "obj"}, {.save = {.ascii = true}}), text);
  EXPECT_THAT(warnings(), IsEmpty());
  EXPECT_THAT(converted(row("v", 3) + row("v", 3) + "f 1 2 1\n", {"obj", "stl"}),
              HasSubstr("Binary STL"));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("rounds the positions")));
}

TEST_P(ExactDigits, BinaryDoublesAndIntegersKeepTheirBits) {
  const auto ply = [](const char* type, const std::string& rows) {
    return fmt::format(
        "ply\nformat binary_little_endian 1.0\nelement vertex 2\nproperty {0} x\n"
        "property {0} y\nproperty {0} z\nend_header\n{1}",
        type, rows);
  };
  const std::string doubles = ply("double", bytes_of(Vec3d{0.1, 0.2, 0.3}, Vec3d{-1, 0, 1}));
  EXPECT_EQ(converted(doubles, {"ply", "ply"}), doubles);
  EXPECT_EQ(
      converted(ply("int", bytes_of(Vec3i{123456789, 0, 1}, Vec3i{-5, 2, 3})), {"ply", "xyz"}),
      "123456789 0 1\n-5 2 3\n");
}

TEST_P(ExactDigits, FilesThatFloat32HoldsStayFloat32) {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> any(-900, 900);
  for (const char* style : {"{}", "{:.3f}", "{:.6f}", "{:.9g}", "{:e}", "{:.18e}"}) {
    std::string text = "6.123234e-17 0 -0\n";
    for (int i = 1; i <= 300; ++i)
      text += fmt::format(fmt::runtime(style), any(random)) + (i % 3 == 0 ? '\n' : ' ');
    EXPECT_THAT(converted(text, {"xyz", "ply"}), HasSubstr("property float x")) << style;
    EXPECT_THAT(converted(text, {"xyz", "ply"}, {.rotate = {10, 20, 30}}),
                HasSubstr("property float x"));
    EXPECT_TRUE(loaded(text).exact.positions.empty());
  }
  const Mesh for_queries = loaded(road, {.precision = MeshPrecision::float32});
  EXPECT_TRUE(for_queries.exact.positions.empty());
  const Mesh printed =
      loaded("x,y,z,t\n0,0,0,1.000000000000000056e-01\n1,0,0,0.30000000000000004\n");
  EXPECT_THAT(printed.exact.attributes, IsEmpty());
}

TEST_P(ExactDigits, TimestampsAndIdsKeepTheirLastDigit) {
  EXPECT_EQ(converted(times, {"csv", "xyz", "csv"}), times);
  EXPECT_THAT(warnings(), IsEmpty());
  EXPECT_EQ(saved(loaded(times)), times);
  EXPECT_EQ(saved(loaded("x;y;z;t\n0;0;0;\"+1700000000,123456789\"\n")),
            "x,y,z,t\n0,0,0,1700000000.123456789\n");

  const std::string split = converted("x,y,z,t\n0,0,0,1700000000123456789\n", {"csv", "ply"});
  EXPECT_THAT(split, EndsWith("t_remainder\nend_header\n" +
                              bytes_of(Vec3f{}, 1700000000123456768.0, 21.0)));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("'t_remainder' has the rest")));
}

TEST_P(ExactDigits, TimestampsComeBackFromPly) {
  std::string text = "x,y,z,t,seconds\n0,0,0,18446744073709551615,1700000000.1\n0,0,0,-7,0\n";
  std::mt19937 random(1);
  // One of these in 2,048 has no remainder.
  for (int i = 0; i < 5000; ++i) {
    const auto digits = random() % 100'000'000;
    text += fmt::format("1,2,3,17000000000{0:08},1700000000.{0:08}1\n", digits);
  }
  for (const bool ascii : {false, true})
    EXPECT_TRUE(converted(text, {"csv", "ply", "ply", "csv"}, {.save = {.ascii = ascii}}) == text);
}

TEST_P(ExactDigits, ATextPlyKeepsDigitsThatItsTypesWouldNot) {
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\n"
      "property float z\nproperty float gps\nproperty double ns\nproperty float both\n"
      "property float plain\nproperty double n\nproperty double n_remainder\n"
      "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
      "1 2 3 1700000000.123 1700000000123456789 1700000000123456789 0.100000001 7 1\n"
      "4 5 6 nan 5 0.25 0.333333 9 0\n3 0 1 1\n";
  EXPECT_EQ(converted(ply, {"ply", "csv"}),
            "x,y,z,gps,ns,both,plain,n,n_remainder\n"
            "1,2,3,1700000000.123,1700000000123456789,1700000000123456789,0.1,7,1\n"
            "4,5,6,nan,5,0.25,0.333333,9,0\n");
  EXPECT_THAT(converted(ply, {"ply", "ply"}), HasSubstr("property float plain"));
  EXPECT_EQ(load_mesh(context(), folder.write("a.ply", ply)).attributes[0].type,
            ScalarType::float32);
}

TEST_P(ExactDigits, WarnsWhenDistantPositionsKeepASurveyCoarse) {
  const std::string site = "500000.123,4000000.456,10\n500010.124,4000010.556,12\n";
  for (const char* other : {"-9999,-9999,-9999\n", "1,2,3\n4,5,6\n", "9e6,0,0\n"}) {
    warnings().clear();
    loaded(site + other);
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("positions far from the rest"))) << other;
  }
  warnings().clear();
  loaded("0,0,0\n0,20000,0\n30000,0,0\n30000,20000,5\n");
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_P(ExactDigits, APointListKeepsTheScaleOfItsColours) {
  for (const char* colors : {"255,51,127.5", "65535,1,300", "1,0.2,0"}) {
    const std::string text = fmt::format("x,y,z,red,green,blue\n0,0,0,{}\n", colors);
    EXPECT_EQ(converted(text, {"csv", "csv"}), text);
  }
}

TEST_P(ExactDigits, MovingASurveyKeepsItsMillimetres) {
  const std::string local =
      "x,y,z\n0.123,0.456,10\n60000.123,60000.456,12\n60000.128,60000.461,12\n";
  EXPECT_EQ(converted(road, {"csv", "csv"}, {.translate = {-100000, -200000, 0}}), local);
  EXPECT_EQ(converted(local, {"csv", "csv"}, {.translate = {100000, 200000, 0}}), road);
  EXPECT_THAT(converted(road, {"csv", "csv"}, {.scale = {0.001, 0.001, 1}, .rotate = {0, 0, 90}}),
              EndsWith("\n-260.000461,160.000128,12\n"));
  Mesh site = loaded("0.001 0 0\n8000.002 0 0\n");
  transform(context(), Matrix4::translation({40000, 0, 0}), site);
  EXPECT_THAT(download(file_coordinates(context(), site)),
              ElementsAre(Vec3d{40000.001, 0, 0}, Vec3d{48000.002, 0, 0}));
}

TEST_P(ExactDigits, WeldingTellsMillimetresApartButNotNoise) {
  EXPECT_EQ(converted(road + "160000.128,260000.46100000004,12\n", {"csv", "csv"}, {.weld = true}),
            road);
  EXPECT_EQ(converted("0.3 0 0\n0.30000000000000004 0 0\n1 1 1\n", {"xyz", "xyz"}, {.weld = true}),
            "0.3 0 0\n1 1 1\n");
  EXPECT_EQ(converted(times + "0,0,0,1,2,3\n", {"csv", "csv"}, {.weld = true}), times);
}

TEST_P(ExactDigits, WhatAProgramChangesIsSavedAsChanged) {
  Mesh mesh = loaded("x,y,z,t\n100000.123,0,0,1700000000123456789\n0.5,0,0,1700000000123456790\n");
  std::vector<Vec3f> positions = download(mesh.positions);
  positions[1].x = 2;
  mesh.positions = upload(positions);
  const std::array<double, 2> values{1700000000123456789.0, 4};
  mesh.attributes[0].values = to_device(context(), std::as_bytes(std::span(values)));
  EXPECT_EQ(saved(mesh), "x,y,z,t\n100000.123,0,0,1700000000123456789\n2,0,0,4\n");
}

TEST_P(ExactDigits, ShortNumbersAreConvertedWithoutFloat64UnlessALongOneFollows) {
  for (const std::string last : {"1.0039062", "1.00390625", "0.123456789012"}) {
    std::string rows, obj, stl = "solid\n";
    for (int i = 0; i < 6000; ++i) {
      const std::string row = fmt::format("{}.123 -0.5 {}\n", i % 9, i == 5999 ? last : "1e-07");
      rows += row;
      obj += "v " + row;
      stl += (i % 3 == 0 ? "facet\nvertex " : "vertex ") + row + (i % 3 == 2 ? "endfacet\n" : "");
    }
    const std::string ply =
        "ply\nformat ascii 1.0\nelement vertex 6000\nproperty float x\nproperty float y\n"
        "property float z\nend_header\n";
    for (const fs::path& input :
         {folder.write("a.xyz", rows), folder.write("a.obj", obj),
          folder.write("a.ply", ply + rows), folder.write("a.stl", stl + "endsolid\n")}) {
      const fs::path output = folder.path() / "out.xyz";
      const Mesh mesh = convert(context(), input, output, {}).mesh;
      EXPECT_EQ(mesh.exact.positions.empty(), last == "1.0039062") << input;
      EXPECT_TRUE(read_whole_file(output).ends_with(rows)) << input << last;
    }
  }
}

TEST_P(ExactDigits, ShortNumbersAreMovedFarWithAllTheirDigits) {
  EXPECT_EQ(converted("x,y,z\n0.1,1.0039062,0\n-3.3,0,1\n", {"csv", "csv"},
                      {.translate = {500000, 4000000, 0}}),
            "x,y,z\n500000.1,4000001.0039062,0\n499996.7,4e+06,1\n");
}

TRILUME_ON_EACH_DEVICE(ExactDigits);

}  // namespace
}  // namespace trilume
