#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/file/file_descriptor.h"
#include "io/image/picture_format.h"
#include "video/frame_decoder.h"

namespace trilume::video {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view digits = "0123456789";

bool starts_with_digit(std::string_view text) { return text[0] >= '0' && text[0] <= '9'; }

std::string_view take_digits(std::string_view& text) {
  const std::string_view run = text.substr(0, text.find_first_not_of(digits));
  text.remove_prefix(run.size());
  return run;
}

std::string_view without_leading_zeros(std::string_view run) {
  return run.substr(std::min(run.find_first_not_of('0'), run.size()));
}

/// Natural order: runs of digits compare as numbers, so f2 comes before f10.
bool comes_naturally_before(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty()) {
    if (starts_with_digit(a) && starts_with_digit(b)) {
      const std::string_view left = without_leading_zeros(take_digits(a));
      const std::string_view right = without_leading_zeros(take_digits(b));
      if (left != right) return std::pair(left.size(), left) < std::pair(right.size(), right);
    } else if (a[0] != b[0]) {
      return a < b;
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return !b.empty();
}

bool is_among(std::string_view text, std::initializer_list<std::string_view> all) {
  return std::ranges::count(all, text) > 0;
}

/// The file's name with each number replaced by a mark, as in "left_#.png".
std::string pattern_of(const fs::path& path) {
  const std::string whole = lower_case(path.filename().native());
  std::string pattern;
  for (std::string_view name = whole; !name.empty();) {
    if (take_digits(name).empty()) {
      pattern += name[0];
      name.remove_prefix(1);
    } else {
      pattern += '#';
    }
  }
  return pattern;
}

/// The file's name with its last number padded with zeros, as a fraction's digits are, so that .5
/// sorts after .25.
std::string as_decimal(const fs::path& path) {
  constexpr std::size_t places = 24;
  std::string name = lower_case(path.filename().native());
  const std::size_t end = name.find_last_of(digits) + 1;
  const std::size_t length = end - name.find_last_not_of(digits, end - 1) - 1;
  return name.insert(end, places - std::min(length, places), '0');
}

/// Sorts in natural order. Names that hold one number with a decimal point, such as t_12.25.png,
/// are taken for times.
void sort_frames(const Context& context, const fs::path& folder, std::vector<fs::path>& files) {
  std::ranges::sort(files);
  std::ranges::stable_sort(files, comes_naturally_before, [](const fs::path& file) {
    return lower_case(file.filename().native());
  });
  const auto is_time = [](const fs::path& file) {
    const std::string pattern = pattern_of(file);
    return std::ranges::count(pattern, '#') == 2 && pattern.find("#.#") != pattern.npos &&
           file.filename().native().find('#') == pattern.npos;
  };
  if (!std::ranges::all_of(files, is_time) ||
      std::ranges::is_sorted(files, comes_naturally_before, as_decimal))
    return;
  std::ranges::stable_sort(files, comes_naturally_before, as_decimal);
  if (!pattern_of(files[0]).starts_with("#.#"))
    context.warn(at_line(folder, 0, "the names are sorted as decimals, with .25 before .5"));
}

void warn_of_mixed_names(const Context& context, const fs::path& folder,
                         const std::vector<fs::path>& files) {
  const auto other = std::ranges::find_if(
      files, [&](const fs::path& file) { return pattern_of(file) != pattern_of(files[0]); });
  const auto is_numbered = [](const fs::path& file) {
    return pattern_of(file).find('#') != std::string::npos;
  };
  if (other == files.end() || std::ranges::none_of(files, is_numbered)) return;
  context.warn(fmt::format("{}: {} and {} are not named alike, but both are taken as frames",
                           printable(folder.native()), excerpt(files[0].filename().native()),
                           excerpt(other->filename().native())));
}

/// Returns the kind of picture that a name shows, or nothing. The kinds that frames are most often
/// kept in count as one, which is the least.
std::string kind_of_frame(const fs::path& path) {
  const std::string extension = lower_case(path.extension().native());
  if (is_among(extension, {".png", ".jpg", ".jpeg", ".pgm", ".ppm", ".pbm", ".pnm", ".npy"}))
    return ".";
  if (extension == ".tiff") return ".tif";
  return is_among(extension, {".tif", ".webp", ".bmp", ".tga", ".exr", ".hdr"}) ? extension : "";
}

/// Returns the kind that has the longest series of names that are alike. The usual kind has the
/// benefit of the doubt: its files count twice, but it loses a tie.
std::string main_kind(const std::vector<fs::path>& files) {
  std::map<std::pair<std::string, std::string>, Index> scores;
  for (const fs::path& file : files) {
    const std::string kind = kind_of_frame(file);
    const std::string pattern = pattern_of(file.stem());
    // Names without numbers are one series.
    scores[{kind, pattern.find('#') == pattern.npos ? "" : pattern}] += kind == "." ? 2 : 1;
  }
  const auto rank = [](const auto& entry) {
    return std::pair(entry.second, entry.first.first != ".");
  };
  return std::ranges::max_element(scores, {}, rank)->first.first;
}

/// A renderer writes depth and normals as EXR beside its PNG frames, and a preview may lie among
/// TIFF files. So a file that is not of the main kind is a frame only if it fills a gap in their
/// names.
void keep_one_sequence(const Context& context, const fs::path& folder,
                       std::vector<fs::path>& files) {
  const std::string kind = main_kind(files);
  std::set<fs::path> stems;
  std::set<std::string> patterns;
  for (const fs::path& file : files) {
    if (kind_of_frame(file) != kind) continue;
    stems.insert(file.stem());
    patterns.insert(pattern_of(file.stem()));
  }
  fs::path example;
  std::ranges::sort(files);
  std::erase_if(files, [&](const fs::path& file) {
    if (kind_of_frame(file) == kind ||
        (patterns.contains(pattern_of(file.stem())) && stems.insert(file.stem()).second))
      return false;
    if (example.empty()) example = file.filename();
    return true;
  });
  if (example.empty()) return;
  context.warn(
      at_line(folder, 0,
              fmt::format("pictures such as {} are not of the frames' format, and are passed over",
                          excerpt(example.native()))));
}

std::vector<fs::path> list_folder(const Context& context, const fs::path& folder) {
  std::vector<fs::path> files;
  fs::path unread;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path& path = entry->path();
    const std::string extension = lower_case(path.extension().native());
    std::error_code ignored;
    if (path.filename().native().starts_with('.') || entry->is_directory(ignored)) continue;
    if (!kind_of_frame(path).empty()) files.push_back(path);
    if (is_among(extension, {".gif", ".heic", ".avif", ".jxl", ".jp2", ".psd", ".dds", ".ktx2"}))
      unread = std::max(unread, path.filename());
  }
  if (error) throw FileError(folder, "cannot list: " + system_cause(error.value()));
  const std::string passed_over = fmt::format(
      "pictures such as {} cannot be read; convert them to PNG", excerpt(unread.native()));
  if (files.empty())
    throw FileError(folder, unread.empty() ? fmt::format("it has no {} pictures, or NPY files",
                                                         picture_format_names)
                                           : passed_over);
  if (!unread.empty()) context.warn(at_line(folder, 0, passed_over));

  keep_one_sequence(context, folder, files);
  sort_frames(context, folder, files);
  warn_of_mixed_names(context, folder, files);
  return files;
}

/// Warns of names that are in a shell's order, which puts f10 before f2.
void warn_of_shell_order(const Context& context, const std::vector<fs::path>& files) {
  const auto native = [](const fs::path& file) { return file.native(); };
  const auto late = std::ranges::is_sorted_until(files, comes_naturally_before, native);
  if (late == files.end() || pattern_of(*late) != pattern_of(late[-1]) ||
      late->native().size() >= late[-1].native().size() || !(late[-1].native() < late->native()))
    return;
  context.warn(fmt::format("{} is given after {}; for natural order, give their folder",
                           excerpt(late->native()), excerpt(late[-1].native())));
}

}  // namespace

std::vector<fs::path> list_frame_files(const Context& context, std::vector<fs::path> inputs) {
  std::error_code error;
  if (inputs.size() == 1 && fs::is_directory(inputs[0], error))
    return list_folder(context, inputs[0]);
  if (inputs.size() == 1) return inputs;
  for (const fs::path& input : inputs) {
    if (!fs::exists(input, error))
      throw FileError(input, "cannot open: " + system_cause(error ? error.value() : ENOENT));
    if (!fs::is_regular_file(input, error))
      throw FileError(input, "a folder or a pipe must be the only input");
  }
  warn_of_shell_order(context, inputs);
  return inputs;
}

}  // namespace trilume::video
