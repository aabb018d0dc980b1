#include "io/mesh/assimp/program/fbx_objects.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

namespace trilume {
namespace {

/// A tag is an object's index and then this, as often as it takes to keep the length of the name,
/// and so the offsets in assimp's messages.
constexpr char tag_padding = '\x7F';

/// The class comes after a binary name, and before one in text.
std::string_view without_class(std::string_view name) {
  if (name.find('\0') != name.npos) return name.substr(0, name.find('\0'));
  return name.find("::") == name.npos ? name : name.substr(name.find("::") + 2);
}

}  // namespace

std::vector<const FbxObject*> FbxObject::children(std::string_view wanted) const {
  std::vector<const FbxObject*> found;
  for (const Link& link : links) {
    if (link.child->kind == wanted) found.push_back(link.child);
  }
  return found;
}

FbxObjects::FbxObjects(std::string& file) : records_(file) {
  if (object_list_ == nullptr || connection_list_ == nullptr) return;
  read_templates();
  for (FbxRecord& record : object_list_->children) {
    if (record.values.size() < 3) continue;
    const bool has_subclass = record.key == "Geometry" || record.key == "Deformer";
    by_id_[record.values[0]] = objects_.size();
    objects_.push_back({&record, without_class(records_.text(record.values[1])),
                        has_subclass ? records_.text(record.values[2]) : record.key});
  }
  for (FbxRecord& record : connection_list_->children) {
    if (record.values.size() < 3) continue;
    const auto child = by_id_.find(record.values[1]);
    const auto parent = by_id_.find(record.values[2]);
    // A model that is connected to a property, such as a camera's target, is no child.
    if (child != by_id_.end() && parent != by_id_.end() &&
        (record.values.size() == 3 || objects_[child->second].kind != "Model"))
      objects_[parent->second].links.push_back({&objects_[child->second], &record});
  }
}

void FbxObjects::read_templates() {
  FbxRecord* definitions = records_.root().find("Definitions");
  if (definitions == nullptr) return;
  for (FbxRecord& type : definitions->children) {
    FbxRecord* pattern = type.find("PropertyTemplate");
    const FbxRecord* list = pattern == nullptr ? nullptr : pattern->find("Properties70");
    if (list == nullptr || type.values.empty()) continue;
    for (const FbxRecord& record : list->children) {
      if (!record.values.empty())
        defaults_[{records_.text(type.values[0]), records_.text(record.values[0])}] = &record;
    }
  }
}

bool FbxObjects::is_from_blender() {
  FbxRecord* header = records_.root().find("FBXHeaderExtension");
  const FbxRecord* creator = header == nullptr ? nullptr : header->find("Creator");
  return creator != nullptr && !creator->values.empty() &&
         records_.text(creator->values[0]).starts_with("Blender");
}

/// A property has its name, two types and flags, and then its numbers. Of two, the last holds.
std::optional<double> FbxObjects::property(const FbxObject& object, std::string_view name,
                                           int index) const {
  const auto has_number = [&](const FbxRecord& record) {
    return std::ssize(record.values) > 4 + index &&
           std::isfinite(records_.number(record.values[4 + index]));
  };
  if (const FbxRecord* list = object.record->find("Properties70")) {
    for (const FbxRecord& record : list->children | std::views::reverse) {
      if (!record.values.empty() && records_.text(record.values[0]) == name && has_number(record))
        return records_.number(record.values[4 + index]);
    }
  }
  const auto found = defaults_.find({object.kind, name});
  if (found == defaults_.end() || !has_number(*found->second)) return std::nullopt;
  return records_.number(found->second->values[4 + index]);
}

std::string_view FbxObjects::add_object(FbxRecord record) {
  do {
    record.values[0] = records_.make_id(++last_added_id_);
  } while (by_id_.contains(record.values[0]));
  return object_list_->children.emplace_back(std::move(record)).values[0];
}

FbxRecord& FbxObjects::add_connection(const FbxRecord& record) {
  return connection_list_->children.emplace_back(record);
}

void FbxObjects::withhold(std::string_view prefix) {
  for (const FbxObject& object : objects_) {
    const bool is_withheld = object.kind.starts_with(prefix);
    if (is_withheld) object.record->key = {};
    for (const FbxObject::Link& link : object.links) {
      if (is_withheld || link.child->kind.starts_with(prefix)) link.disconnect();
    }
  }
}

void FbxObjects::set_tag(FbxRecord& record, const FbxObject& meant) {
  std::string_view& name = record.values[1];
  std::string tag = std::to_string(&meant - objects_.data());
  tag.resize(std::clamp<std::size_t>(records_.text(name).size(), tag.size() + 1, 256), tag_padding);
  name = records_.make_text(tag);
}

bool FbxObjects::is_tag(std::string_view name) { return name.ends_with(tag_padding); }

const FbxObject* FbxObjects::tagged(std::string_view name) const {
  std::size_t index = objects_.size();
  const char* end = std::from_chars(name.begin(), name.end(), index).ptr;
  const bool is_known = index < objects_.size() && end != name.end() && *end == tag_padding;
  return is_known ? &objects_[index] : nullptr;
}

std::string FbxObjects::with_names(std::string_view text) const {
  std::string result;
  for (std::size_t at = 0; (at = text.find(tag_padding)) != text.npos;) {
    const std::size_t start = text.substr(0, at).find_last_not_of("0123456789") + 1;
    const FbxObject* object = tagged(text.substr(start));
    result.append(text.substr(0, start)).append(object == nullptr ? "" : object->name);
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(tag_padding, at)));
  }
  return result.append(text);
}

}  // namespace trilume
