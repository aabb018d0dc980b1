#include "trilume/ar/calibration.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <pugixml.hpp>
#include <yaml-cpp/yaml.h>

#include "trilume/core/error.h"

#include "core/require.h"
#include "core/text.h"
#include "io/file/input_file.h"

namespace trilume::ar {
namespace {

/// A top-level entry of a file in OpenCV's `FileStorage` form: YAML, JSON or XML.
struct StorageEntry {
  std::string name;
  Index line;
  /// A scalar has one word. A list, nested lists and a matrix's `data` have one for each element.
  std::vector<std::string> words;
};

/// Flattens a node into words. OpenCV writes a matrix as a map with a list under `data`, and other
/// programs write nested lists.
void gather_words(const YAML::Node& node, int depth, std::vector<std::string>& words) {
  // No camera has so many numbers. Without a limit, YAML aliases could make a small file endless.
  constexpr std::size_t most_words = 100;
  if (node.IsScalar()) {
    words.push_back(node.Scalar());
  } else if (node.IsNull()) {
    words.emplace_back();
  } else if (depth < 3 && node.IsSequence()) {
    for (const YAML::Node& item : node) {
      if (words.size() < most_words) gather_words(item, depth + 1, words);
    }
  } else if (depth == 0 && node.IsMap() && node["data"]) {
    gather_words(node["data"], 1, words);
  }
}

std::vector<StorageEntry> read_yaml(const InputFile& file, std::string text) {
  // OpenCV's first line is not valid YAML.
  if (text.starts_with("%YAML:")) text[0] = '#';
  try {
    const YAML::Node root = YAML::Load(text);
    std::vector<StorageEntry> entries;
    if (!root.IsMap()) return entries;
    for (const auto& item : root) {
      entries.push_back({item.first.Scalar(), item.first.Mark().line + 1});
      gather_words(item.second, 0, entries.back().words);
    }
    return entries;
  } catch (const YAML::Exception& error) {
    throw ParseError(file.name(), error.mark.line + 1,
                     "this is not YAML, JSON or XML: " + printable(error.msg));
  }
}

std::vector<StorageEntry> read_xml(const InputFile& file, const std::string& text) {
  const auto line_at = [&](std::ptrdiff_t offset) {
    return 1 + std::count(text.begin(),
                          text.begin() + std::clamp<Index>(offset, 0, std::ssize(text)), '\n');
  };
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) {
    throw ParseError(file.name(), line_at(result.offset),
                     "the XML is malformed: " + lower_case(result.description()));
  }
  std::vector<StorageEntry> entries;
  for (const pugi::xml_node node : document.document_element().children()) {
    entries.push_back({node.name(), line_at(node.offset_debug())});
    std::string data = (node.child("data") ? node.child("data") : node).text().get();
    std::ranges::replace_if(data, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    for (std::string_view rest = trimmed(data); !rest.empty();)
      entries.back().words.emplace_back(take_word(rest));
  }
  return entries;
}

/// Throws FileError.
std::vector<StorageEntry> read_storage(const std::filesystem::path& path) {
  const InputFile file = open_text(path);
  // A calibration that keeps every view's points has a few megabytes.
  if (file.size() > 64 << 20) throw FileError(file.name(), "it is too large for a calibration");
  std::string text = file.read_up_to(0, file.size());
  if (text.find('\0') != std::string::npos) {
    throw ParseError(file.name(), 0,
                     "it is not text; save the calibration with OpenCV's FileStorage, or as JSON");
  }
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  return start != std::string::npos && text[start] == '<' ? read_xml(file, text)
                                                          : read_yaml(file, text);
}

/// Drops case and separators, since programs write `camera_matrix`, `cameraMatrix` and `Camera
/// Matrix`.
std::string plain(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return letters;
}

/// Says what is impossible about a calibration. The text is empty if nothing is.
std::string calibration_fault(const Calibration& calibration) {
  const auto& [width, height, fx, fy, cx, cy, distortion] = calibration;
  if (!((width > 0 && height > 0) || (width == 0 && height == 0)))
    return fmt::format("the width and height must both be positive or both 0, not {}x{}", width,
                       height);
  if (!(fx >= 1 && fx <= 1e7 && fy >= 1 && fy <= 1e7))
    return fmt::format("fx and fy must be from 1 to 1e7 pixels, not {} and {}", fx, fy);
  if (!(std::fabs(cx) <= 1e7 && std::fabs(cy) <= 1e7))
    return fmt::format("cx and cy must be within 1e7 pixels, not {} and {}", cx, cy);
  for (const double value : distortion) {
    if (!(std::fabs(value) <= 1e6)) return fmt::format("the distortion holds {}", value);
  }
  return {};
}

class CalibrationFile {
 public:
  explicit CalibrationFile(const std::filesystem::path& path)
      : path_(path), entries_(read_storage(path)) {}

  Calibration read() const {
    refuse_other_lenses();
    Calibration camera;
    const StorageEntry& matrix = read_matrix(camera);
    read_distortion(camera);
    read_size(camera);
    if (const std::string fault = calibration_fault(camera); !fault.empty()) refuse(matrix, fault);
    return camera;
  }

 private:
  [[noreturn]] void refuse(const StorageEntry& entry, const std::string& cause) const {
    throw ParseError(path_, entry.line, cause);
  }

  const StorageEntry* find(std::initializer_list<std::string_view> names) const {
    const StorageEntry* found = nullptr;
    for (const StorageEntry& entry : entries_) {
      if (std::ranges::find(names, plain(entry.name)) == names.end()) continue;
      if (found != nullptr && found->words != entry.words)
        refuse(entry, fmt::format("{} contradicts {} on line {}", excerpt(entry.name),
                                  excerpt(found->name), found->line));
      found = &entry;
    }
    return found;
  }

  std::vector<double> numbers_of(const StorageEntry& entry) const {
    std::vector<double> numbers;
    for (const std::string& word : entry.words) {
      const char* first = word.data() + (word.starts_with('+') ? 1 : 0);
      const auto [end, error] =
          std::from_chars(first, word.data() + word.size(), numbers.emplace_back());
      if (error != std::errc() || end != word.data() + word.size() ||
          !std::isfinite(numbers.back()))
        refuse(entry, fmt::format("{} holds {}, which is not a number", excerpt(entry.name),
                                  excerpt(word)));
    }
    return numbers;
  }

  void refuse_other_lenses() const {
    const StorageEntry* model = find({"distortionmodel"});
    if (model != nullptr && model->words.size() == 1) {
      const std::string name = plain(model->words[0]);
      if (name != "plumbbob" && name != "rationalpolynomial" && name != "radtan" && name != "none")
        refuse(*model, fmt::format("the model {} is not supported; only OpenCV's usual one is",
                                   excerpt(model->words[0])));
    }
    for (const StorageEntry& entry : entries_) {
      const std::string name = plain(entry.name);
      if (entry.words.size() != 1 ||
          !(name.ends_with("model") || name.ends_with("type") || name == "lens"))
        continue;
      for (const std::string_view kind : {"fisheye", "equi", "kannala", "omni"}) {
        if (plain(entry.words[0]).find(kind) != std::string::npos)
          refuse(entry, "the fisheye model is not supported; undistort the video first");
      }
    }
    const StorageEntry* fisheye = find({"fisheyemodel", "fisheye"});
    if (fisheye != nullptr && fisheye->words.size() == 1 && fisheye->words[0] != "0" &&
        plain(fisheye->words[0]) != "false")
      refuse(*fisheye, "the fisheye model is not supported; undistort the video first");
  }

  const StorageEntry& read_matrix(Calibration& camera) const {
    const StorageEntry* entry =
        find({"cameramatrix", "k", "mtx", "intrinsicmatrix", "intrinsics", "intrinsic"});
    if (entry == nullptr) {
      throw ParseError(
          path_, 0,
          find({"m1", "k1", "cameramatrix1"}) != nullptr &&
                  find({"m2", "k2", "cameramatrix2"}) != nullptr
              ? "there is no camera_matrix; of a stereo pair, give one camera that name"
              : "there is no camera_matrix");
    }
    const std::vector<double> k = numbers_of(*entry);
    if (k.size() != 9)
      refuse(*entry, fmt::format("{} must have 9 numbers, not {}", excerpt(entry->name), k.size()));
    try {
      camera.set_intrinsics({{{k[0], k[1], k[2]}, {k[3], k[4], k[5]}, {k[6], k[7], k[8]}}});
    } catch (const ArgumentError&) {
      refuse(*entry,
             fmt::format("{} must read fx, 0, cx, 0, fy, cy, 0, 0, 1", excerpt(entry->name)));
    }
    return *entry;
  }

  void read_distortion(Calibration& camera) const {
    const StorageEntry* entry =
        find({"distortioncoefficients", "distortioncoeffs", "distcoeffs", "distcoeff", "distcoefs",
              "distcoef", "distcoefficients", "distortion", "dist", "d"});
    if (entry == nullptr) {
      if (const StorageEntry* single = find({"k1"}))
        refuse(*single, "give the distortion as distortion_coefficients: [k1, k2, p1, p2, k3]");
      for (const StorageEntry& other : entries_) {
        const std::string name = plain(other.name);
        if (name != "distortionmodel" && other.words.size() >= 4 &&
            (name.find("dist") != name.npos || name.find("coef") != name.npos))
          refuse(other, fmt::format("if {} is the distortion, call it distortion_coefficients",
                                    excerpt(other.name)));
      }
      return;
    }
    try {
      camera.set_distortion(numbers_of(*entry), excerpt(entry->name));
    } catch (const ArgumentError& error) {
      refuse(*entry, error.what());
    }
  }

  void read_size(Calibration& camera) const {
    const StorageEntry* width = find({"imagewidth", "width"});
    const StorageEntry* height = find({"imageheight", "height"});
    const StorageEntry* both = find({"imagesize", "cameraresolution", "resolution"});
    std::vector<double> size;
    const StorageEntry* last = nullptr;
    for (const StorageEntry* entry :
         width != nullptr || height != nullptr ? std::vector{width, height} : std::vector{both}) {
      if (entry == nullptr) continue;
      last = entry;
      for (const double number : numbers_of(*entry)) size.push_back(number);
    }
    if (last == nullptr) return;
    const auto is_side = [](double side) {
      return side >= 1 && side <= 1e6 && side == std::floor(side);
    };
    if (size.size() != 2 || !std::ranges::all_of(size, is_side))
      refuse(*last, "the image's size must be a width and a height, in whole pixels");
    camera.width = static_cast<int>(size[0]);
    camera.height = static_cast<int>(size[1]);
  }

  std::filesystem::path path_;
  std::vector<StorageEntry> entries_;
};

}  // namespace

void Calibration::set_intrinsics(const CameraMatrix& k) {
  Camera camera;
  camera.set_intrinsics(k, "Calibration");
  *this = {width, height, camera.fx, camera.fy, camera.cx, camera.cy, distortion};
}

void Calibration::set_distortion(std::span<const double> coefficients, std::string_view name) {
  const std::size_t count = coefficients.size();
  require(count == 4 || count == 5 || count == 8 || count == 12 || count == 14,
          "{} must have 4, 5, 8, 12 or 14 numbers, not {}", name, count);
  require(count < 14 || (coefficients[12] == 0 && coefficients[13] == 0),
          "a tilted sensor is not supported: the last two of the 14 numbers must be 0");
  distortion = {};
  std::copy_n(coefficients.begin(), std::min(count, distortion.size()), distortion.begin());
}

void validate(const Calibration& calibration) {
  const std::string fault = calibration_fault(calibration);
  require(fault.empty(), "calibration: {}", fault);
}

Calibration load_calibration(const std::filesystem::path& path) {
  return CalibrationFile(path).read();
}

}  // namespace trilume::ar
