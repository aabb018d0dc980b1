#include "softbody/setup/checks.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/text.h"
#include "softbody/body_view.h"

namespace trilume::softbody {
namespace {

/// Kernels work in float32, where the squares of these still fit.
constexpr double largest = 1e15;
constexpr double smallest = 1e-9;

/// Keeps the first fault.
class Checker {
 public:
  template <class... Arguments>
  Checker& that(bool holds, fmt::format_string<Arguments...> cause, Arguments&&... arguments) {
    if (!holds && !fault_) fault_ = fmt::format(cause, std::forward<Arguments>(arguments)...);
    return *this;
  }

  Checker& finite(std::string_view name, double value) {
    return that(std::isfinite(value), "{} must be finite, not {:g}", name, value)
        .that(std::abs(value) <= largest, "{} must be at most {:g} in size, not {:g}", name,
              largest, value);
  }
  Checker& finite(std::string_view name, Vec3d value) {
    return finite(name, value.x).finite(name, value.y).finite(name, value.z);
  }
  Checker& finite(std::string_view name, const std::optional<double>& value) {
    return finite(name, value.value_or(0));
  }
  Checker& not_negative(std::string_view name, double value) {
    return that(value >= 0, "{} must be 0 or more, not {:g}", name, value).finite(name, value);
  }
  /// It may be infinite.
  Checker& limit(std::string_view name, double value, std::string_view example) {
    return that(value > 0, "{} must be positive, such as {}, not {:g}", name, example, value)
        .that(value >= smallest, "{} must be at least {:g}, not {:g}", name, smallest, value);
  }
  Checker& positive(std::string_view name, double value, std::string_view example) {
    return limit(name, value, example).finite(name, value);
  }
  Checker& box(const Box3d& box) {
    for (int axis = 0; axis < 3; ++axis) {
      that(box.min[axis] <= box.max[axis],
           "max must be no less than min, but along {} it is {:g} "
           "and min is {:g}",
           "xyz"[axis], box.max[axis], box.min[axis]);
    }
    return *this;
  }
  Checker& period(double start, double stop) {
    return not_negative("start", start)
        .that(stop > start, "stop must be after start, which is {:g}, not {:g}", start, stop);
  }
  Checker& color(const std::optional<Vec3f>& color) {
    const Vec3f value = color.value_or(Vec3f{});
    return that(is_finite(value) && max_component(value) <= 1 && max_component(-value) <= 0,
                "color must have three numbers from 0 to 1");
  }
  Checker& mesh(const std::shared_ptr<const Mesh>& mesh) {
    return that(mesh != nullptr, "mesh is missing")
        .that(mesh == nullptr || !mesh->triangles.empty(), "mesh has no triangles");
  }

  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

template <class Part>
void require_sound(const Part& part, std::string_view place) {
  if (const Fault fault = find_fault(part))
    throw ArgumentError(fmt::format("{}: {}", place, *fault));
}

template <class Part>
void require_all_sound(const std::vector<Part>& parts, std::string_view place) {
  for (std::size_t i = 0; i < parts.size(); ++i)
    require_sound(parts[i], fmt::format("{}[{}]", place, i));
}

}  // namespace

Fault find_fault(const Material& m) {
  Checker check;
  check.positive("density", m.density, "1000 for water")
      .positive("young", m.young, "1e6 for rubber")
      .that(m.poisson >= 0 && m.poisson < 0.5,
            "poisson must be at least 0 and below 0.5, not {:g}; {} would work", m.poisson,
            m.poisson >= 0.5 ? "0.49, which is nearly incompressible," : "0.3")
      .that(m.law == Law::neo_hookean || m.law == Law::stvk, "law is not one of the laws")
      .not_negative("damping", m.damping)
      .limit("yield_stress", m.yield_stress, "a hundredth of young")
      .not_negative("hardening", m.hardening)
      .that(m.hardening == 0 || std::isfinite(m.yield_stress), "hardening needs a yield_stress")
      .limit("fracture_strain", m.fracture_strain, "0.03")
      .not_negative("diffusivity", m.diffusivity);
  if (m.solidus == INFINITY && m.liquidus == INFINITY) return check.fault();
  return check.that(m.solidus != INFINITY, "liquidus needs a solidus, which may be the same")
      .that(m.liquidus != INFINITY, "solidus needs a liquidus, which may be the same")
      .finite("solidus", m.solidus)
      .finite("liquidus", m.liquidus)
      .that(m.liquidus >= m.solidus,
            "liquidus must be no less than solidus, which is {:g}, not {:g}", m.solidus, m.liquidus)
      .that(m.fracture_strain == INFINITY,
            "fracture_strain cannot be given to a material that melts")
      .fault();
}

Fault find_fault(const Pin& pin) {
  Checker check;
  check.box(pin.box)
      .that(pin.axes[0] || pin.axes[1] || pin.axes[2], "axes must hold at least one of x, y and z")
      .finite("velocity", pin.velocity)
      .finite("center", pin.center.value_or(Vec3d{}))
      .that(pin.release > 0, "release must be a time after 0, not {:g}", pin.release);
  double before = 0;
  for (const Keyframe& key : pin.path) {
    check
        .that(key.time > before, "path must have times that rise from 0, but {:g} follows {:g}",
              key.time, before)
        .finite("path", key.time)
        .finite("path", key.translate)
        .finite("path", key.rotate);
    before = key.time;
  }
  return check.fault();
}

Fault find_fault(const Force& force) {
  return Checker()
      .box(force.box)
      .finite("force", force.force)
      .period(force.start, force.stop)
      .fault();
}

Fault find_fault(const Cut& cut) {
  return Checker()
      .not_negative("time", cut.time)
      .finite("center", cut.center)
      .finite("normal", cut.normal)
      .that(length(cut.normal) > 0, "normal must not be zero")
      .limit("radius", cut.radius, "0.1")
      .fault();
}

Fault find_fault(const Body& body) {
  return Checker()
      .mesh(body.mesh)
      .positive("spacing", body.spacing, "a sixth of the thinnest part")
      .not_negative("drag", body.drag)
      .not_negative("friction", body.friction)
      .finite("velocity", body.velocity)
      .finite("spin", body.spin)
      .finite("temperature", body.temperature)
      .that(body.pins.size() < Traits::none, "pins must be fewer than {}", Traits::none)
      .that(body.surface <= Surface::surfels, "surface is not one of the kinds")
      .color(body.color)
      .fault();
}

Fault find_fault(const Ground& ground) {
  return Checker()
      .finite("height", ground.height)
      .not_negative("friction", ground.friction)
      .finite("temperature", ground.temperature)
      .fault();
}

Fault find_fault(const Obstacle& obstacle) {
  return Checker()
      .mesh(obstacle.mesh)
      .not_negative("friction", obstacle.friction)
      .finite("temperature", obstacle.temperature)
      .color(obstacle.color)
      .fault();
}

Fault find_fault(const Heater& heater) {
  return Checker()
      .box(heater.box)
      .finite("temperature", heater.temperature)
      .limit("rate", heater.rate, "1")
      .period(heater.start, heater.stop)
      .fault();
}

Fault find_fault(const World& world) {
  return Checker()
      .not_negative("duration", world.duration)
      .positive("fps", world.fps, "30")
      .finite("gravity", world.gravity)
      .that(world.integrator <= Integrator::implicit, "integrator is not one of the methods")
      .that(!world.time_step || (*world.time_step > 0 && std::isfinite(*world.time_step)),
            "time_step must be positive and finite, not {:g}; without it a stable one is found",
            world.time_step.value_or(0))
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
