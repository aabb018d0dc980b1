// What Trilume can name, but not read.

#include <array>

#include <fmt/format.h>

#include "trilume/core/error.h"

#include "core/text.h"
#include "io/mesh/format_detection.h"

namespace trilume {
namespace {

struct UnreadFormat {
  std::string_view name;
  /// These are separated by blanks.
  std::string_view extensions;
  std::string_view advice;
  /// How such a file can start, in lower case.
  std::array<std::string_view, 3> signatures{};
  /// The root element of a format that is XML.
  std::string_view element{};
};

constexpr std::string_view through_blender = "convert it to GLB, as Blender can";
constexpr std::string_view through_own_program = "export it as GLB, FBX or OBJ";
constexpr std::string_view through_cad = "export a mesh of it as STL or GLB, as FreeCAD can";
constexpr std::string_view through_meshlab = "convert it to PLY, as MeshLab can";
constexpr std::string_view through_cloudcompare = "convert it to PLY, as CloudCompare can";
constexpr std::string_view through_meshio = "convert its surface to PLY, as meshio can";

constexpr auto unread_formats = std::to_array<UnreadFormat>({
    {"USD", ".usd .usda .usdc .usdz", through_blender, {"#usda ", "pxr-usdc"}},
    {"Alembic", ".abc", through_blender, {"ogawa\xFF"}},
    {"X3D", ".x3d .x3db .x3dv .x3dz", through_blender, {"#x3d v"}, "<x3d"},
    {"VRML", ".wrl .wrz .vrml", through_blender, {"#vrml v"}},
    {"Blender", ".blend", through_own_program, {"blender-v", "blender_v", "blender17-"}},
    {"SketchUp", ".skp", through_own_program},
    {"3ds Max", ".max", through_own_program},
    {"Maya", ".ma .mb", through_own_program, {"//maya ascii"}},
    {"Cinema 4D", ".c4d", through_own_program},
    {"LightWave", ".lwo .lws", through_own_program},
    {"Modo", ".lxo", through_own_program},
    {"ZBrush", ".ztl .zpr", through_own_program},
    {"Rhino", ".3dm", through_own_program, {"3d geometry file format"}},
    {"MagicaVoxel", ".vox", through_own_program},
    {"MikuMikuDance", ".pmx .pmd", through_own_program},
    {"DirectX", ".x", through_own_program, {"xof 03"}},
    {"id Tech", ".md2 .md3 .md5mesh", through_own_program},
    {"binvox", ".binvox", through_own_program, {"#binvox "}},
    {"3DS", ".3ds", through_meshlab},
    {"OpenCTM", ".ctm", through_meshlab, {"octm\x05"}},
    {"STEP", ".step .stp .stpz", through_cad, {"iso-10303-21;"}},
    {"IGES", ".iges .igs", through_cad},
    {"IFC", ".ifc", through_cad},
    {"DXF", ".dxf", through_cad, {"autocad binary dxf", "0\nsection", "0\r\nsection"}},
    {"DWG", ".dwg", through_cad},
    {"Open CASCADE", ".brep", through_cad, {"dbrep_drawableshape"}},
    {"FreeCAD", ".fcstd", through_cad},
    {"AMF", ".amf", through_cad, {}, "<amf"},
    {"3DXML", ".3dxml", through_own_program},
    {"SolidWorks", ".sldprt .sldasm", through_own_program},
    {"CATIA", ".catpart .catproduct", through_own_program},
    {"Inventor", ".ipt .iam", through_own_program},
    {"Fusion", ".f3d", through_own_program},
    {"Parasolid", ".x_t .x_b", through_own_program},
    {"JT", ".jt", through_own_program},
    {"Revit", ".rvt .rfa", through_own_program},
    {"LAZ", ".laz", through_cloudcompare},
    {"LAS", ".las", through_cloudcompare, {"lasf"}},
    {"E57", ".e57", through_cloudcompare, {"astm-e57"}},
    {"PTX", ".ptx", through_cloudcompare},
    {"VTK", ".vtk .vtp .vtu", through_meshio, {"# vtk datafile"}, "<vtkfile"},
    {"Gmsh", ".msh", through_meshio, {"$meshformat"}},
    {"Draco", ".drc", "decode it to PLY with draco_decoder", {"draco\x01", "draco\x02"}},
    {"packed Gaussian splat", ".splat .ksplat .spz .sog", "convert it to PLY"},
});

const UnreadFormat* unread_format_of(std::string_view extension) {
  const std::string wanted = lower_case(extension);
  for (const UnreadFormat& format : unread_formats) {
    for (std::string_view rest = format.extensions; !rest.empty();) {
      if (take_word(rest) == wanted) return &format;
    }
  }
  return nullptr;
}

[[noreturn]] void refuse_format(const std::filesystem::path& file, const UnreadFormat& format) {
  throw ParseError(file, 0,
                   fmt::format("this is in the {} format, which cannot be read; {}", format.name,
                               format.advice));
}

bool has_signature(const UnreadFormat& format, std::string_view start) {
  for (const std::string_view signature : format.signatures) {
    if (!signature.empty() && start.starts_with(signature)) return true;
  }
  return !format.element.empty() && start.starts_with('<') &&
         start.find(format.element) != std::string_view::npos;
}

}  // namespace

std::optional<std::string_view> unread_format_name(const std::filesystem::path& path) {
  const UnreadFormat* format = unread_format_of(path.extension().native());
  return format == nullptr ? std::nullopt : std::optional(format->name);
}

void refuse_by_extension(const std::filesystem::path& file, std::string_view extension) {
  if (const UnreadFormat* format = unread_format_of(extension)) refuse_format(file, *format);
  if (lower_case(extension) == ".mtl")
    throw ParseError(file, 0, "this is an MTL file of materials; open the OBJ file that names it");
}

void refuse_by_signature(const std::filesystem::path& file, std::string_view lower_case_start) {
  constexpr auto others = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"version https://git-lfs", "this is a Git LFS pointer; fetch the model with git lfs pull"},
      {"<!doctype html", "this is a web page, not a model; the download may have failed"},
      {"<html", "this is a web page, not a model; the download may have failed"},
      {"\x89png\r\n", "this is a PNG picture, not a model"},
      {"\xFF\xD8\xFF", "this is a JPEG picture, not a model"},
      {"\xABktx 20", "this is a KTX2 texture, not a model"},
      {"%pdf-", "this is a PDF document, not a model"},
  });
  constexpr auto packed = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"\x1F\x8B", "this is gzip data; unpack it first, or pipe it in through zcat"},
      {"pk\x03\x04", "this is a ZIP archive or a spreadsheet; unpack it, or save it as CSV"},
      {"\x28\xB5\x2F\xFD", "this is Zstandard data; unpack it first"},
      {"7z\xBC\xAF", "this is a 7-Zip archive; unpack it first"},
      {"rar!\x1A", "this is a RAR archive; unpack it first"},
  });
  const std::string_view start = trimmed(lower_case_start);
  for (const auto& [signature, cause] : others) {
    if (start.starts_with(signature)) throw ParseError(file, 0, std::string(cause));
  }
  for (const auto& [signature, cause] : packed) {
    if (!start.starts_with(signature)) continue;
    // Many formats are packed in these ways, so the name may say more.
    refuse_by_extension(file, file.extension().native());
    throw ParseError(file, 0, std::string(cause));
  }
  for (const UnreadFormat& format : unread_formats) {
    if (!has_signature(format, start)) continue;
    // LAZ starts as LAS does, and IFC as STEP does.
    refuse_by_extension(file, file.extension().native());
    refuse_format(file, format);
  }
}

}  // namespace trilume
