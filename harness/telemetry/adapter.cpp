#include "telemetry/source.h"

namespace vramwalk {
namespace {

std::optional<double> unless_zero(double reading) { return reading > 0 ? std::optional(reading) : std::nullopt; }

class AdapterCard final : public TelemetrySource {
 public:
  explicit AdapterCard(std::unique_ptr<os::Adapter> adapter) : adapter_(std::move(adapter)) {}

  Health health() override {
    Health health;
    health.driver = adapter_->driver_version();
    health.vbios = adapter_->vbios();
    return health;
  }

  // Windows gives the power only as a share of a limit that it does not tell.
  Sensors sensors() override {
    const os::AdapterPerformance now = adapter_->performance();
    Sensors sensors;
    sensors.core_celsius = unless_zero(now.celsius);
    sensors.core_mhz = unless_zero(now.core_mhz);
    sensors.memory_mhz = unless_zero(now.memory_mhz);
    return sensors;
  }

  // A limit at which the card merely throttles is no reason to stop.
  ThermalLimits limits() override {
    const os::AdapterPerformance now = adapter_->performance();
    return {now.damage_celsius > now.throttling_celsius ? unless_zero(now.damage_celsius) : std::nullopt, std::nullopt,
            std::nullopt};
  }

 private:
  std::unique_ptr<os::Adapter> adapter_;
};

}  // namespace

std::unique_ptr<TelemetrySource> watch_adapter(std::unique_ptr<os::Adapter> adapter) {
  return std::make_unique<AdapterCard>(std::move(adapter));
}

}  // namespace vramwalk
