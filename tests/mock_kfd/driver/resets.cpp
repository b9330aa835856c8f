#include "mock_kfd/driver/resets.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

#include "base/text.h"
#include "os/files.h"
#include "os/posix/descriptor.h"

namespace vramwalk::mock_kfd {
namespace {

os::File open_to_append(const std::string& path) {
  return os::file_from(os::checked(::open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)));
}

}  // namespace

Resets::Resets(const Settings& settings, Events& events)
    : events_(events),
      writer_(open_to_append(settings.root + "/resets")),
      reader_(os::open_to_read(settings.root + "/resets")) {
  ::lseek(os::descriptor_of(reader_), 0, SEEK_END);
  listener_ = std::jthread([this](const std::stop_token& stop) { listen(stop); });
}

void Resets::announce(Reset reset) const {
  writer_.write(fmt::format("{} {}\n", reset.card, reset.by_ecc ? "ecc" : "reset"));
}

void Resets::listen(const std::stop_token& stop) {
  constexpr auto kInterval = std::chrono::milliseconds(10);
  for (; !stop.stop_requested(); std::this_thread::sleep_for(kInterval)) {
    const std::string lines = reader_.read_some().value_or("");
    for (const std::string_view line : split(lines, '\n')) {
      if (const auto card = whole_number(line.substr(0, line.find(' ')))) raise({*card, line.ends_with("ecc")});
    }
  }
}

// As the kernel's kfd_signal_reset_event() does.
void Resets::raise(Reset reset) {
  const u32 gpu_id = kFirstGpuId + static_cast<u32>(reset.card);
  kfd_event_data exception{};
  exception.hw_exception_data.gpu_id = gpu_id;
  exception.hw_exception_data.memory_lost = 1;
  exception.hw_exception_data.reset_cause = reset.by_ecc ? KFD_HW_EXCEPTION_ECC : KFD_HW_EXCEPTION_GPU_HANG;
  events_.set_all(KFD_IOC_EVENT_HW_EXCEPTION, exception);
  if (!reset.by_ecc) return;

  kfd_event_data fault{};
  fault.memory_exception_data.gpu_id = gpu_id;
  fault.memory_exception_data.ErrorType = KFD_MEM_ERR_SRAM_ECC;
  fault.memory_exception_data.failure.imprecise = 1;
  events_.set_all(KFD_IOC_EVENT_MEMORY, fault);
}

}  // namespace vramwalk::mock_kfd
