#include "core/warning_gatherer.h"

#include <fmt/format.h>

#include "support/device_test.h"

namespace trilume {
namespace {

TEST(WarningGatherer, GivesOneWarningForEachCause) {
  std::vector<std::string> given;
  const Context context({.on_warning = [&](const std::string& text) { given.push_back(text); }});
  WarningGatherer gatherer;
  gatherer.during(context, [&] {
    for (int i = 0; i < 999; ++i) {
      context.warn(fmt::format("my file {0}.obj:{0}: cannot find 'a b{0}' in /x/{0}", i));
      context.warn(fmt::format("body {}'s skin is torn (and 1 more like it)", i));
    }
    context.warn("a.obj: it is empty");
  });
  const auto fail = [&] {
    context.warn("b.obj: it is empty");
    context.warn("b.obj: it is flat");
    throw Cancelled("cancelled");
  };
  EXPECT_THROW(gatherer.during(context, fail), Cancelled);
  EXPECT_THAT(given, testing::ElementsAre(
                         "my file 0.obj:0: cannot find 'a b0' in /x/0 (and 998 more like it)",
                         "body 0's skin is torn (and 1997 more like it)", "a.obj: it is empty",
                         "b.obj: it is flat"));
}

}  // namespace
}  // namespace trilume
