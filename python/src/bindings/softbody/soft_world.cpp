#include "bindings/softbody/soft_world.h"

#include "softbody/spellings.h"
#include "support/records.h"

namespace trilume::python {
namespace {

namespace sb = softbody;

/// For each of the library's types, its class in Python and `visit(name, field)` for every field.
template <class Part>
struct Twin;

template <>
struct Twin<sb::Material> {
  static constexpr const char* name = "Material";
  static void fields(sb::Material& material, auto& visit) {
    visit("density", material.density);
    visit("young", material.young);
    visit("poisson", material.poisson);
    visit("law", material.law);
    visit("damping", material.damping);
    visit("yield_stress", material.yield_stress);
    visit("hardening", material.hardening);
    visit("fracture_strain", material.fracture_strain);
    visit("diffusivity", material.diffusivity);
    visit("solidus", material.solidus);
    visit("liquidus", material.liquidus);
  }
};

template <>
struct Twin<sb::Keyframe> {
  static constexpr const char* name = "Keyframe";
  static void fields(sb::Keyframe& keyframe, auto& visit) {
    visit("time", keyframe.time);
    visit("translate", keyframe.translate);
    visit("rotate", keyframe.rotate);
  }
};

template <>
struct Twin<sb::Pin> {
  static constexpr const char* name = "Pin";
  static void fields(sb::Pin& pin, auto& visit) {
    visit("min", pin.box.min);
    visit("max", pin.box.max);
    visit("axes", pin.axes);
    visit("path", pin.path);
    visit("velocity", pin.velocity);
    visit("center", pin.center);
    visit("release", pin.release);
  }
};

template <>
struct Twin<sb::Force> {
  static constexpr const char* name = "Force";
  static void fields(sb::Force& force, auto& visit) {
    visit("force", force.force);
    visit("min", force.box.min);
    visit("max", force.box.max);
    visit("start", force.start);
    visit("stop", force.stop);
  }
};

template <>
struct Twin<sb::Cut> {
  static constexpr const char* name = "Cut";
  static void fields(sb::Cut& cut, auto& visit) {
    visit("center", cut.center);
    visit("normal", cut.normal);
    visit("radius", cut.radius);
    visit("time", cut.time);
  }
};

template <>
struct Twin<sb::Body> {
  static constexpr const char* name = "Body";
  static void fields(sb::Body& body, auto& visit) {
    visit("mesh", body.mesh);
    visit("spacing", body.spacing);
    visit("material", body.material);
    visit("name", body.name);
    visit("drag", body.drag);
    visit("friction", body.friction);
    visit("self_contact", body.self_contact);
    visit("velocity", body.velocity);
    visit("spin", body.spin);
    visit("temperature", body.temperature);
    visit("pins", body.pins);
    visit("forces", body.forces);
    visit("cuts", body.cuts);
    visit("surface", body.surface);
    visit("refine", body.refine);
    visit("color", body.color);
  }
};

template <>
struct Twin<sb::Ground> {
  static constexpr const char* name = "Ground";
  static void fields(sb::Ground& ground, auto& visit) {
    visit("height", ground.height);
    visit("friction", ground.friction);
    visit("temperature", ground.temperature);
  }
};

template <>
struct Twin<sb::Obstacle> {
  static constexpr const char* name = "Obstacle";
  static void fields(sb::Obstacle& obstacle, auto& visit) {
    visit("mesh", obstacle.mesh);
    visit("friction", obstacle.friction);
    visit("temperature", obstacle.temperature);
    visit("color", obstacle.color);
  }
};

template <>
struct Twin<sb::Heater> {
  static constexpr const char* name = "Heater";
  static void fields(sb::Heater& heater, auto& visit) {
    visit("temperature", heater.temperature);
    visit("min", heater.box.min);
    visit("max", heater.box.max);
    visit("rate", heater.rate);
    visit("start", heater.start);
    visit("stop", heater.stop);
  }
};

template <>
struct Twin<sb::WorldFile> {
  static constexpr const char* name = "World";
  static void fields(sb::WorldFile& file, auto& visit) {
    sb::World& world = file.world;
    visit("bodies", world.bodies);
    visit("duration", world.duration);
    visit("fps", world.fps);
    visit("gravity", world.gravity);
    visit("integrator", world.integrator);
    visit("time_step", world.time_step);
    visit("ground", world.ground);
    visit("obstacles", world.obstacles);
    visit("heaters", world.heaters);
    visit("camera", file.film);
    visit("files", file.files);
  }
};

template <class T>
concept HasTwin = requires { Twin<T>::name; };

template <HasTwin Part>
nb::object class_of() {
  return nb::module_::import_("trilume.softbody").attr(Twin<Part>::name);
}

nb::object mesh_class() { return nb::module_::import_("trilume").attr("Mesh"); }

Spellings names_of(sb::Integrator /*tag*/) { return sb::integrator_names; }
Spellings names_of(sb::Law /*tag*/) { return sb::law_names; }
Spellings names_of(sb::Surface /*tag*/) { return sb::surface_names; }

std::shared_ptr<Mesh> copy_of(Call& call, const Mesh& mesh) {
  call.wait_for(call.device());
  return call.run(
      [&](Context& context) { return std::make_shared<Mesh>(to_device(context, mesh)); });
}

/// Reads one value, whose path, such as "world.bodies[0].spacing", is for messages.
class Reader {
 public:
  Reader(Call& call, nb::handle value, std::string path)
      : call_(call), value_(nb::borrow(value)), path_(std::move(path)) {}

  template <class T>
  void operator()(const char* name, T& field) {
    Reader(call_, nb::getattr(value_, name), fmt::format("{}.{}", path_, name)).read(field);
  }

  template <class T>
  void read(T& target) {
    if constexpr (HasTwin<T>) {
      read_fields(target);
    } else if constexpr (std::is_enum_v<T>) {
      target = static_cast<T>(choice_of(value_, argument(), names_of(target)));
    } else {
      read_value(value_, argument(), target);
    }
  }

  template <class T>
  void read(std::optional<T>& target) {
    if (!value_.is_none()) read(target.emplace());
  }

  template <class T>
  void read(std::vector<T>& target) {
    for (const nb::object& item : items_of(value_, argument())) {
      Reader reader(call_, item, fmt::format("{}[{}]", path_, target.size()));
      reader.read(target.emplace_back());
    }
  }

  void read(sb::Material& material) {
    if (!is_text()) return read_fields(material);
    material = sb::preset(from_text(value_));
  }

  void read(std::array<bool, 3>& axes) {
    const auto parsed = is_text() ? sb::parse_axes(from_text(value_)) : std::nullopt;
    if (!parsed) argument().refuse("those that are held, as in 'xz'", value_);
    axes = *parsed;
  }

  void read(Vec3f& color) { color = color_of(value_, argument()); }

  void read(std::shared_ptr<const Mesh>& mesh) {
    if (!nb::isinstance(value_, mesh_class())) argument().refuse("a Mesh", value_);
    const nb::object here = value_.attr("to")(call_.device().name()).attr("_native");
    mesh = copy_of(call_, *nb::cast<const MeshHandle&>(here).mesh);
  }

  void read(sb::FilmOptions& film) {
    if (!nb::isinstance<nb::dict>(value_)) argument().refuse("a dict of FilmOptions", value_);
    const std::string place = fmt::format("{}: {}", call_.function(), path_);
    Options options(place, value_);
    sb::Overrides overrides;
    read_film_overrides(options, overrides);
    options.refuse_others();
    apply_overrides(overrides, film);
  }

 private:
  Argument argument() const { return call_.argument(path_); }
  bool is_text() const { return nb::isinstance<nb::str>(value_); }

  template <class Part>
  void read_fields(Part& part) {
    if (!nb::isinstance(value_, class_of<Part>()))
      argument().refuse(fmt::format("a softbody.{}", Twin<Part>::name), value_);
    Twin<Part>::fields(part, *this);
  }

  Call& call_;
  nb::object value_;
  std::string path_;
};

class Writer {
 public:
  explicit Writer(Call& call) : call_(call) {}

  template <class T>
  nb::object write(T& value) {
    if constexpr (HasTwin<T>) {
      nb::dict fields;
      const auto add = [&](const char* name, auto& field) { fields[name] = write(field); };
      Twin<T>::fields(value, add);
      return class_of<T>()(**fields);
    } else if constexpr (std::is_enum_v<T>) {
      return to_text(spelling_of(value, names_of(value)));
    } else {
      return nb::cast(value);
    }
  }

  template <class T>
  nb::object write(std::optional<T>& value) {
    return value ? write(*value) : nb::none();
  }

  template <class T>
  nb::object write(std::vector<T>& values) {
    nb::list items;
    for (T& value : values) items.append(write(value));
    return nb::tuple(items);
  }

  static nb::object write(std::array<bool, 3>& axes) {
    return to_text(
        fmt::format("{}{}{}", axes[0] ? "x" : "", axes[1] ? "y" : "", axes[2] ? "z" : ""));
  }

  nb::object write(std::shared_ptr<const Mesh>& mesh) {
    return mesh_class().attr("_wrap")(MeshHandle{copy_of(call_, *mesh), call_.device()});
  }

  static nb::object write(sb::FilmOptions& film) {
    nb::dict options;
    options["size"] = Vec2i{film.camera.width, film.camera.height};
    if (film.camera.eye) options["eye"] = *film.camera.eye;
    if (film.camera.look_at) options["look_at"] = *film.camera.look_at;
    options["fov"] = film.camera.fov;
    options["samples"] = film.samples;
    return options;
  }

 private:
  Call& call_;
};

template <class Part>
Part part_from(Call& call, nb::handle object, std::string_view name) {
  Part part;
  Reader(call, object, std::string(name)).read(part);
  return part;
}

}  // namespace

sb::WorldFile world_from(Call& call, nb::handle world) {
  return part_from<sb::WorldFile>(call, world, "world");
}

sb::Keyframe keyframe_from(Call& call, nb::handle keyframe, std::string_view name) {
  return part_from<sb::Keyframe>(call, keyframe, name);
}

sb::Material material_from(Call& call, nb::handle material, std::string_view name) {
  return part_from<sb::Material>(call, material, name);
}

sb::Cut cut_from(Call& call, nb::handle cut, std::string_view name) {
  return part_from<sb::Cut>(call, cut, name);
}

void read_film_overrides(Options& options, sb::Overrides& overrides) {
  options.read("size", overrides.size);
  options.read("eye", overrides.eye);
  options.read("look_at", overrides.look_at);
  options.read("fov", overrides.fov);
  options.read("samples", overrides.samples);
}

nb::object to_python(Call& call, sb::WorldFile world) { return Writer(call).write(world); }
nb::object to_python(Call& call, sb::Material material) { return Writer(call).write(material); }

}  // namespace trilume::python
