#include "pipeline/settings.h"

#include <cmath>
#include <set>

#include <gmock/gmock.h>

namespace trilume {
namespace {

/// Gives a member another value, whatever its type.
template <class T>
void change_option(T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    value = !value;
  } else if constexpr (std::is_enum_v<T>) {
    value = static_cast<T>(value == T{} ? 1 : 0);
  } else if constexpr (std::is_arithmetic_v<T>) {
    value = std::isinf(value) ? 1 : value + 1;
  } else if constexpr (detail::is_instance<T, std::optional>) {
    change_option(value ? *value : value.emplace());
  } else if constexpr (detail::is_instance<T, std::vector>) {
    value.emplace_back();
  } else if constexpr (requires { value.x; }) {
    change_option(value.x);
  } else if constexpr (std::is_same_v<T, SizeMembers>) {
    ++value.width;
  } else if constexpr (std::is_same_v<T, Matrix4>) {
    ++value.rows[0][3];
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::filesystem::path>) {
    value += "x";
  }
}

/// Changes each row in turn of the table of `part(job)`, and names those that leave the job's
/// settings as they were. A row that is a struct with a table of its own is left out.
template <class Job, class Part>
std::set<std::string_view> rows_not_in_settings(const Job& job, const Part& part) {
  const JobSettings before = settings_of(job);
  std::set<std::string_view> names;
  for (int wanted = 0;; ++wanted) {
    Job changed = job;
    int place = 0;
    auto row = [&]<class T>(T&& member, const Option& option) {
      if (HasOptionTable<std::remove_cvref_t<T>> || place++ != wanted) return;
      change_option(member);
      const JobSettings after = settings_of(changed);
      if (after.matches(before.stored()) || before.matches(after.stored()))
        names.insert(option.name);
    };
    auto& options = std::invoke(part, changed);
    option_rows(options, row);
    if (place <= wanted) return names;
  }
}

using testing::IsEmpty;
using testing::UnorderedElementsAre;

TEST(JobSettings, HoldEveryOptionThatShapesViews) {
  RenderJob job;
  EXPECT_THAT(rows_not_in_settings(job, std::identity{}), IsEmpty());
  EXPECT_THAT(rows_not_in_settings(job, &RenderJob::camera), IsEmpty());
  EXPECT_THAT(rows_not_in_settings(job, &RenderJob::surfels), IsEmpty());
  // The job sets these itself, as it does `color`, which takes the picture's options with it.
  auto unstored = rows_not_in_settings(job, &RenderJob::render);
  unstored.erase("color");
  EXPECT_THAT(unstored,
              UnorderedElementsAre("depth", "normals", "ids", "warn_of_missing_textures"));
  job.orbit.emplace();
  const auto orbit = [](RenderJob& whole) -> auto& { return whole.orbit.emplace(); };
  EXPECT_THAT(rows_not_in_settings(job, orbit), IsEmpty());
}

TEST(JobSettings, HoldEveryOptionThatShapesDistances) {
  const DistanceJob job{.samples = 1000};
  // A batch refuses given points.
  EXPECT_THAT(rows_not_in_settings(job, std::identity{}), UnorderedElementsAre("points"));
  EXPECT_THAT(rows_not_in_settings(job, &DistanceJob::distance), IsEmpty());
  EXPECT_THAT(rows_not_in_settings(job, &DistanceJob::mix), IsEmpty());
  EXPECT_THAT(rows_not_in_settings(job, &DistanceJob::region), IsEmpty());
}

TEST(JobSettings, HoldEveryOptionThatShapesConversions) {
  EXPECT_THAT(rows_not_in_settings(ConvertJob{}, std::identity{}), IsEmpty());
  // The format shows in the outputs' names.
  EXPECT_THAT(rows_not_in_settings(ConvertJob{}, &ConvertJob::save),
              UnorderedElementsAre("format"));
}

struct LaterOptions {
  int bounces = 4;
};

void option_rows(LaterOptions& o, auto& row) {
  row(o.bounces, {.name = "bounces", .released = "0"});
}

TEST(JobSettings, AMissingSettingHasItsReleasedValueAndNotItsDefault) {
  const auto resumes = [](const LaterOptions& options) {
    JobSettings settings("render");
    settings.add(options);
    return settings.matches({{"command", "render"}});
  };
  EXPECT_TRUE(resumes({.bounces = 0}));
  EXPECT_FALSE(resumes({}));
}

// These are the settings that the first release could leave out. If one's default changes, its row
// must keep the value here as `released`.
TEST(JobSettings, ReleasedValuesNeverChange) {
  const Json render = settings_of(RenderJob{.orbit = OrbitOptions{}}).released();
  EXPECT_EQ(render.at("solid_maps"), false);
  EXPECT_EQ(render.at("instance_colors"), Json::array());
  for (const char* name : {"floor_height", "point_radius", "elevation", "distance"})
    EXPECT_EQ(render.at(name), nullptr) << name;
  const Json distance = settings_of(DistanceJob{.samples = 1000}).released();
  for (const char* name : {"grid", "samples", "box"}) EXPECT_EQ(distance.at(name), nullptr) << name;
}

}  // namespace
}  // namespace trilume
