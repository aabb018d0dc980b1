#include <algorithm>

#include <fmt/format.h>

#include "trilume/ar/options.h"
#include "trilume/core/error.h"

#include "ar/files/calibration_keys.h"
#include "ar/files/camera_keys.h"
#include "core/text.h"

namespace trilume::ar {
namespace {

/// COLMAP's `params` are one focal length or two, cx and cy, and the first of OpenCV's
/// coefficients.
struct ColmapModel {
  std::string_view name;
  std::size_t focal_lengths;
  std::size_t coefficients;
};

constexpr ColmapModel colmap_models[] = {
    {"simplepinhole", 1, 0}, {"pinhole", 2, 0},       {"simpleradial", 1, 1},
    {"radial", 1, 2},        {"opencv", 2, 4},        {"fullopencv", 2, 8},
    {"opencvfisheye", 2, 4}, {"radialfisheye", 1, 2}, {"simpleradialfisheye", 1, 1}};

bool is_nonzero(double value) { return value != 0; }

std::string model_name_in(const CalibrationKey& key) {
  std::string name;
  for (const std::string& word : key.words) name += (name.empty() ? "" : " ") + word;
  return name;
}

class CalibrationFile {
 public:
  CalibrationFile(const HostMemory& memory, const std::filesystem::path& path)
      : keys_(memory, path) {}

  Calibration read(std::optional<LensModel> given) {
    read_model();
    const CalibrationKey* intrinsics = read_intrinsics();
    read_coefficients();
    keys_.refuse_misspelt_keys();
    if (intrinsics == nullptr) refuse_for_lack_of_intrinsics();
    keys_.refuse_unread_distortion(/*has_distortion=*/distortion_key_ != nullptr);
    camera_.lens = choose_lens(given);
    if (distortion_key_ != nullptr) set_distortion();
    refuse_denied_distortion();
    read_size();
    try {
      validate(camera_);
    } catch (const ArgumentError& error) {
      const std::string cause = error.what();
      keys_.refuse(intrinsics->line, cause.substr(cause.find(": ") + 2));
    }
    return camera_;
  }

 private:
  void name_lens(const CalibrationKey& key, LensModel lens) {
    if (model_key_ != nullptr && named_ != lens) keys_.refuse_contradiction(key, *model_key_);
    model_key_ = &key;
    named_ = lens;
  }

  void read_model() {
    const CalibrationKey* projection = nullptr;
    for (const KeyRole role : {KeyRole::distortion_model, KeyRole::camera_model}) {
      for (const CalibrationKey* key : keys_.all(role)) {
        const std::string name = plain_key(model_name_in(*key));
        const NamedLens lens = lens_named(name);
        const bool must_be_known = role == KeyRole::distortion_model && !name.empty();
        if (lens == NamedLens::pinhole || lens == NamedLens::fisheye) {
          name_lens(*key, lens == NamedLens::pinhole ? LensModel::pinhole : LensModel::fisheye);
        } else if (lens == NamedLens::projection || (must_be_known && name == "none")) {
          projection = key;
        } else if (lens == NamedLens::other || must_be_known) {
          keys_.refuse(key->line, fmt::format("the model {} is not supported; only OpenCV's two "
                                              "are, plumb_bob and equidistant",
                                              excerpt(model_name_in(*key))));
        }
      }
    }
    for (const CalibrationKey* key : keys_.all(KeyRole::fisheye_switch))
      name_lens(*key, is_on(*key) ? LensModel::fisheye : LensModel::pinhole);
    if (model_key_ == nullptr && projection != nullptr) name_lens(*projection, LensModel::pinhole);
  }

  bool is_on(const CalibrationKey& key) const {
    const std::string value = lower_case(model_name_in(key));
    for (const char* word : {"0", "0.", "0.0", "false", "no", "off"}) {
      if (value == word) return false;
    }
    for (const char* word : {"1", "1.", "1.0", "true", "yes", "on"}) {
      if (value == word) return true;
    }
    keys_.refuse(key.line, fmt::format("{} must be 0 or 1", excerpt(key.name)));
  }

  /// Returns the key that gave them, or null.
  const CalibrationKey* read_intrinsics() {
    is_matlab_ = keys_.has("PrincipalPoint") || keys_.has("RadialDistortion");
    const CalibrationKey* key = keys_.find(KeyRole::matrix);
    // The centre of the first pixel is at 1 in MATLAB, and at 0.5 in COLMAP and nerfstudio.
    double first_center = 0;
    if (key != nullptr) {
      read_matrix(*key);
    } else if (key = keys_.find(KeyRole::fx); key != nullptr) {
      set_intrinsics(keys_.numbers_of(*key, 1)[0], needed(KeyRole::fy, "fy", *key),
                     needed(KeyRole::cx, "cx", *key), needed(KeyRole::cy, "cy", *key));
      first_center = key->key == "flx" ? 0.5 : 0;
    } else if (key = keys_.find(KeyRole::focal_lengths);
               key != nullptr && keys_.find(KeyRole::principal_point) != nullptr) {
      const std::vector<double> focal = keys_.numbers_of(*key, 2);
      const std::vector<double> center = keys_.numbers_of(*keys_.find(KeyRole::principal_point), 2);
      set_intrinsics(focal[0], focal[1], center[0], center[1]);
    } else if (key = read_colmap_params(); key != nullptr) {
      first_center = 0.5;
    }
    is_matlab_ &= key != nullptr && (key->name == "K" || key->name == "IntrinsicMatrix" ||
                                     key->name == "FocalLength");
    camera_.cx -= is_matlab_ ? 1 : first_center;
    camera_.cy -= is_matlab_ ? 1 : first_center;
    return key;
  }

  [[noreturn]] void refuse_for_lack_of_intrinsics() const {
    const auto has_camera = [&](char number) {
      return std::ranges::any_of(keys_.all(KeyRole::none), [&](const CalibrationKey* key) {
        return key->key == std::string{'m', number} || key->key == std::string{'k', number} ||
               key->key == std::string("cameramatrix") + number;
      });
    };
    keys_.refuse(0, has_camera('1') && has_camera('2')
                        ? "there is no camera_matrix; of a stereo pair, give one camera that name"
                        : "there is no camera_matrix");
  }

  double needed(KeyRole role, std::string_view name, const CalibrationKey& fx) const {
    const CalibrationKey* key = keys_.find(role);
    if (key == nullptr)
      keys_.refuse(fx.line, fmt::format("there is {}, but no {}", excerpt(fx.name), name));
    return keys_.numbers_of(*key, 1)[0];
  }

  void set_intrinsics(double fx, double fy, double cx, double cy) {
    const CalibrationKey* key = keys_.find(KeyRole::skew);
    const double skew = key == nullptr ? 0 : keys_.numbers_of(*key, 1)[0];
    camera_.set_intrinsics({{{fx, skew, cx}, {0, fy, cy}, {0, 0, 1}}});
  }

  void read_matrix(const CalibrationKey& key) {
    const bool is_list = key.key == "intrinsics" && key.words.size() == 4;
    std::vector<double> k = keys_.numbers_of(key, is_list ? 4 : 9);
    if (is_list) return set_intrinsics(k[0], k[1], k[2], k[3]);
    // Under this name, MATLAB writes the transpose, and Open3D goes column by column.
    if (key.key == "intrinsicmatrix" && k[2] == 0 && k[5] == 0) {
      k = {k[0], k[3], k[6], k[1], k[4], k[7], k[2], k[5], k[8]};
      is_matlab_ = true;
    }
    try {
      camera_.set_intrinsics({{{k[0], k[1], k[2]}, {k[3], k[4], k[5]}, {k[6], k[7], k[8]}}});
    } catch (const ArgumentError&) {
      keys_.refuse(key.line,
                   fmt::format("{} must read fx, 0, cx, 0, fy, cy, 0, 0, 1", excerpt(key.name)));
    }
  }

  const CalibrationKey* read_colmap_params() {
    const CalibrationKey* key = keys_.find(KeyRole::params);
    if (key == nullptr || model_key_ == nullptr) return nullptr;
    const auto* model =
        std::ranges::find(colmap_models, plain_key(model_name_in(*model_key_)), &ColmapModel::name);
    if (model == std::end(colmap_models)) return nullptr;
    const std::size_t center = model->focal_lengths;
    const std::vector<double> params = keys_.numbers_of(*key, center + 2 + model->coefficients);
    set_intrinsics(params[0], params[center - 1], params[center], params[center + 1]);
    list_.assign(params.end() - static_cast<Index>(model->coefficients), params.end());
    list_.resize(std::max<std::size_t>(list_.size(), 4));
    distortion_key_ = key;
    return key;
  }

  void read_coefficients() {
    if (const CalibrationKey* key = keys_.find(KeyRole::coefficients)) {
      const std::vector<double> list = keys_.numbers_of(*key);
      if (distortion_key_ != nullptr) keys_.refuse_contradiction(*key, *distortion_key_);
      list_ = list;
      if (!list.empty()) distortion_key_ = key;
    }
    const auto add_terms = [&](KeyRole role, char letter, std::size_t most) {
      const CalibrationKey* key = keys_.find(role);
      if (key == nullptr) return;
      const std::vector<double> values = keys_.numbers_of(*key);
      if (values.size() > most)
        keys_.refuse(key->line, fmt::format("{} has over {} numbers", excerpt(key->name), most));
      for (std::size_t i = 0; i < values.size(); ++i)
        add_term(fmt::format("{}{}", letter, i + 1), values[i], *key);
    };
    add_terms(KeyRole::radial, 'k', 6);
    add_terms(KeyRole::tangential, 'p', 2);
    for (const CalibrationKey* key : keys_.all(KeyRole::term))
      add_term(key->key, keys_.numbers_of(*key)[0], *key);
  }

  void add_term(std::string_view name, double value, const CalibrationKey& key) {
    Term& term = terms_[std::ranges::find(term_names, name) - term_names.begin()];
    if (term.key != nullptr && term.value != value) keys_.refuse_contradiction(key, *term.key);
    term = {value, &key};
    if (distortion_key_ == nullptr) distortion_key_ = &key;
  }

  /// Whether the coefficients would suit a fisheye as well as a pinhole, with another meaning.
  bool is_ambiguous() const {
    bool has_terms = false;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      if (terms_[i].key != nullptr && !fisheye_place(i)) return false;
      has_terms |= terms_[i].value != 0;
    }
    return list_.empty() ? has_terms : list_.size() == 4 && std::ranges::any_of(list_, is_nonzero);
  }

  LensModel choose_lens(std::optional<LensModel> given) const {
    if (model_key_ != nullptr && given.value_or(named_) != named_) {
      keys_.refuse(model_key_->line,
                   fmt::format("{} says that the lens is a {}, but --lens (in code, lens) says {}",
                               excerpt(model_key_->name), choice_name(named_),
                               choice_name(given.value_or(named_))));
    }
    if (model_key_ != nullptr) return named_;
    if (!given && is_ambiguous()) {
      keys_.refuse(distortion_key_->line,
                   "these coefficients suit both of OpenCV's models, and the file names neither; "
                   "give --lens fisheye if they are from cv::fisheye, or else --lens pinhole (in "
                   "code, lens)");
    }
    // A pinhole's list of five may end in zero, and must not pass for a fisheye's.
    if (given == LensModel::fisheye && list_.size() > 4 && std::ranges::any_of(list_, is_nonzero)) {
      keys_.refuse(distortion_key_->line,
                   fmt::format("{} has {} numbers, as a pinhole's has, but --lens (in code, lens) "
                               "says fisheye, which has 4",
                               excerpt(distortion_key_->name), list_.size()));
    }
    return given.value_or(LensModel::pinhole);
  }

  /// Returns where one of `term_names` stands in a fisheye's list, if it has a place there.
  static std::optional<std::size_t> fisheye_place(std::size_t term) {
    const std::string_view name = term_names[term];
    return name[0] == 'k' && name[1] <= '4' ? std::optional<std::size_t>(name[1] - '1')
                                            : std::nullopt;
  }

  /// Joins the list and the single terms, which must agree where both give a coefficient.
  void set_distortion() {
    const bool is_fisheye = camera_.lens == LensModel::fisheye;
    std::vector<double> joined = list_;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const auto [value, key] = terms_[i];
      const std::optional<std::size_t> place = is_fisheye ? fisheye_place(i) : i;
      if (key == nullptr || (!place && value == 0)) continue;
      if (!place) keys_.refuse(key->line, fmt::format("a fisheye lens has no {}", term_names[i]));
      // Alone, k4 is the factor of r^8, as in nerfstudio, and not OpenCV's divisor.
      if (!is_fisheye && term_names[i] == "k4" && value != 0 && terms_[i + 1].key == nullptr &&
          list_.size() < 8)
        keys_.refuse(key->line,
                     "k4 is not understood without k5 and k6, except for a fisheye lens");
      if (*place >= list_.size()) {
        joined.resize(std::max(joined.size(), term_names.size()));
        joined[*place] = value;
      } else if (std::fabs(list_[*place] - value) > 0.005) {  // which allows for two decimals
        keys_.refuse_contradiction(*key, *distortion_key_);
      }
    }
    try {
      if (!joined.empty()) camera_.set_distortion(joined, excerpt(distortion_key_->name));
    } catch (const ArgumentError& error) {
      keys_.refuse(distortion_key_->line, error.what());
    }
  }

  void refuse_denied_distortion() const {
    for (const CalibrationKey* key : keys_.all(KeyRole::distortion_model)) {
      if (plain_key(model_name_in(*key)) == "none" &&
          std::ranges::any_of(camera_.distortion, is_nonzero))
        keys_.refuse_contradiction(*key, *distortion_key_);
    }
  }

  void read_size() {
    const CalibrationKey* width = keys_.find(KeyRole::width);
    const CalibrationKey* height = keys_.find(KeyRole::height);
    const CalibrationKey* both = keys_.find(KeyRole::size);
    std::vector<double> size;
    const CalibrationKey* last = nullptr;
    for (const CalibrationKey* key :
         width != nullptr || height != nullptr ? std::vector{width, height} : std::vector{both}) {
      if (key == nullptr) continue;
      last = key;
      for (const double number : keys_.numbers_of(*key)) size.push_back(number);
    }
    if (last == nullptr || size.empty()) return;
    const auto is_side = [](double side) {
      return side >= 1 && side <= 1e6 && side == std::floor(side);
    };
    if (size.size() != 2 || !std::ranges::all_of(size, is_side))
      keys_.refuse(last->line, "the image's size must be a width and a height, in whole pixels");
    // MATLAB gives the rows first.
    if (is_matlab_ && last == both) std::swap(size[0], size[1]);
    camera_.width = static_cast<int>(size[0]);
    camera_.height = static_cast<int>(size[1]);
  }

  struct Term {
    double value = 0;
    const CalibrationKey* key = nullptr;
  };

  CalibrationKeys keys_;
  Calibration camera_;
  bool is_matlab_ = false;
  /// The key that names the lens's model, if any does, and that model.
  const CalibrationKey* model_key_ = nullptr;
  LensModel named_ = LensModel::pinhole;
  /// The first key that gives distortion; the list that it gives; and the single terms, by
  /// `term_names`.
  const CalibrationKey* distortion_key_ = nullptr;
  std::vector<double> list_;
  std::array<Term, term_names.size()> terms_;
};

}  // namespace

Calibration load_calibration(const std::filesystem::path& path, std::optional<LensModel> lens,
                             std::size_t memory_limit) {
  return CalibrationFile(HostMemory(memory_limit), path).read(lens);
}

}  // namespace trilume::ar
