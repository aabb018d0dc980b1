#include "trilume/render/render.h"

#include <algorithm>
#include <set>

#include "support/device_test.h"
#include "support/shapes.h"

namespace trilume {
namespace {

/// A square at height `z`, from `-half` to `half`.
Shape square(float half, float z) {
  return {{{-half, -half, z}, {half, -half, z}, {half, half, z}, {-half, half, z}},
          {{0, 1, 2}, {0, 2, 3}}};
}

/// At a field of view of 90 degrees, one unit at z = 0 is a tenth of the height.
CameraOptions from_above(int width, int height) {
  return {.width = width,
          .height = height,
          .eye = Vec3d{0, 0, 5},
          .look_at = Vec3d{},
          .up = Vec3d{0, 1, 0},
          .fov = 90};
}

class Render : public DeviceTest {
 protected:
  Scene scene_of(const std::vector<Shape>& shapes) {
    std::vector<std::shared_ptr<const Mesh>> meshes;
    meshes.reserve(shapes.size());
    for (const Shape& shape : shapes) meshes.push_back(std::make_shared<Mesh>(shape.on(context())));
    return {context(), meshes};
  }
  Rendering draw(const Scene& scene, const CameraOptions& camera, const RenderOptions& options) {
    return render(context(), scene, make_camera(context(), scene, camera), options);
  }
  std::vector<std::uint8_t> picture(const Scene& scene, const CameraOptions& camera,
                                    const RenderOptions& options = {}) {
    return download(draw(scene, camera, options).color.values());
  }
};

TEST_P(Render, MapsOfASquareAreExact) {
  Shape shape = square(1, 0);
  for (Vec3f& p : shape.positions) p += {2, 1, 0};  // to the right and up
  std::swap(shape.triangles[1].y, shape.triangles[1].z);
  const Rendering maps = draw(scene_of({{}, shape}), from_above(30, 20),
                              {.color = false, .depth = true, .normals = true, .ids = true});
  EXPECT_TRUE(maps.color.empty());
  const auto depth = download(maps.depth.values());
  const auto normals = download(maps.normals.values());
  const auto ids = download(maps.ids.values());
  for (int y = 0; y < 20; ++y) {
    for (int x = 0; x < 30; ++x) {
      const int i = 30 * y + x;
      const bool inside = x >= 17 && x < 21 && y >= 6 && y < 10;
      EXPECT_EQ(depth[i], inside ? 5 : INFINITY);
      EXPECT_EQ((Vec3f{normals[3 * i], normals[3 * i + 1], normals[3 * i + 2]}),
                (Vec3f{0, 0, inside ? 1.0f : 0.0f}));
      EXPECT_EQ(ids[2 * i], inside ? 1 : -1);
      if (x + y != 26) {
        EXPECT_EQ(ids[2 * i + 1], !inside ? -1 : x + y > 26 ? 0 : 1);
      }
    }
  }
}

TEST_P(Render, DepthAndSmoothNormalsLieOnAStretchedSphere) {
  const Vec3d radii{-2, 1, 0.5};
  const Scene scene(context(), {std::make_shared<Mesh>(sphere(60).on(context()))},
                    {{0, Matrix4::scaling(radii)}});
  const Camera camera = make_camera(context(), scene, {.width = 41, .height = 33});
  const Rendering maps =
      render(context(), scene, camera,
             {.color = false, .depth = true, .normals = true, .smooth_normals = true});
  const auto depth = download(maps.depth.values());
  const auto normals = download(maps.normals.values());
  const Vec3d shrink{1 / radii.x, 1 / radii.y, 1 / radii.z};
  int covered = 0;
  for (int i = 0; i < 41 * 33; ++i) {
    if (std::isinf(depth[i])) continue;
    ++covered;
    const int row = i / 41;
    const Vec3d seen{(i % 41 - camera.cx) / camera.fx, (row - camera.cy) / camera.fy, 1};
    const Vec3d p =
        transform_point(affine_inverse(camera.world_to_camera), seen * depth[i]) * shrink;
    EXPECT_NEAR(length(p), 1, 1e-3);
    const Vec3d normal{normals[3 * i], normals[3 * i + 1], normals[3 * i + 2]};
    EXPECT_LT(length(normal - normalized(p * shrink)), 0.01);
  }
  EXPECT_GT(covered, 200);
}

TEST_P(Render, FramingFillsThePictureAndCutsNothing) {
  for (const float scale : {1e-12f, 1.0f, 1e12f}) {
    for (const auto& [width, height] : {std::pair{200, 50}, {50, 200}}) {
      Shape shape = random_triangles(20, 0.5f, 3);
      for (Vec3f& p : shape.positions) p = (p + Vec3f{9, 0, 0}) * scale;
      const std::vector<Vec3f> used = shape.positions;
      shape.positions.push_back({0, 500 * scale, 0});
      const Camera camera =
          make_camera(context(), scene_of({shape}), {.width = width, .height = height});
      double farthest = 0;
      for (const Vec3f p : used) {
        const Vec3d q = transform_point(camera.world_to_camera, cast<double>(p));
        ASSERT_GT(q.z, 0);
        farthest = std::max({farthest, std::fabs(camera.fx * q.x / q.z) / (width / 2.0),
                             std::fabs(camera.fy * q.y / q.z) / (height / 2.0)});
      }
      EXPECT_GT(farthest, 0.75);
      EXPECT_LT(farthest, 0.9);
    }
  }
}

TEST_P(Render, AGivenTargetIsInTheMiddle) {
  const Camera camera = make_camera(context(), scene_of({cube()}), {.look_at = Vec3d{1, 1, 1}});
  const Vec3d target = transform_point(camera.world_to_camera, {1, 1, 1});
  EXPECT_NEAR(std::hypot(target.x, target.y), 0, 1e-12);
  EXPECT_GT(target.z, 0);
}

TEST_P(Render, ThePictureDoesNotDependOnScaleOrPlace) {
  const CameraOptions camera{.width = 48, .height = 36};
  const auto expected = picture(scene_of({sphere(8)}), camera);
  for (const float scale : {0x1p-40f, 0x1p40f}) {
    Shape shape = sphere(8);
    for (Vec3f& p : shape.positions) p = p * scale;
    Mesh mesh = shape.on(context());
    mesh.origin = {1e6 * scale, 0, 0};
    const auto found = picture(Scene(context(), std::move(mesh)), camera);
    int largest = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      largest = std::max(largest, std::abs(found[i] - expected[i]));
    }
    EXPECT_LE(largest, 3);
  }
}

TEST_P(Render, AnOpenPlaneIsEvenlyLitAndASlantedEdgeIsSmooth) {
  const Shape wedge{{{-9, -0.5f, 0}, {9, 0.5f, 0}, {0, -90, 0}}, {{0, 1, 2}}};
  const auto pixels = picture(scene_of({wedge}), from_above(64, 64), {.floor_shadow = false});
  std::set<int> on_edge;
  for (int x = 1; x < 64; ++x) {
    on_edge.insert(pixels[3 * (64 * 32 + x) + 2]);
    EXPECT_NEAR(pixels[3 * (64 * 50 + x)], pixels[3 * (64 * 50 + x - 1)], 2);
  }
  EXPECT_GE(on_edge.size(), 7U);
}

TEST_P(Render, NearbyThingsDarkenASurface) {
  const auto beside_cube = [&](const std::vector<Shape>& shapes, int x, int y) {
    return picture(scene_of(shapes), from_above(100, 100))[3 * (100 * y + x)];
  };
  const Shape ground = square(9, 0);
  // The key light is at the upper left, so only ambient occlusion darkens that side.
  const int open = beside_cube({ground}, 36, 50);
  EXPECT_LT(beside_cube({ground, cube()}, 36, 50), open - 3);
  EXPECT_LT(beside_cube({ground, cube()}, 55, 64), beside_cube({ground}, 55, 64) - 40);
  EXPECT_NEAR(beside_cube({ground, cube()}, 5, 5), beside_cube({ground}, 5, 5), 1);
}

TEST_P(Render, ColoursComeFromVerticesOrMaterials) {
  const auto colors = [&](Mesh mesh) {
    const auto pixels = picture(Scene(context(), std::move(mesh)), from_above(10, 10));
    const auto strongest = [&](int i) {
      return std::max_element(&pixels[3 * i], &pixels[3 * i + 3]) - &pixels[3 * i];
    };
    return std::pair{strongest(77), strongest(22)};
  };
  Mesh painted = square(9, 0).on(context());
  painted.colors = upload(std::vector(4, Vec3f{0, 1, 0}));
  EXPECT_THAT(colors(std::move(painted)), testing::Pair(1, 1));
  Mesh parts = square(9, 0).on(context());
  parts.materials = {{.defined = true, .color = {0, 0, 1}}, {.defined = true, .color = {0, 1, 0}}};
  parts.parts = {{.material = 0}, {.first_triangle = 1, .material = 1}};
  EXPECT_THAT(colors(std::move(parts)), testing::Pair(2, 1));
}

TEST_P(Render, BandsLeaveNoSeam) {
  // The same rays are traced in a narrow picture, which is one band, and a wide one, which is
  // several.
  const Scene scene = scene_of({sphere(6)});
  Camera camera = make_camera(context(), scene, {.width = 32, .height = 72});
  const RenderOptions options{.samples = on_gpu() ? 128 : 8};
  const auto narrow = download(render(context(), scene, camera, options).color.values());
  camera.width = 4096;
  const auto wide = download(render(context(), scene, camera, options).color.values());
  for (int y = 0; y < 72; ++y) {
    EXPECT_TRUE(std::equal(&narrow[3 * 32 * y], &narrow[3 * (32 * y + 28)], &wide[3 * 4096 * y]));
  }
}

TEST_P(Render, AnEmptySceneIsAllBackground) {
  const Rendering result = draw(scene_of({}), {.width = 1, .height = 1}, {.depth = true});
  EXPECT_THAT(download(result.depth.values()), testing::ElementsAre(INFINITY));
  EXPECT_THAT(download(result.color.values()), testing::Each(testing::Gt(220)));
}

TEST_P(Render, ProgressCanCancel) {
  context().on_progress([](const Progress& progress) { return progress.stage != "rendering"; });
  EXPECT_THAT([&] { draw(scene_of({cube()}), {}, {}); }, throws<Cancelled>("rendering"));
}

TEST_P(Render, ImpossibleCamerasAreNamed) {
  const Scene scene = scene_of({cube()});
  const auto with = [&](const CameraOptions& o) { return [&, o] { draw(scene, o, {}); }; };
  EXPECT_THAT(with({.width = 0}), throws<ArgumentError>("0x960"));
  EXPECT_THAT(with({.fov = 180}), throws<ArgumentError>("field of view"));
  EXPECT_THAT(with({.eye = Vec3d{}, .look_at = Vec3d{}}), throws<ArgumentError>("the eye is at"));
  EXPECT_THAT(with({.eye = Vec3d{0, 5, 0}, .up = Vec3d{0, 1, 0}}),
              throws<ArgumentError>("up lies"));
  EXPECT_THAT(with({.eye = Vec3d{NAN, 0, 0}}), throws<ArgumentError>("eye must be a finite point"));
  EXPECT_THAT(with({.eye = Vec3d{1e30, 0, 0}}), throws<ArgumentError>("too far"));
  Camera mirrored = make_camera(context(), scene);
  mirrored.world_to_camera = Matrix4::scaling({1, 1, -1});
  EXPECT_THAT([&] { render(context(), scene, mirrored); }, throws<ArgumentError>("not a rotation"));
}

TRILUME_ON_EACH_DEVICE(Render);

}  // namespace
}  // namespace trilume
