#include "softbody/setup/checks.h"

#include <fmt/format.h>

#include "core/text.h"
#include "softbody/body_view.h"

namespace trilume::softbody {
namespace {

/// Checks a part against its table's ranges and then against further rules, and keeps the first
/// fault.
class Checker {
 public:
  template <HasOptionTable Part>
  explicit Checker(const Part& part) : fault_(range_fault(part)) {}

  Checker& also(const std::string& fault) { return that(fault.empty(), "{}", fault); }

  template <class... Arguments>
  Checker& that(bool holds, fmt::format_string<Arguments...> cause, Arguments&&... arguments) {
    if (!holds && fault_.empty())
      fault_ = fmt::format(cause, std::forward<Arguments>(arguments)...);
    return *this;
  }

  Checker& box(const Box3d& box) {
    for (int axis = 0; axis < 3; ++axis) {
      that(box.min[axis] <= box.max[axis],
           "max must be no less than min, but along {} it is {:g} and min is {:g}", "xyz"[axis],
           box.max[axis], box.min[axis]);
    }
    return *this;
  }
  Checker& period(double start, double stop) {
    return that(stop > start, "stop must be after start, which is {:g}, not {:g}", start, stop);
  }
  Checker& mesh(const std::shared_ptr<const Mesh>& mesh) {
    return that(mesh != nullptr, "mesh is missing")
        .that(mesh == nullptr || !mesh->triangles.empty(), "mesh has no triangles");
  }

  std::string fault() const { return fault_; }

 private:
  std::string fault_;
};

template <class Part>
void require_all_sound(const std::vector<Part>& parts, std::string_view place) {
  for (std::size_t i = 0; i < parts.size(); ++i)
    require_sound(parts[i], fmt::format("{}[{}]", place, i));
}

}  // namespace

std::string find_fault(const Material& m) {
  Checker check(m);
  check
      .that(m.poisson >= 0 && m.poisson < 0.5,
            "poisson must be at least 0 and below 0.5, not {:g}; {} would work", m.poisson,
            m.poisson >= 0.5 ? "0.49, which is nearly incompressible," : "0.3")
      .that(m.hardening == 0 || std::isfinite(m.yield_stress), "hardening needs a yield_stress");
  if (m.solidus == INFINITY && m.liquidus == INFINITY) return check.fault();
  return check.that(m.solidus != INFINITY, "liquidus needs a solidus, which may be the same")
      .that(m.liquidus != INFINITY, "solidus needs a liquidus, which may be the same")
      .also(range_fault(m.solidus, {"solidus", range::finite, limit::size}))
      .also(range_fault(m.liquidus, {"liquidus", range::finite, limit::size}))
      .that(m.liquidus >= m.solidus,
            "liquidus must be no less than solidus, which is {:g}, not {:g}", m.solidus, m.liquidus)
      .that(m.fracture_strain == INFINITY,
            "fracture_strain cannot be given to a material that melts")
      .fault();
}

std::string find_fault(const Pin& pin) {
  Checker check(pin);
  check.box(pin.box).that(pin.axes[0] || pin.axes[1] || pin.axes[2],
                          "axes must hold at least one of x, y and z");
  double before = 0;
  for (const Keyframe& key : pin.path) {
    check
        .that(key.time > before, "path must have times that rise from 0, but {:g} follows {:g}",
              key.time, before)
        .also(find_fault(key));
    before = key.time;
  }
  return check.fault();
}

std::string find_fault(const Force& force) {
  return Checker(force).box(force.box).period(force.start, force.stop).fault();
}

std::string find_fault(const Cut& cut) {
  return Checker(cut).that(length(cut.normal) > 0, "normal must not be zero").fault();
}

std::string find_fault(const Body& body) {
  return Checker(body)
      .mesh(body.mesh)
      .that(body.pins.size() < Traits::none, "pins must be fewer than {}", Traits::none)
      .fault();
}

std::string find_fault(const Obstacle& obstacle) {
  return Checker(obstacle).mesh(obstacle.mesh).fault();
}

std::string find_fault(const Heater& heater) {
  return Checker(heater).box(heater.box).period(heater.start, heater.stop).fault();
}

std::string find_fault(const World& world) {
  return Checker(world)
      .that(!world.bodies.empty(), "bodies must hold at least one body")
      .that(world.bodies.size() < Traits::none, "bodies must be fewer than {}", Traits::none)
      .fault();
}

std::string describe_body(const World& world, int body) {
  const std::string& name = world.bodies[body].name;
  return name.empty() ? fmt::format("body {}", body) : excerpt(name);
}

void require_valid(const World& world) {
  require_sound(world, "world");
  if (world.ground) require_sound(*world.ground, "ground");
  require_all_sound(world.obstacles, "obstacles");
  require_all_sound(world.heaters, "heaters");
  for (int number = 0; number < std::ssize(world.bodies); ++number) {
    const Body& body = world.bodies[number];
    const std::string name = describe_body(world, number);
    require_sound(body, name);
    require_sound(body.material, name);
    require_all_sound(body.pins, name + ", pins");
    require_all_sound(body.forces, name + ", forces");
    require_all_sound(body.cuts, name + ", cuts");
  }
}

double two_digits(double value) {
  if (!(value > 0) || std::isinf(value)) return value;
  const double unit = std::pow(10.0, std::floor(std::log10(value)) - 1);
  return std::round(value / unit) * unit;
}

BodyError::BodyError(const World& world, int body_index, std::string field_name, int item_index,
                     const std::string& cause)
    : ArgumentError(fmt::format("{}: {}", describe_body(world, body_index), cause)),
      body(body_index),
      field(std::move(field_name)),
      item(item_index) {}

}  // namespace trilume::softbody
