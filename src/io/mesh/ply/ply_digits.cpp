#include "io/mesh/ply/ply_digits.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/cpu/threads.h"
#include "core/host_memory.h"
#include "core/parallel/parallel.h"
#include "core/parallel/primitives.h"
#include "io/mesh/ply/ply_digits_kernels.h"

namespace trilume {
namespace {

/// Returns the digits of each value with its remainder. The list is empty unless the remainders are
/// what float64 has rounded away.
std::vector<NumberText> joined_numbers(Context& context, const Attribute& rounded,
                                       const Attribute& rest) {
  const std::vector<std::byte> values = to_host(context, rounded.values);
  const std::vector<std::byte> remainders = to_host(context, rest.values);
  const auto at = [](const std::vector<std::byte>& bytes, Index row) {
    return load_as<double>(reinterpret_cast<const char*>(bytes.data()) + row * sizeof(double));
  };
  const auto rows = static_cast<Index>(values.size() / sizeof(double));
  bool has_remainder = false;
  for (Index row = 0; row < rows; ++row) {
    const double remainder = std::fabs(at(remainders, row));
    if (remainder == 0) continue;
    has_remainder = remainder <= 0x1p-53 * std::fabs(at(values, row));
    if (!has_remainder) break;
  }
  if (!has_remainder) return {};
  std::vector<NumberText> texts(rows);
  parallel_for(context, rows, 1 << 12, [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      const long double whole = static_cast<long double>(at(values, row)) + at(remainders, row);
      NumberText& text = texts[row];
      if (std::fabs(whole) > 1e-5 && std::fabs(whole) < 1e20)
        std::to_chars(text.data(), text.data() + text.size(), whole, std::chars_format::fixed);
    }
  });
  return texts;
}

}  // namespace

Buffer<std::uint32_t> watch_digits(Context& context, MeshPrecision precision, PlyFields& fields) {
  Buffer<std::uint32_t> lost_digits(context, std::ssize(fields.attributes));
  fill_words(context, lost_digits, 0);
  for (std::size_t i = 0; i < fields.attributes.size(); ++i) {
    PlyField& field = fields.attribute(i);
    if (field.type == ScalarType::float64 ||
        (field.type == ScalarType::float32 && precision == MeshPrecision::exact))
      field.lost_digits = lost_digits.data() + i;
  }
  return lost_digits;
}

void recover_digits(Context& context, PlyFields fields, Buffer<std::uint32_t>& lost_digits,
                    ReadPlyAgain read_again, Mesh& mesh) {
  const Index rows = fields.vertex_count;
  while (!lost_digits.empty()) {
    const std::vector<std::uint32_t> is_lost = to_host(context, lost_digits);
    if (std::ranges::count(is_lost, 1U) == 0) return;
    fields.skip_all();
    for (std::size_t i = 0; i < is_lost.size(); ++i) {
      if (is_lost[i] == 0) continue;
      Attribute& attribute = mesh.attributes[i];
      PlyField& field = fields.attribute(i);
      if (attribute.type == ScalarType::float32) {
        attribute.type = ScalarType::float64;
        attribute.values = {context, rows * size_of(attribute.type)};
        field.use = PlyField::Use::store;
        field.column = {attribute.values.data(), sizeof(double), attribute.type};
      } else {
        Buffer<NumberText>& texts = mesh.exact.attributes[attribute.name] = {context, rows};
        field.use = PlyField::Use::store_text;
        field.column = {reinterpret_cast<std::byte*>(texts.data()), sizeof(NumberText)};
      }
    }
    fill_words(context, lost_digits, 0);
    read_again(fields);
  }
}

void convert_wide_integers(Context& context, const PlyHeader& header, const PlyFields& fields,
                           bool keeps_digits, Mesh& mesh) {
  for (std::size_t i = 0; i < fields.attributes.size(); ++i) {
    const auto [element, property] = fields.attributes[i];
    const PlyProperty::Kind kind = header.elements[element].properties[property].kind;
    if (header.ascii || kind == PlyProperty::Kind::ordinary) continue;
    Attribute& attribute = mesh.attributes[i];
    const Span<std::uint64_t> bits(reinterpret_cast<std::uint64_t*>(attribute.values.data()),
                                   fields.vertex_count);
    const bool is_signed = kind == PlyProperty::Kind::int64;
    Span<char> texts;
    if (keeps_digits && reduce(context, bits.size(), CountLongIntegers{bits, is_signed}) > 0) {
      Buffer<NumberText>& kept = mesh.exact.attributes[attribute.name] = {context, bits.size()};
      texts = {reinterpret_cast<char*>(kept.data()), static_cast<Index>(kept.size_bytes())};
    }
    for_each(context, bits.size(), ConvertWideIntegers{bits, is_signed, texts, sizeof(NumberText)});
  }
}

void join_remainders(Context& context, Index rows, Mesh& mesh) {
  std::vector<Attribute>& attributes = mesh.attributes;
  for (Index i = std::ssize(attributes) - 2; i >= 0; --i) {
    const Attribute& rounded = attributes[i];
    const Attribute& rest = attributes[i + 1];
    if (rounded.type != ScalarType::float64 || rest.type != ScalarType::float64 ||
        rest.name != rounded.name + "_remainder")
      continue;
    const Reservation room =
        HostMemory(context).reserve(rows, 2 * sizeof(double) + sizeof(NumberText));
    const std::vector<NumberText> texts = joined_numbers(context, rounded, rest);
    if (texts.empty()) continue;
    mesh.exact.attributes[rounded.name] = to_device(context, texts);
    attributes.erase(attributes.begin() + i + 1);
  }
}

}  // namespace trilume
