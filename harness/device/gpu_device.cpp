#include "device/gpu_device.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.h"
#include "os/host_memory.h"

namespace vramwalk {
namespace {

// All work goes through the default stream, which keeps it in order with the host's copies.
constexpr std::nullptr_t kStream = nullptr;

using OwnedHandle = std::unique_ptr<void, abi::Status (*)(abi::Handle)>;

abi::Address address_of(Place place) { return place.handle + place.offset; }

class GpuDevice final : public Device {
 public:
  GpuDevice(std::unique_ptr<Driver> driver, DeviceInfo info, ImageChoice choice)
      : driver_(std::move(driver)),
        info_(std::move(info)),
        choice_(choice),
        module_(nullptr, api().unload_module.call) {
    set_up_context();
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::string image() const override { return image_; }

  u64 free_bytes() override {
    size_t free = 0;
    size_t total = 0;
    driver_->call(api().memory_info, &free, &total);
    if (info_.kind == MemoryKind::discrete) return free;
    // On Jetson and GB10 the driver's figure leaves out the page cache, which the host would give up.
    return std::min<u64>(info_.backend == "cuda" ? total : free, os::host_available_bytes());
  }

  Buffer allocate(u64 bytes) override {
    abi::Address address = 0;
    const abi::Status status = api().allocate.call(&address, bytes);
    if (status == abi::kOutOfMemory) return {};
    driver_->check(status, api().allocate.symbol);
    return {address, [release = api().release.call, address] { release(address); }};
  }

  PinnedMemory allocate_pinned(u64 bytes) override {
    void* memory = nullptr;
    const abi::Status status = api().allocate_pinned.call(&memory, bytes, 0);
    if (status == abi::kOutOfMemory) return {};
    driver_->check(status, api().allocate_pinned.symbol);
    return {static_cast<std::byte*>(memory), api().release_pinned.call};
  }

  void renew_context() override {
    events_.clear();
    kernels_.clear();
    shapes_.reset();
    module_.reset();
    driver_->leave(info_.ordinal);
    set_up_context();
  }

  void set_shape(const LaunchShape& shape) override {
    if (shape.threads != 0 && !shapes_) {
      const auto image =
          std::ranges::find(shape.images, info_.backend == "cuda" ? "ptx" : info_.target, &Image::target);
      if (image == shape.images.end())
        throw Unsupported("add " + info_.target + " to VRAMWALK_SWEEP_TARGETS, and build again");
      abi::Handle module = nullptr;
      driver_->call(api().load_module, &module, static_cast<const void*>(image->bytes.data()));
      shapes_ = {module, api().unload_module.call};
    }
    for (size_t action = 0; action <= static_cast<size_t>(kernels::Action::rewrite); ++action) {
      const std::string shaped = fmt::format("{}_{}x{}", kKernelNames[action], shape.threads, shape.loads);
      Kernel& kernel = kernels_[action];
      kernel = shape.threads == 0 ? find_kernel(module_.get(), kKernelNames[action], kernels::kBlockThreads)
                                  : find_kernel(shapes_.get(), shaped.c_str(), shape.threads);
      if (shape.blocks_per_unit != 0) kernel.resident_blocks = shape.blocks_per_unit * info_.compute_units;
    }
  }

  void write(Place to, std::span<const std::byte> bytes) override {
    driver_->call(api().copy_in, address_of(to), bytes.data(), bytes.size());
    // CUDA returns as soon as pageable memory is staged.
    driver_->call(api().synchronize, kStream);
  }

  void read(Place from, std::span<std::byte> bytes) override {
    driver_->call(api().copy_out, bytes.data(), address_of(from), bytes.size());
  }

  std::vector<double> run(std::span<const Command> commands) override {
    ensure_events(commands.size() + 1);
    driver_->call(api().record_event, events_[0].get(), kStream);
    for (size_t i = 0; i < commands.size(); ++i) {
      std::visit([this](const auto& command) { enqueue(command); }, commands[i]);
      driver_->call(api().record_event, events_[i + 1].get(), kStream);
    }
    driver_->call(api().await_event, events_[commands.size()].get());
    std::vector<double> seconds;
    for (size_t i = 0; i < commands.size(); ++i) {
      float milliseconds = 0;
      driver_->call(api().elapsed_time, &milliseconds, events_[i].get(), events_[i + 1].get());
      seconds.push_back(static_cast<double>(milliseconds) / 1e3);
    }
    return seconds;
  }

 private:
  struct Kernel {
    abi::Handle function = nullptr;
    u32 threads = 0;
    u32 resident_blocks = 0;
  };

  [[nodiscard]] const abi::SharedApi& api() const { return driver_->api(); }

  void set_up_context() {
    driver_->select(info_.ordinal);
    load_best_image();
    for (const char* name : kKernelNames) kernels_.push_back(find_kernel(module_.get(), name, kernels::kBlockThreads));
    // Events may take device memory, of which there is none left later.
    constexpr size_t kUsualEvents = 32;
    ensure_events(kUsualEvents);
  }

  void load_best_image() {
    std::vector<std::string> refusals;
    for (const Image& image : driver_->images_for(info_, choice_)) {
      abi::Handle module = nullptr;
      const abi::Status status = api().load_module.call(&module, image.bytes.data());
      if (status == abi::kSuccess) {
        module_.reset(module);
        image_ = image.target;
        return;
      }
      refusals.push_back(fmt::format("{} gave {}", image.target, describe_status(status)));
    }
    throw std::runtime_error("the driver does not load the kernels: " + joined(refusals));
  }

  // The grid is what fits on the card at once, so that blocks advance together and a direction means something.
  Kernel find_kernel(abi::Handle module, const char* name, u32 threads) {
    Kernel kernel{nullptr, threads};
    driver_->call(api().find_kernel, &kernel.function, module, name);
    int blocks = 0;
    if (api().occupancy.call(&blocks, kernel.function, static_cast<int>(threads), 0) != abi::kSuccess || blocks < 1) {
      constexpr int kFitsEveryCard = 2;
      blocks = kFitsEveryCard;
    }
    kernel.resident_blocks = static_cast<u32>(blocks) * info_.compute_units;
    return kernel;
  }

  void ensure_events(size_t count) {
    while (events_.size() < count) {
      abi::Handle event = nullptr;
      driver_->call(api().create_event, &event, 0U);
      events_.emplace_back(event, api().destroy_event.call);
    }
  }

  void enqueue(Walk walk) {
    const Kernel& kernel = kernels_[static_cast<size_t>(walk.action)];
    walk.arguments.blocks = blocks_for(walk, kernel.resident_blocks);
    abi::Address data = address_of(walk.data);
    abi::Address source = address_of(walk.source);
    abi::Address totals = address_of(walk.totals);
    abi::Address cells = address_of(walk.cells);
    std::array<void*, 5> parameters{&data, &source, &totals, &cells, &walk.arguments};
    driver_->call(api().launch, kernel.function, walk.arguments.blocks, 1U, 1U, kernel.threads, 1U, 1U, 0U, kStream,
                  parameters.data(), nullptr);
  }

  void enqueue(const DriverCopy& copy) {
    driver_->call(api().copy_within, address_of(copy.to), address_of(copy.from), copy.bytes, kStream);
  }

  void enqueue(const DriverSet& set) {
    driver_->call(api().set_words, address_of(set.to), set.word, set.bytes / sizeof set.word, kStream);
  }

  void enqueue(const Upload& upload) {
    driver_->call(api().upload, address_of(upload.to), upload.from, upload.bytes, kStream);
  }

  void enqueue(const Download& download) {
    driver_->call(api().download, download.to, address_of(download.from), download.bytes, kStream);
  }

  std::unique_ptr<Driver> driver_;
  DeviceInfo info_;
  ImageChoice choice_;
  std::string image_;
  OwnedHandle module_;
  OwnedHandle shapes_{nullptr, nullptr};
  std::vector<Kernel> kernels_;
  std::vector<OwnedHandle> events_;
};

}  // namespace

std::unique_ptr<Device> open_gpu(std::unique_ptr<Driver> driver, const DeviceInfo& info, ImageChoice image) {
  return std::make_unique<GpuDevice>(std::move(driver), info, image);
}

}  // namespace vramwalk
