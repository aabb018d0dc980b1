#include "harness.h"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <stdexcept>

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace trilume::bench {

std::vector<Context*> Setup::contexts() {
  return gpu ? std::vector{&*gpu, &cpu} : std::vector{&cpu};
}

double elapsed_ms(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double median_ms(Context& context, const std::function<void()>& work) {
  const auto run = [&] {
    context.synchronize();
    return elapsed_ms([&] {
      work();
      context.synchronize();
    });
  };
  run();
  std::vector<double> times{run()};
  const std::size_t runs = times[0] < 100 ? 11 : times[0] < 3000 ? 3 : 1;
  while (times.size() < runs) times.push_back(run());
  return median(times);
}

double process_ms(const std::vector<std::string>& arguments, const std::function<void()>& prepare) {
  const auto program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename(arguments[0]);
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments)
    words.push_back(const_cast<char*>(argument.c_str()));
  words.push_back(nullptr);
  std::vector<double> times(3);
  for (double& time : times) {
    prepare();
    time = elapsed_ms([&] {
      pid_t child = 0;
      int status = 0;
      check(posix_spawn(&child, program.c_str(), nullptr, nullptr, words.data(), environ) == 0 &&
                waitpid(child, &status, 0) == child && status == 0,
            program.native());
    });
  }
  return median(times);
}

void check(bool is_right, std::string_view what) {
  if (!is_right) throw std::runtime_error(fmt::format("wrong result: {}", what));
}

void print_table(std::string_view title, std::string_view columns) {
  std::string rule = "|---|";
  for (auto n = std::ranges::count(columns, '|'); n > 0; --n) rule += "---|";
  std::cout << fmt::format("\n## {}\n\n| {} |\n{}\n", title, columns, rule);
}

void print_row(std::string_view cells) { std::cout << "| " << cells << " |\n" << std::flush; }

}  // namespace trilume::bench
