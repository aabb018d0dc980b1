#include <array>
#include <map>
#include <numbers>
#include <random>

#include <fmt/format.h>

#include "trilume/io/model_file.h"
#include "trilume/mesh/transform.h"
#include "trilume/model/edit.h"
#include "trilume/model/pose.h"

#include "core/math/mat3.h"
#include "io/ply/ply_forms.h"

namespace trilume {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// One splat's attributes, by name.
using Splat = std::map<std::string, double>;

Mat3d covariance_of(Splat splat) {
  const double norm = std::sqrt(splat["rot_0"] * splat["rot_0"] + splat["rot_1"] * splat["rot_1"] +
                                splat["rot_2"] * splat["rot_2"] + splat["rot_3"] * splat["rot_3"]);
  const double w = splat["rot_0"] / norm;
  const auto [x, y, z] = Vec3d{splat["rot_1"], splat["rot_2"], splat["rot_3"]} / norm;
  const Mat3d turn{{1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
                   {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)},
                   {2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)}};
  Mat3d sum{};
  for (int k = 0; splat.contains(fmt::format("scale_{}", k)); ++k)
    sum.add_outer(turn.column(k), turn.column(k) * std::exp(2 * splat[fmt::format("scale_{}", k)]));
  return sum;
}

/// Evaluates the harmonics of degrees 1 to 3 as polynomials.
double radiance_of(const Splat& splat, int channel, Vec3d direction) {
  const auto [x, y, z] = direction;
  const auto root = [](double ratio) { return std::sqrt(ratio / std::numbers::pi); };
  const std::array basis{-root(3.0 / 4) * y,
                         root(3.0 / 4) * z,
                         -root(3.0 / 4) * x,
                         root(15.0 / 4) * x * y,
                         -root(15.0 / 4) * y * z,
                         root(5.0 / 16) * (3 * z * z - 1),
                         -root(15.0 / 4) * x * z,
                         root(15.0 / 16) * (x * x - y * y),
                         -root(35.0 / 32) * y * (3 * x * x - y * y),
                         root(105.0 / 4) * x * y * z,
                         -root(21.0 / 32) * y * (5 * z * z - 1),
                         root(7.0 / 16) * z * (5 * z * z - 3),
                         -root(21.0 / 32) * x * (5 * z * z - 1),
                         root(105.0 / 16) * z * (x * x - y * y),
                         -root(35.0 / 32) * x * (x * x - 3 * y * y)};
  double sum = 0;
  for (int k = 0; k < 15; ++k)
    sum += basis[k] * splat.at(fmt::format("f_rest_{}", 15 * channel + k));
  return sum;
}

class Splats : public PlyFormsTest {
 protected:
  /// Returns a binary file of random splats, whose axes differ by up to e^16.
  std::string random_file(int scales, int harmonics = 45) {
    std::string header = fmt::format("element vertex {};{}", count, float_xyz);
    std::vector<float> spreads(3, 1);
    for (const auto& [name, size, spread] : {std::tuple{"f_dc", 3, 3.0f},
                                             {"f_rest", harmonics, 1},
                                             {"scale", scales, 8},
                                             {"rot", 4, 2}}) {
      for (int k = 0; k < size; ++k) header += fmt::format("float {}_{};", name, k);
      spreads.resize(spreads.size() + size, spread);
    }
    std::string rows;
    for (int i = 0; i < count; ++i) {
      for (const float spread : spreads) rows += fmt::format("{} ", spread * uniform(random));
    }
    return encodings(header, rows)[1];
  }

  std::vector<Splat> splats_of(const Mesh& mesh) {
    std::vector<Splat> splats(mesh.positions.size());
    for (const Attribute& attribute : mesh.attributes) {
      const std::vector<float> values = values_of<float>(attribute);
      for (std::size_t i = 0; i < values.size(); ++i) splats[i][attribute.name] = values[i];
    }
    return splats;
  }

  static constexpr int count = 20;
  std::mt19937 random{5};
  std::uniform_real_distribution<double> uniform{-1, 1};
};

TEST_P(Splats, HaveColoursButAreSavedAsTheyWere) {
  const std::string file = random_file(3);
  const Mesh mesh = read(file);
  const std::vector<Splat> splats = splats_of(mesh);
  const std::vector<Vec3f> colors = download(mesh.colors);
  for (int i = 0; i < count; ++i)
    EXPECT_NEAR(colors.at(i).y, std::clamp(0.5 + 0.2820948 * splats[i].at("f_dc_1"), 0.0, 1.0),
                1e-6);
  through(mesh);
  EXPECT_TRUE(read_whole_file(folder.path() / "out.ply") == file);
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_P(Splats, AQuarterTurnAndAScale) {
  Mesh mesh = read(encodings("element vertex 1;" + float_xyz +
                                 "float scale_0;float scale_1;float scale_2;float rot_0;float "
                                 "rot_1;float rot_2;float rot_3",
                             "1 2 3 -2 -3 -6 1 0 0 0\n")[0]);
  transform(context(), Matrix4::rotation({90, 0, 0}) * Matrix4::scaling({10, 10, 10}), mesh);
  const Splat splat = splats_of(mesh).at(0);
  for (const auto& [name, value] : Splat{{"scale_0", 0.3026},
                                         {"scale_1", -0.6974},
                                         {"scale_2", -3.6974},
                                         {"rot_0", 0.7071},
                                         {"rot_1", 0.7071},
                                         {"rot_2", 0},
                                         {"rot_3", 0}})
    EXPECT_NEAR(splat.at(name), value, 1e-4) << name;
}

TEST_P(Splats, ShapesAndHarmonicsFollowAnyMatrix) {
  const Matrix4 tilt = Matrix4::rotation({10, -75, 140});
  const Matrix4 stretch = transposed(tilt) * Matrix4::scaling({3, 0.5, 1}) * tilt;
  const Matrix4 twice = Matrix4::scaling({2, 2, 2});
  for (const Matrix4& turn :
       {Matrix4{}, tilt, Matrix4::rotation({0, 180, 0}), tilt * Matrix4::scaling({1, -1, 1})}) {
    for (const auto& [shape, scales] : {std::pair{twice, 3}, {stretch, 3}, {stretch, 2}}) {
      Mesh mesh = load_text(random_file(scales));
      const std::vector<Splat> before = splats_of(mesh);
      transform(context(), turn * shape, mesh);
      const std::vector<Splat> after = splats_of(mesh);
      const Mat3d linear = linear_part(turn * shape);
      for (int i = 0; i < count; ++i) {
        const Mat3d expected = linear * covariance_of(before[i]) * transpose(linear);
        const Mat3d error = covariance_of(after[i]) - expected;
        EXPECT_LT(std::sqrt(contract(error, error)), 1e-5 * trace(expected));
        // The volume shows whether the shortest axis is right too.
        const auto log_volume = [](const Splat& splat) {
          return splat.at("scale_0") + splat.at("scale_1") + splat.at("scale_2");
        };
        if (scales == 3) {
          EXPECT_NEAR(log_volume(after[i]) - log_volume(before[i]),
                      std::log(std::fabs(determinant(linear))), 1e-5);
        }
        const Vec3d view = normalized(Vec3d{uniform(random), uniform(random), uniform(random)});
        EXPECT_NEAR(radiance_of(after[i], i % 3, linear_part(turn) * view),
                    radiance_of(before[i], i % 3, view), 1e-6);
      }
      EXPECT_THAT(warnings(), IsEmpty());
    }
  }
}

TEST_P(Splats, FollowTheNodesOfAModel) {
  const Matrix4 matrix = Matrix4::rotation({10, 20, 30}) * Matrix4::scaling({1, 2, 3});
  Mesh mesh = load_text(random_file(3));
  Model model = load_model(context(), folder.path() / file_name);
  transform(context(), matrix, mesh);
  transform(matrix, model);
  EXPECT_EQ(splats_of(flatten(context(), model)), splats_of(mesh));
}

TEST_P(Splats, WhatCannotBeTransformedIsNamed) {
  Mesh mesh = load_text(random_file(6, 10));
  transform(context(), Matrix4::rotation({0, 0, 30}), mesh);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("shapes are not"), HasSubstr("10 f_rest")));
}

TRILUME_ON_EACH_DEVICE(Splats);

}  // namespace
}  // namespace trilume
