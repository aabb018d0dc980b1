#include "core/cpu/host_limits.h"
#include "core/cuda/gpu_code.h"
#include "support/device_test.h"
#include "support/scratch_folder.h"

namespace trilume {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(GpuCode, MachineCodeServesLaterGpusOfItsMajorVersionOnly) {
  for (const int architecture : {80, 86, 89, 90})
    EXPECT_EQ(missing_code({"80-real 90-real", architecture, 12020, 12080}), "");
  for (const int architecture : {75, 100, 120}) {
    EXPECT_THAT(missing_code({"80-real 90-real", architecture, 13000, 12080}),
                HasSubstr("rebuild with CUDAARCHS=" + std::to_string(architecture)));
  }
  EXPECT_THAT(missing_code({"86", 80, 13000, 13000}), HasSubstr("no code for sm_80"));
}

TEST(GpuCode, PtxNeedsADriverAsNewAsTheBuild) {
  EXPECT_EQ(missing_code({"75-virtual 90-real", 86, 12080, 12080}), "");
  EXPECT_EQ(missing_code({"90", 120, 13000, 12080}), "");
  EXPECT_THAT(missing_code({"75-virtual 90-real", 75, 12020, 12080}),
              AllOf(HasSubstr("driver for CUDA 12.2"), HasSubstr("to one for CUDA 12.8")));
}

TEST(GpuCode, ASuffixNarrowsTheGpusThatAreServed) {
  EXPECT_EQ(missing_code({"100a", 100, 13000, 13000}), "");
  EXPECT_NE(missing_code({"100a", 103, 13000, 13000}), "");
  EXPECT_EQ(missing_code({"100f", 103, 13000, 13000}), "");
  EXPECT_NE(missing_code({"100f", 120, 13000, 13000}), "");
}

class ControlGroups : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root() / name).parent_path());
    folder_.write(name, text + '\n');
  }
  std::filesystem::path root() const { return folder_.path(); }

 private:
  ScratchFolder folder_;
};

TEST_F(ControlGroups, Version1LimitsAJobAndItsSteps) {
  write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job/step\n3:memory:/job/step\n0::/");
  for (const auto& [group, quota] :
       {std::pair{"", "-1"}, {"job", "250000"}, {"job/step", "-1"}, {"other", "1"}}) {
    const std::string folder = std::string("sys/fs/cgroup/cpu,cpuacct/") + group;
    write(folder + "/cpu.cfs_quota_us", quota);
    write(folder + "/cpu.cfs_period_us", "100000");
  }
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000000");
  write("sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_EQ(cpu_quota(root()), 2.5);
  EXPECT_EQ(host_memory_bytes(root()), 5'000'000U);
}

TEST_F(ControlGroups, TheKernelMayListControllersInAnotherOrderThanTheirFolder) {
  write("proc/self/cgroup", "4:cpuacct,cpu:/job");
  write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "200000");
  write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000");
  std::filesystem::create_directory_symlink("cpu,cpuacct", root() / "sys/fs/cgroup/cpu");
  EXPECT_EQ(cpu_quota(root()), 2);
}

TEST_F(ControlGroups, AContainerHasItsOwnGroupAtTheTop) {
  write("proc/self/cgroup", "2:cpuacct,cpu:/docker/abc");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  EXPECT_EQ(cpu_quota(root()), 0.5);
}

TEST_F(ControlGroups, Version2HasBothNumbersInOneFile) {
  write("proc/self/cgroup", "0::/a/b");
  write("sys/fs/cgroup/a/b/cpu.max", "max 100000");
  EXPECT_EQ(cpu_quota(root()), INFINITY);
  write("sys/fs/cgroup/a/cpu.max", "300000 100000");
  EXPECT_EQ(cpu_quota(root()), 3);
}

TEST(Warnings, GoToStandardErrorUnlessThereIsACallback) {
  Context context;
  std::string kept;
  testing::internal::CaptureStderr();
  context.warn("one");
  context.on_warning([&](const std::string& message) { kept += message; });
  context.warn("two");
  context.on_warning({});
  context.warn("three");
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "trilume: warning: one\ntrilume: warning: three\n");
  EXPECT_EQ(kept, "two");
}

}  // namespace
}  // namespace trilume
