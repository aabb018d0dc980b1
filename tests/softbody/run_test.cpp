#include <algorithm>

#include "trilume/io/image_file.h"
#include "trilume/io/mesh_file.h"
#include "trilume/mesh/measure.h"
#include "trilume/mesh/shapes.h"
#include "trilume/softbody/files.h"

#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume::softbody {
namespace {

using testing::Contains;
using testing::HasSubstr;

class SoftRun : public DeviceTest {
 protected:
  /// A unit cube that moves along x at 1 m/s, for four frames after the first.
  World drift() {
    return {.duration = 0.4,
            .fps = 10,
            .gravity = {},
            .bodies = {{.mesh = std::make_shared<const Mesh>(make_box(context(), {1, 1, 1})),
                        .spacing = 0.25,
                        .material = {.young = 1e4},
                        .velocity = {1, 0, 0}}}};
  }
  std::filesystem::path file(const char* name) const { return folder.path() / name; }

  ScratchFolder folder;
};
TRILUME_ON_EACH_DEVICE(SoftRun);

TEST_P(SoftRun, ReportsOneProgressForTheWholeRun) {
  std::vector<double> fractions;
  context().on_progress([&](const Progress& progress) {
    if (progress.stage == "simulating") fractions.push_back(progress.fraction);
    EXPECT_TRUE(progress.stage == "simulating" || fractions.empty()) << progress.stage;
    return true;
  });
  simulate(context(), drift(), {.surface = file("a_%d.obj"), .picture = file("a.png")},
           {.camera = {.width = 8, .height = 8}});
  EXPECT_TRUE(std::ranges::is_sorted(fractions));
  EXPECT_THAT(fractions, Contains(0.5));
  EXPECT_EQ(fractions.back(), 1);
}

TEST_P(SoftRun, KeepsTheLastWholeFrameWhenItIsCancelled) {
  context().on_progress([](const Progress& progress) {
    return progress.stage != "simulating" || progress.fraction <= 0.5;
  });
  const OutputFiles files{
      .surface = file("a.obj"), .points = file("a_%d.csv"), .picture = file("a.png")};
  EXPECT_THROW(simulate(context(), drift(), files, {.camera = {.width = 8, .height = 8}}),
               Cancelled);
  context().on_progress({});
  EXPECT_NEAR(bounds(context(), load_mesh(context(), file("a.partial.obj"))).center().x, 0.2, 1e-4);
  EXPECT_THAT(warnings(), Contains(HasSubstr("at 0.2 s, is kept in")));
  for (const char* name : {"a.partial.png", "a_2.csv"}) EXPECT_TRUE(exists(file(name))) << name;
  for (const char* name : {"a.obj", "a.png", "a_3.csv"}) EXPECT_FALSE(exists(file(name))) << name;
}

TEST_P(SoftRun, FramesALonePictureWhereTheBodyEnds) {
  World world = drift();
  world.bodies[0].velocity = {100, 0, 0};
  world.bodies[0].color = {0, 0, 1};
  simulate(context(), world, {.picture = file("a.png")}, {.camera = {.width = 9, .height = 9}});
  const Image<std::uint8_t> picture = load_image(context(), file("a.png"));
  const auto middle = download(picture.values().subview(Index{3} * (4 * 9 + 4), 3));
  EXPECT_GT(middle[2], middle[0] + 50);
  EXPECT_THAT(warnings(), testing::IsEmpty());
}

TEST_P(SoftRun, WarnsOnceWhenABodyLeavesTheAutomaticView) {
  World world = drift();
  const OutputFiles files{.picture = file("a_%d.png")};
  simulate(context(), world, files, {.camera = {.width = 8, .height = 8}});
  world.bodies[0].velocity = {100, 0, 0};
  simulate(context(), world, files, {.camera = {.width = 8, .height = 8, .eye = Vec3d{0, -5, 0}}});
  EXPECT_THAT(warnings(), testing::IsEmpty());

  simulate(context(), world, files, {.camera = {.width = 8, .height = 8}});
  EXPECT_THAT(warnings(), testing::ElementsAre(HasSubstr("leaves the picture at 0.1 s")));
}

TEST_P(SoftRun, WarnsOfAFormatsLossesOnlyOnce) {
  World world = drift();
  simulate(context(), world, {.surface = file("a_%d.stl")});
  EXPECT_THAT(warnings(), testing::IsEmpty());

  Mesh painted = make_box(context(), {1, 1, 1});
  painted.materials = {{.name = "paint"}};
  painted.parts = {{.material = 0}};
  world.bodies[0].mesh = std::make_shared<const Mesh>(std::move(painted));
  simulate(context(), world, {.surface = file("a_%d.stl")});
  EXPECT_THAT(warnings(), testing::ElementsAre(HasSubstr("does not keep the mesh's materials")));
}

}  // namespace
}  // namespace trilume::softbody
