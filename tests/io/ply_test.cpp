#include <fmt/format.h>

#include "trilume/mesh/measure.h"

#include "support/bytes.h"
#include "support/mesh_file_test.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// One value of a row, and its type's name.
using Value = std::pair<std::string, double>;

std::string encode(const Value& value, const std::string& format) {
  const auto& [type, x] = value;
  if (format == "ascii") return fmt::format("{} ", x);
  const auto is = [&](const char* name, const char* sized) {
    return value.first == name || value.first == sized;
  };
  std::string bytes = is("float", "float32")    ? bytes_of(static_cast<float>(x))
                      : is("double", "float64") ? bytes_of(x)
                                                : bytes_of(static_cast<std::int64_t>(x));
  if (is("char", "int8") || is("uchar", "uint8")) bytes.resize(1);
  if (is("short", "int16") || is("ushort", "uint16")) bytes.resize(2);
  if (is("int", "int32") || is("uint", "uint32")) bytes.resize(4);
  if (format == "binary_big_endian") std::ranges::reverse(bytes);
  return bytes;
}

using Row = std::vector<Value>;

std::string ply(const std::string& format, const std::string& declarations,
                const std::vector<Row>& rows) {
  std::string text = fmt::format("ply\nformat {} 1.0\n{}end_header\n", format, declarations);
  for (const Row& row : rows) {
    for (const Value& value : row) text += encode(value, format);
    if (format == "ascii") text += '\n';
  }
  return text;
}

Row row_of(const std::string& type, const std::vector<double>& values) {
  Row row;
  for (const double value : values) row.emplace_back(type, value);
  return row;
}

const std::vector<std::string> formats{"ascii", "binary_little_endian", "binary_big_endian"};
const std::string xyz = "property float x\nproperty float y\nproperty float z\n";
const std::string text_header =
    "ply\nformat ascii 1.0\nelement vertex 3\n" + xyz +
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n";
const std::string three_rows = "0 0 0\n1 0 0\n0 1 0\n";

class Ply : public MeshFileTest {
 protected:
  Ply() { file_name = "model.PLY"; }
};

TEST_P(Ply, EveryTypeForEveryUse) {
  for (const std::string& format : formats) {
    for (const char* type :
         {"char", "uchar", "short", "ushort", "int", "uint", "float", "double", "int8", "uint8",
          "int16", "uint16", "int32", "uint32", "float32", "float64"}) {
      SCOPED_TRACE(format + " " + type);
      const double low = type[0] == 'u' ? 200 : -100;
      const Mesh mesh =
          read(ply(format,
                   fmt::format("element vertex 3\nproperty {0} z\nproperty {0} x\nproperty {0} "
                               "y\nelement face 1\nproperty list {0} {0} vertex_index\n",
                               type),
                   {row_of(type, {10, 1, 2}), row_of(type, {0, low, 0}), row_of(type, {0, 0, 127}),
                    row_of(type, {3, 2, 0, 1})}));
      EXPECT_THAT(download(mesh.positions),
                  ElementsAre(Vec3f{1, 2, 10}, Vec3f{float(low), 0, 0}, Vec3f{0, 127, 0}));
      EXPECT_THAT(download(mesh.triangles), ElementsAre(Vec3i{2, 0, 1}));
    }
  }
}

TEST_P(Ply, ExtraElementsListsAndPropertiesInAnyOrder) {
  for (const std::string& format : formats) {
    const auto vertex = [](double x, double y, int list, double id) {
      Row row{{"uint", id}, {"float", x}, {"uchar", list}};
      row.resize(3 + list, {"short", 7});
      row.insert(row.end(), {{"float", y},
                             {"float", 0},
                             {"uchar", 255},
                             {"uchar", 51},
                             {"uchar", 0},
                             {"double", 0.1}});
      return row;
    };
    const Mesh mesh = read(
        ply(format,
            "comment end_header\nobj_info x\nMade by hand\nelement empty 0\nproperty int a\n"
            "element face 3\nproperty list int int other\nproperty list int int "
            "vertex_indices\nproperty int flags\n"
            "element vertex 4\nproperty uint id\nproperty float x\nproperty list uchar short "
            "near\nproperty float y\nproperty float z\n"
            "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty double time\n"
            "element camera 1\nproperty int a\n",
            {row_of("int", {0, 3, 0, 1, 3, 9}), row_of("int", {0, 3, 3, 1, 2, 9}),
             row_of("int", {2, 8, 8, 4, 0, 1, 2, 3, 9}), vertex(-1, 0, 0, 4294967295),
             vertex(0, 5, 2, 1), vertex(1, 0, 1, 2), vertex(0, 8, 0, 3), row_of("int", {5})}));
    EXPECT_EQ(mesh.triangles.size(), 4);
    EXPECT_EQ(area(context(), mesh), 6);
    EXPECT_THAT(download(mesh.colors), testing::Each(Vec3f{1, 0.2f, 0}));
    ASSERT_EQ(mesh.attributes.size(), 2U);
    EXPECT_EQ(mesh.attributes[0].name, "id");
    EXPECT_THAT(values_in<std::uint32_t>(download(mesh.attributes[0].values)),
                ElementsAre(4294967295, 1, 2, 3));
    EXPECT_THAT(values_in<double>(download(mesh.attributes[1].values)), testing::Each(0.1));
    EXPECT_THAT(warnings(), IsEmpty());
  }
}

TEST_P(Ply, AFirstDataByteThatIsALineFeed) {
  for (const char* end : {"\n", "\r\n", "\r", "  \n"}) {
    const Mesh mesh = read(
        fmt::format("ply{0}format binary_little_endian 1.0{0}element vertex 1{0}property uchar x{0}"
                    "property uchar y{0}property uchar z{0}end_header{0}\n\r ",
                    end));
    EXPECT_THAT(download(mesh.positions), ElementsAre(Vec3f{10, 13, 32}));
  }
}

TEST_P(Ply, FarPointsKeepTheirDetail) {
  for (const std::string& format : formats) {
    const Mesh mesh = read(
        ply(format, "element vertex 2\nproperty double y\nproperty double x\nproperty double z\n",
            {row_of("double", {5412340.02, 1, 0}), row_of("double", {5412340.07, 1, 0})}));
    EXPECT_NEAR(bounds(context(), mesh).size().y, 0.05, 1e-8);
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("origin")));
  }
}

TEST_P(Ply, DoubtsAreWarnings) {
  EXPECT_TRUE(read(text_header + three_rows + "2 0 1\n").triangles.empty());
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr(":13: a face has fewer")));
  EXPECT_EQ(read(text_header + three_rows + "\n3 0 1 2\n3 0 1 2\n").triangles.size(), 1);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("more than its header declares")));
}

TEST_P(Ply, AnEmptyLineBeforeBinaryDataIsRefused) {
  expect_error(
      ply(formats[1], "element vertex 1\n" + xyz, {{{"uchar", 10}}, row_of("float", {1, 2, 3})}),
      "8: an empty line");
}

TEST_P(Ply, TextErrorsNameTheLine) {
  expect_error(text_header + "0 0 0\r\n\r\n1 0\n0 1 0\n3 0 1 2", "12: the row has fewer values");
  expect_error(text_header + "0 0 0 0\n1 0 0\n0 1 0\n3 0 1 2", "10: the row has more values");
  expect_error(text_header + "0 0 0\n1 inf 0\n0 1 0\n3 0 1 2", "11: the coordinate 'inf'");
  expect_error(text_header + "0 0 0\n1 nan 0\n0 x 0\n3 0 1 2", "12: 'x' is not a number");
  expect_error(text_header + three_rows + "3 0 1 3", "13: the index '3' is out of range");
  expect_error(text_header + three_rows + "3 0 1 1.5", "13: the index '1.5'");
  expect_error(text_header + three_rows + "2000000000 0 1 2 0", "13: the row has fewer values");
  expect_error(text_header + three_rows + "-3 0 1 2", "13: the value '-3' is not the length");
  expect_error(text_header + three_rows, "13: the file ends after 0 of the 1 rows of 'face'");
}

TEST_P(Ply, BinaryErrorsNameTheByte) {
  const auto file = [](const std::vector<double>& last_face, double x = 0) {
    return ply(
        formats[2],
        "element vertex 1\n" + xyz + "element face 2\nproperty list int int vertex_indices\n",
        {row_of("float", {0, x, 0}), row_of("int", {3, 0, 0, 0}), row_of("int", last_face)});
  };
  const auto at = [&](std::size_t byte) {
    return fmt::format(" byte {}: ", file({}).size() - 28 + byte);
  };
  expect_error(file({3, 0, 0, 0}, INFINITY), at(4) + "the coordinate");
  expect_error(file({3, 0, -1, 0}), at(36) + "the index");
  expect_error(file({4, 0, 0, 0, 1}), at(44) + "the index");
  expect_error(file({-3, 0, 0, 0}), at(28) + "-3 is not the length");
  expect_error(file({3, 0, 0}), at(28) + "the file ends within row 2");
  expect_error(file({2000000000, 0, 0, 0}), at(28) + "the file ends within row 2");
}

TEST_P(Ply, TheFirstOfTwoErrorsInUnevenRecordsIsNamed) {
  const std::string file =
      ply(formats[1],
          "element vertex 1\n" + xyz + "element face 3\nproperty list int int vertex_index\n",
          {row_of("float", {0, 0, 0}), row_of("int", {3, 0, 0, 0}), row_of("int", {4, 0, 0, 0, 7}),
           row_of("int", {-1, 0, 0, 0})});
  expect_error(file, fmt::format(" byte {}: the index", file.size() - 20));
}

TEST_P(Ply, BadHeadersAreRefusedBeforeAnyAllocation) {
  for (const std::string& format : formats) {
    expect_error(ply(format, "element vertex 900000000\n" + xyz, {}),
                 "3: the header declares 900000000 rows");
  }
  expect_error("ply\nformat ascii 1.0\nelement vertex -1\n", "3: '-1' is not a count");
  expect_error("ply\nformat ascii 1.0\nelement vertex 1\nproperty real x\n",
               "4: 'real' is not a PLY type");
  expect_error("ply\nformat text 1.0\n", "2: 'text' is not ascii");
  expect_error("ply\nformat ascii 1.0\n", "2: the header has no end_header");
  expect_error(ply("ascii", "element vertex 1\nproperty float x\n", {{{"float", 1}}}),
               "3: the element vertex needs");
  EXPECT_EQ(context().memory_usage().peak_bytes, 0U);
}

TRILUME_ON_EACH_DEVICE(Ply);

}  // namespace
}  // namespace trilume
