#include <numeric>

#include "io/table/query_file.h"
#include "io/table/record_writer.h"
#include "support/device_test.h"
#include "support/npy_file.h"
#include "support/npz_reader.h"
#include "support/scratch_folder.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

template <class T>
std::vector<T> counting(int count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{});
  return values;
}

template <class T>
std::vector<T> byte_swapped(std::vector<T> values) {
  for (T& value : values) {
    char* bytes = reinterpret_cast<char*>(&value);
    std::reverse(bytes, bytes + sizeof(T));
  }
  return values;
}

class ArrayFile : public DeviceTest {
 protected:
  /// Also checks that a window for each row gives the same.
  std::vector<Vec3d> points_of(const std::string& bytes) {
    PointFile file(folder.write("array", bytes));
    const std::vector<Vec3d> narrow = download(file.read<double>(context(), 8).points);
    warnings().clear();
    const LoadedPoints<double> array = file.read<double>(context(), 0);
    shape = array.shape;
    std::vector<Vec3d> points = download(array.points);
    EXPECT_TRUE(std::ranges::equal(points, narrow,
                                   [](Vec3d a, Vec3d b) { return bytes_of(a) == bytes_of(b); }));
    return points;
  }

  RayArray rays_of(const std::string& bytes) {
    warnings().clear();
    return RayFile(folder.write("array", bytes)).read(context(), 0);
  }

  SkipArray skips_of(const std::string& bytes) {
    return SkipFile(folder.write("array", bytes)).read(context(), 0, 1000, 3);
  }

  void expect_bad_points(const std::string& bytes, const std::string& message) {
    EXPECT_THAT([&] { points_of(bytes); }, throws<ParseError>("array:" + message));
  }

  ScratchFolder folder;
  std::vector<Index> shape;
};

TEST_P(ArrayFile, EveryVersionTypeAndByteOrder) {
  const std::vector<Vec3d> two{{0, 1, 2}, {3, 4, 5}};
  for (const char version : {'\1', '\2', '\3'})
    EXPECT_EQ(points_of(npy_file("'<f4'", "(2, 3)", counting<float>(6), false, version)), two);
  EXPECT_EQ(points_of(npy_file("'<f8'", "(2L, 3L)", counting<double>(6))), two);
  EXPECT_EQ(points_of(npy_file("'>f4'", "(2,3,)", byte_swapped(counting<float>(6)))), two);
  EXPECT_EQ(points_of(npy_file("\">f8\"", "(2, 3)", byte_swapped(counting<double>(6)))), two);
  EXPECT_THAT(shape, ElementsAre(2));
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_P(ArrayFile, ShapesAreKeptInEitherOrder) {
  const std::vector<Vec3d> points =
      points_of(npy_file("'<f4'", "(2, 4, 5, 3)", counting<float>(120), true));
  EXPECT_THAT(shape, ElementsAre(2, 4, 5));
  for (int row = 0; row < 40; ++row) {
    const int first = row / 20 + 2 * (row / 5 % 4) + 8 * (row % 5);
    EXPECT_EQ(points[row], cast<double>(Vec3i{first, first + 40, first + 80}));
  }
  EXPECT_THAT(points_of(npy_file("'<f4'", "(3,)", counting<float>(3))),
              ElementsAre(Vec3d{0, 1, 2}));
  EXPECT_THAT(shape, IsEmpty());
  EXPECT_THAT(points_of(npy_file("'<f4'", "(0, 3)", counting<float>(0))), IsEmpty());
  EXPECT_THAT(points_of("x,y,z\n"), IsEmpty());
}

TEST_P(ArrayFile, FarCoordinatesKeepTheirDigits) {
  const Vec3d far{4500000.001, -600000.002, 0.1};
  EXPECT_THAT(points_of(npy_file("'<f8'", "(1, 3)", std::vector{far})), ElementsAre(far));
  EXPECT_THAT(points_of("4500000.001,-600000.002,0.1\n"), ElementsAre(far));
}

TEST_P(ArrayFile, FieldsAreFoundByName) {
  const std::string record = bytes_of('a', 3.0, 'b', 'c', 1.0f, 2.0f);
  EXPECT_THAT(points_of(npy_file(
                  "[('label', '|S1'), ('Z', '<f8'), ('', '|V2'), ('x', '<f4'), ('y', '<f4')]",
                  "(1,)", std::vector(record.begin(), record.end()))),
              ElementsAre(Vec3d{1, 2, 3}));
  EXPECT_THAT(points_of(npy_file("[('point', '<f4', (3,)), ('query', '<f4', (3,))]", "(1,)",
                                 counting<float>(6))),
              ElementsAre(Vec3d{3, 4, 5}));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("'query_z', and not from 'point_x'")));
}

TEST_P(ArrayFile, WrongArraysAreRefusedWithWhatWasFound) {
  const std::string good = npy_file("'<f4'", "(2, 3)", counting<float>(6));
  expect_bad_points(npy_file("'<f4'", "(3, 2)", counting<float>(6)),
                    " the array has the shape (3, 2), but points must be N x 3");
  expect_bad_points(npy_file("'<f4'", "()", counting<float>(1)), " the array has the shape ()");
  expect_bad_points(npy_file("'<i8'", "(2, 3)", counting<Index>(6)),
                    " the array is int64, but points must be float32 or float64");
  expect_bad_points(npy_file("'<f2'", "(2, 3)", counting<float>(3)), " the array is float16");
  expect_bad_points(npy_file("'|O'", "(2,)", counting<float>(3)),
                    " the array holds Python objects");
  expect_bad_points(npy_file("[('t', '<f4')]", "(2,)", counting<float>(2)),
                    " points need x, but the array's fields give 't'");
  expect_bad_points(npy_file("'<f4'", "(4611686018427387904, 3)", counting<float>(0)),
                    " an array of shape (4611686018427387904, 3) is too large");
  expect_bad_points(npy_file("'<f4'", "(-2, 3)", counting<float>(6)), " the NPY header cannot");
  expect_bad_points(npy_file("'<f4'", "(2, 3)", counting<float>(6), false, 4),
                    " this is NPY version 4");
  expect_bad_points(good + good, " " + std::to_string(good.size()) + " bytes follow the array");
  for (std::size_t size = 6; size < good.size(); ++size)
    expect_bad_points(good.substr(0, size), " the file is cut short");
  expect_bad_points("", " the file is empty");
  expect_bad_points("PK\3\4", " this is an NPZ archive");
  expect_bad_points(bytes_of(1.0f, 2.0f, 3.0f), " this is binary data");
  expect_bad_points("1,2,3,4\n", "1: the row has 4 fields, but points must be N x 3");
  expect_bad_points("x,y,z\n1,2,3\n1,two,3\n", "3: 'two' is not a number");
}

TEST_P(ArrayFile, RowsThatAreNotFiniteKeepTheirPlaceAndAreCounted) {
  EXPECT_EQ(points_of("x,y,z\nnan,nan,nan\n1,2,3\n0,inf,0\n").size(), 3);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("2 of 3 points are not finite")));
  EXPECT_EQ(points_of("x,y,z\n1,2,3\n,,\n4,5,6\n").size(), 2);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("array:3: the row has only empty fields")));
  rays_of("0 0 0 1 0 0\n0 0 0 0 0 0\n");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("no direction, and miss; the first is row 1")));
}

TEST_P(ArrayFile, TotalsAreNotPoints) {
  for (const char* text : {
           "name,x,y,z\na,1,2,3\nb,4,5,6\nTotal,5,7,9\n",
           "id;x;y;z\n1;1;2;3\n2;4;5;6\n;;;\n\"Grand Total:\";5;7;9\nMean;2,5;3,5;4,5",
           "x,y,z,name\n1,2,3,Total station\n1,2,3,North Total\n4,5,6,sum1\n5,7,9,SUM\n",
           "x y z\n1 2 3\n4 5 6\nTotal 5 7 9\n",
           "a,1,2,3\nb,4,5,6\nTotal (2 points),,,9\n",
           "name,x,y,z\r\nmin,1,2,3\r\nmax,4,5,6\r\n,5,7,9\r\n",
       }) {
    EXPECT_THAT(points_of(text), ElementsAre(Vec3d{1, 2, 3}, Vec3d{4, 5, 6})) << text;
    EXPECT_THAT(warnings(), testing::Contains(HasSubstr("skipped"))) << text;
  }
  EXPECT_EQ(points_of("x,y,z\n1,2,3\n4,5,6\n5,7,9\n").size(), 3);
  EXPECT_EQ(points_of("name,x,y,z\na,1,2,3\nb,4,5,6\n,5,7,8\n").size(), 3);
  EXPECT_EQ(points_of("name,x,y,z\nmean,1,2,3\n").size(), 1);
  EXPECT_EQ(points_of("name,x,y,z\na,1,2,3\nMax,1,2,3\nSum of all,1,2,3\nMin,1,2,3\n").size(), 1);
  EXPECT_EQ(points_of("grade,x,y,z\naverage,1,2,3\ngood,1,2,3\naverage,1,2,3\n").size(), 3);
}

TEST_P(ArrayFile, PointsKeepTheirUnitButDoNotMixTwo) {
  EXPECT_THAT(points_of("z [cm] y [cm] x [cm]\n3 2 \u22121.5e\u22121\n"),
              ElementsAre(Vec3d{-0.15, 2, 3}));
  EXPECT_THAT(points_of("1.234;5.678;9.012\n"), ElementsAre(Vec3d{1.234, 5.678, 9.012}));
  EXPECT_THAT(points_of("# z is up\n1 2 3\n"), ElementsAre(Vec3d{1, 2, 3}));
  EXPECT_THAT(points_of("x0,x1,x2\n1,2,3\n"), ElementsAre(Vec3d{1, 2, 3}));
  expect_bad_points("x_m,y_m,z_ft\n1,2,3\n", "1: the column 'x_m' is in m, but the column 'z_ft'");
  expect_bad_points("Z1,Y1,X1\n1,2,3\n", "1: the header does not fit");
}

TEST_P(ArrayFile, RaysMayHaveIntervals) {
  for (const std::string& bytes :
       {npy_file("'<f8'", "(1, 8)", counting<double>(8)), std::string("0 1 2 3 4 5 6 7"),
        std::string("tmax;dx;dy;dz;X;Y;Z;t_min\n7;3;4;5;0;1;2;6,0\n"),
        npy_file("[('origin', '<f4', (3,)), ('direction', '<f4', (3,)), ('t_min', '<f4'), "
                 "('t_max', '<f4')]",
                 "(1,)", counting<float>(8))}) {
    const RayArray rays = rays_of(bytes);
    EXPECT_THAT(download(rays.origins), ElementsAre(Vec3d{0, 1, 2}));
    EXPECT_THAT(download(rays.directions), ElementsAre(Vec3d{3, 4, 5}));
    EXPECT_THAT(download(rays.intervals), ElementsAre(Vec2f{6, 7}));
    EXPECT_THAT(warnings(), IsEmpty());
  }
  const auto with_column = [&](const std::string& name) {
    return download(rays_of("x,y,z,dx,dy,dz," + name + "\n0,0,0,1,0,0,5\n").intervals);
  };
  EXPECT_THAT(with_column("t_min"), ElementsAre(Vec2f{5, INFINITY}));
  EXPECT_THAT(with_column("t_max"), ElementsAre(Vec2f{0, 5}));
  EXPECT_THAT(with_column("maxT"), ElementsAre(Vec2f{0, 5}));
  EXPECT_THAT(with_column("intensity"), IsEmpty());
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("not from 'intensity'")));
  EXPECT_THAT([&] { with_column("t_mx"); }, throws<ParseError>("may be meant for t_max"));
  EXPECT_THAT([&] { rays_of("0,1,2,3,4,5,6\n"); }, throws<ParseError>("the row has 7 fields"));
}

TEST_P(ArrayFile, TrianglesToSkipAreIndicesInRange) {
  for (const std::string& bytes :
       {npy_file("'<i8'", "(2,)", std::vector<Index>{-1, 300}),
        npy_file("'>i2'", "(2, 1)", byte_swapped<std::int16_t>({-1, 300})),
        std::string("-1\n300\n"), std::string("triangle\n-1\n300\n")})
    EXPECT_THAT(download(skips_of(bytes).triangles), ElementsAre(-1, 300));
  EXPECT_THAT(download(skips_of("t,triangle,instance\ninf,7,2\n").instances), ElementsAre(2));
  const auto refuses = [&](const std::string& bytes, const std::string& message) {
    EXPECT_THAT([&] { skips_of(bytes); }, throws<ParseError>(message));
  };
  refuses("5\n1000\n", "row 1 has the triangle 1000, which is not from -1 to 999");
  refuses("triangle,instance\n5,3\n", "row 0 has the instance 3");
  refuses("5\n2.5\n", "array:2: '2.5' is not a whole number");
  refuses(npy_file("'<u8'", "(2,)", std::vector<Index>{1, Index{1} << 32}), "row 1 has a number");
  refuses(npy_file("'<f4'", "(2,)", counting<float>(2)), "must be integers");
}

TEST_P(ArrayFile, RecordsAreWrittenPackedOrAsShortestText) {
  const Buffer<float> t = upload<float>({0.1f, INFINITY});
  const Buffer<std::uint8_t> hit = upload<std::uint8_t>({1, 0});
  const Buffer<Vec2f> uv = upload<Vec2f>({{0.25f, 0.5f}, {0, 0}});
  const std::vector<Vec3d> point{{4500000.001, 2, 3}, {NAN, -1, 1e-9}};
  const Records records{
      {1, 2},
      {RecordField::of<float>("t", t), RecordField::of<bool>("hit", hit),
       RecordField::of<float>("uv", uv), RecordField::of<double>("point", host_view(point))}};
  const auto written = [&](RecordFormat format) {
    OutputFile file(folder.path() / "records");
    write_records(context(), records, format, file);
    file.commit();
    return read_whole_file(file.name());
  };
  EXPECT_EQ(written(RecordFormat::csv),
            "t,hit,u,v,point_x,point_y,point_z\n0.1,1,0.25,0.5,4500000.001,2,3\n"
            "inf,0,0,0,nan,-1,1e-09\n");
  const std::string npy = written(RecordFormat::npy);
  EXPECT_THAT(npy,
              HasSubstr("{'descr': [('t', '<f4'), ('hit', '|b1'), ('uv', '<f4', (2,)), "
                        "('point', '<f8', (3,))], 'fortran_order': False, 'shape': (1, 2), }"));
  EXPECT_EQ(parse_npy(npy).bytes,
            bytes_of(0.1f, true, 0.25f, 0.5f, point[0], INFINITY, false, 0.0f, 0.0f, point[1]));
}

TEST_P(ArrayFile, ManyRecordsReadBack) {
  constexpr int count = 300001;
  const std::vector<float> numbers = counting<float>(3 * count);
  const Buffer<float> on_device = upload(numbers);
  for (const RecordFormat format : {RecordFormat::npy, RecordFormat::csv}) {
    OutputFile file(folder.path() / "records");
    write_records(context(), {{count}, {{"point", on_device.view(), 3}}}, format, file);
    file.commit();
    const Buffer<Vec3f> points = PointFile(file.name()).read<float>(context(), 1 << 22).points;
    ASSERT_EQ(points.size(), count);
    EXPECT_EQ(std::memcmp(download(points).data(), numbers.data(), points.size_bytes()), 0);
  }
}

TRILUME_ON_EACH_DEVICE(ArrayFile);

}  // namespace
}  // namespace trilume
