#include <cstdlib>
#include <cstring>

#include "io/mesh/assimp/program/convert.h"

namespace trilume {
namespace {

using namespace std::string_view_literals;

/// A blend shape's channel starts with its name and its kind, and then states its weight.
struct ChannelRecord {
  std::string name;
  double percent = 0;
};

/// A binary record is the length of its key, the key, and values that each follow a letter for
/// their type. A string has a length of four bytes.
ChannelRecord binary_channel(std::string_view before, std::string_view after) {
  constexpr std::string_view name_end = "\0\1SubDeformerS\x11\0\0\0"sv;
  constexpr std::string_view weight_start = "\15DeformPercentD";
  ChannelRecord record;
  const std::size_t at = after.find(weight_start);
  if (!before.ends_with(name_end) || at == after.npos) return record;
  before.remove_suffix(name_end.size());
  record.name = before.substr(before.rfind('\0') + 1);
  after.remove_prefix(at + weight_start.size());
  if (after.size() >= sizeof(double)) std::memcpy(&record.percent, after.data(), sizeof(double));
  return record;
}

/// This reads `"SubDeformer::NAME", "BlendShapeChannel" { ... DeformPercent: 50`.
ChannelRecord text_channel(std::string_view before, std::string_view after) {
  constexpr std::string_view name_start = "\"SubDeformer::";
  constexpr std::string_view weight_start = "DeformPercent:";
  const std::size_t name = before.rfind(name_start);
  const std::size_t weight = after.find(weight_start);
  if (name == before.npos || weight == after.npos) return {};
  before.remove_prefix(name + name_start.size());
  return {std::string(before.substr(0, before.find('"'))),
          std::strtod(std::string(after.substr(weight + weight_start.size())).c_str(), nullptr)};
}

/// Returns the weights of the channels of each name, in the file's order.
std::multimap<std::string, float> find_channels(std::string_view file) {
  constexpr std::string_view kind = "BlendShapeChannel";
  constexpr std::size_t reach = 1024;
  const auto read = file.starts_with("Kaydara FBX Binary") ? binary_channel : text_channel;
  std::multimap<std::string, float> weights;
  for (std::size_t at = 0; (at = file.find(kind, at)) != file.npos; at += kind.size()) {
    const std::size_t start = at - std::min(at, reach);
    std::string_view after = file.substr(at + kind.size(), reach);
    const ChannelRecord record =
        read(file.substr(start, at - start), after.substr(0, after.find(kind)));
    if (!record.name.empty()) weights.emplace(record.name, record.percent / 100);
  }
  return weights;
}

}  // namespace

void add_fbx_morph_weights(std::string_view file, ImportedScene& result) {
  std::optional<std::multimap<std::string, float>> channels;
  for (ImportedMesh& mesh : result.meshes) {
    for (ImportedTarget& target : mesh.targets) {
      if (!channels) channels = find_channels(file);
      // From version 5.3, assimp may add a dot and the shape's own name.
      if (!channels->contains(target.name) &&
          channels->contains(target.name.substr(0, target.name.find('.'))))
        target.name.resize(target.name.find('.'));
      const auto channel = channels->lower_bound(target.name);
      const bool is_known = channel != channels->end() && channel->first == target.name;
      mesh.morph_weights.push_back(is_known ? channel->second : 0);
      if (is_known) channels->erase(channel);
    }
  }
}

}  // namespace trilume
