#include <map>
#include <utility>

#include "base/text.h"
#include "device/driver.h"
#include "device/sysfs.h"
#include "os/host_memory.h"
#include "os/numa.h"

namespace vramwalk {
namespace {

// All work goes through the default stream, which keeps it in order with the host's copies.
constexpr std::nullptr_t kStream = nullptr;

using OwnedHandle = std::unique_ptr<void, abi::Status (*)(abi::Handle)>;

abi::Address address_of(Place place) { return place.handle + place.offset; }

std::string name_of(const Walk& walk) {
  const bool is_usual = walk.loads() == kernels::kLoadsInFlight;
  return is_usual ? kernel_name(walk.action) : fmt::format("{}_{}", kernel_name(walk.action), walk.loads());
}

std::vector<std::string> memory_kernel_names() {
  std::vector<std::string> names;
  for (const auto& [action, name] : kMemoryKernels) {
    for (const LaunchShape& shape : kLaunchShapes) add_once(names, name_of({.action = action, .shape = shape}));
  }
  return names;
}

thread_local const Device* current_device = nullptr;

class GpuDevice final : public Device {
 public:
  GpuDevice(std::unique_ptr<Driver> driver, DeviceInfo info, int ordinal, ImageChoice choice)
      : driver_(std::move(driver)), info_(std::move(info)), ordinal_(ordinal), choice_(choice) {
    open_context();
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] int ordinal() const override { return ordinal_; }
  [[nodiscard]] std::string image() const override { return image_; }

  void load(const std::string& family) override {
    make_current();
    try {
      load_best_image(family);
    } catch (const KernelsRefused&) {
      throw Unsupported(fmt::format("the {} kernels do not run on {}", family, info_.target));
    }
  }

  bool enable_peer_access(int peer) override {
    make_current();
    if (!driver_->can_access_peer(ordinal_, peer)) return false;
    const abi::Status status = driver_->enable_peer_access(peer);
    if (status != abi::kPeerAccessAlreadyEnabled) driver_->check(status, "enabling peer access");
    return true;
  }

  u64 free_bytes() override {
    make_current();
    size_t free = 0;
    size_t total = 0;
    const abi::Status status = api().memory_info.call(&free, &total);
    if (status == abi::kInvalidValue && info_.backend == "hip") {
      free = info_.memory_bytes;  // Linux 5.15's amdgpu does not tell
    } else {
      driver_->check(status, api().memory_info.symbol);
    }
    if (info_.holds_page_cache) {
      // The driver counts page cache as used, yet has Linux give it up. Where Linux does not say how much there is,
      // only trying tells.
      const auto of_node = info_.numa_node ? os::numa_memory(*info_.numa_node) : std::nullopt;
      return of_node ? std::clamp<u64>(of_node->available_bytes, std::min(free, total), total) : total;
    }
    if (info_.has_own_memory()) {
      // HIP's figure leaves out what a desktop holds. The kernel's is of the whole card.
      const auto of_kernel = info_.partitioned ? std::nullopt : amdgpu_free_bytes(info_.pci);
      return std::min<u64>(free, of_kernel.value_or(free));
    }
    // On Jetson and GB10 the driver's figure leaves out the page cache, which the host would give up.
    return std::min<u64>(info_.backend == "cuda" ? total : free, os::host_available_bytes());
  }

  Buffer allocate(u64 bytes) override {
    make_current();
    abi::Address address = 0;
    const abi::Status status = api().allocate.call(&address, bytes);
    if (status == abi::kOutOfMemory) return {};
    driver_->check(status, api().allocate.symbol);
    return {address, [this, address] { release(api().release, address); }};
  }

  PinnedMemory allocate_pinned(u64 bytes) override {
    make_current();
    void* memory = nullptr;
    const abi::Status status = api().allocate_pinned.call(&memory, bytes, 0);
    if (status == abi::kOutOfMemory) return {};
    driver_->check(status, api().allocate_pinned.symbol);
    return {static_cast<std::byte*>(memory), [this](std::byte* pinned) { release(api().release_pinned, pinned); }};
  }

  void close_context() override {
    make_current();
    event_sets_.clear();
    kernels_.clear();
    families_ = transformed(std::exchange(modules_, {}), [](const auto& module) { return module.first; });
    driver_->close_context(ordinal_);
  }

  void open_context() override {
    driver_->open_context(ordinal_);
    current_device = nullptr;
    make_current();
    for (const std::string& family : families_) load_best_image(family);
    // Events may take device memory, of which there is none left later.
    constexpr size_t kUsualMarks = 36;
    while (event_sets_.size() < 2)
      add_marks(event_sets_.emplace_back(EventSet{new_event(abi::kBlockingEvent)}), kUsualMarks);
  }

  void write(Place to, std::span<const std::byte> bytes) override {
    await_all();
    driver_->call(api().copy_in, address_of(to), bytes.data(), bytes.size());
    // CUDA returns as soon as pageable memory is staged.
    driver_->call(api().synchronize, kStream);
  }

  void read(Place from, std::span<std::byte> bytes) override {
    await_all();
    driver_->call(api().copy_out, bytes.data(), address_of(from), bytes.size());
  }

  Completion submit(std::span<const Command> commands) override {
    make_current();
    EventSet& events = event_sets_[submissions_++ % event_sets_.size()];
    std::vector<Timing> timings;
    size_t used_marks = 0;
    const auto next_mark = [&] {
      add_marks(events, ++used_marks);
      return events.marks[used_marks - 1].get();
    };
    for (const Command& command : commands) {
      const bool is_stamped = driver_->stamps_kernels() && std::holds_alternative<Walk>(command);
      // A command begins where the last one ended, if one clock has stamped both.
      const bool follows = !timings.empty() && timings.back().is_stamped == is_stamped;
      const Timing timing{follows ? timings.back().end : next_mark(), next_mark(), command.index(), is_stamped};
      enqueue_timed(command, timing, !follows);
      timings.push_back(timing);
    }
    driver_->call(api().record_event, events.end.get(), kStream);
    if (info_.under_wddm) driver_->flush();
    events.is_open = true;
    return [this, &events, timings] { return await(events, timings); };
  }

 private:
  struct Kernel {
    abi::Handle function = nullptr;
    u32 resident_blocks = 0;
  };

  struct EventSet {
    OwnedHandle end;                   // the only one that is waited for
    std::vector<OwnedHandle> marks{};  // around each command
    bool is_open = false;
  };

  // The marks around one command.
  struct Timing {
    abi::Handle start = nullptr;
    abi::Handle end = nullptr;
    size_t kind = 0;          // which tells the commands that are alike
    bool is_stamped = false;  // as the end of a kernel, and not recorded
  };

  [[nodiscard]] const abi::SharedApi& api() const { return driver_->api(); }

  // A failure unwinds through here before it is reported, and a failed driver may never return.
  template <class Signature, class Memory>
  void release(const abi::EntryPoint<Signature>& entry, Memory memory) const try {
    if (driver_->has_failed()) return;
    make_current();
    entry.call(memory);
  } catch (const std::runtime_error&) {
    return;  // the next call fails too, and is reported
  }

  // A worker may hold several devices, and the driver's calls go to whichever is current.
  void make_current() const {
    if (std::exchange(current_device, this) != this) driver_->make_current(ordinal_);
  }

  // An image that lacks one of the memory's kernels is refused now, and not in the middle of a test.
  std::pair<abi::Status, const char*> try_image(const Image& image) {
    abi::Handle handle = nullptr;
    if (const abi::Status status = api().load_module.call(&handle, image.bytes.data()); status != abi::kSuccess)
      return {status, api().load_module.symbol};
    OwnedHandle module(handle, api().unload_module.call);
    for (const std::string& name :
         image.family() == kMemoryFamily ? memory_kernel_names() : std::vector<std::string>()) {
      abi::Handle kernel = nullptr;
      if (const abi::Status status = api().find_kernel.call(&kernel, handle, name.c_str()); status != abi::kSuccess)
        return {status, api().find_kernel.symbol};
    }
    modules_.emplace(image.family(), std::move(module));
    return {abi::kSuccess, ""};
  }

  // Drivers refuse an image with many codes, so any error leads to the next one, unless the card failed or is full.
  void load_best_image(const std::string& family) {
    if (modules_.contains(family)) return;
    std::vector<std::string> refusals;
    bool are_all_unsuited = true;
    for (const Image& image : driver_->images_for(family, info_, choice_)) {
      const auto [status, symbol] = try_image(image);
      if (status == abi::kSuccess) {
        if (family == kMemoryFamily) image_ = image.target();
        return;
      }
      if (status == abi::kOutOfMemory && family != kMemoryFamily)
        throw Unsupported(fmt::format("the card has no room for the {} kernels", family));
      if (status == abi::kOutOfMemory || driver_->is_device_failure(status, symbol)) driver_->check(status, symbol);
      refusals.push_back(fmt::format("{} gave {}", image.target(), describe_status(status)));
      are_all_unsuited = are_all_unsuited && refuses_image(status);
    }
    const std::string message = "the driver does not load the kernels: " + joined(refusals);
    // Only kernels that do not suit the card may be skipped.
    if (are_all_unsuited) throw KernelsRefused(message);
    throw std::runtime_error(message);
  }

  const Kernel& find_kernel(const std::string& family, const std::string& name) {
    if (const auto known = kernels_.find({family, name}); known != kernels_.end()) return known->second;
    Kernel kernel;
    const abi::Status status = api().find_kernel.call(&kernel.function, modules_.at(family).get(), name.c_str());
    if (status == abi::kNotFound && family != kMemoryFamily)
      throw Unsupported(fmt::format("the kernel {} is not built for {}", name, info_.target));
    driver_->check(status, api().find_kernel.symbol);
    int blocks = 0;
    if (api().occupancy.call(&blocks, kernel.function, kernels::kBlockThreads, 0) != abi::kSuccess || blocks < 1) {
      constexpr int kFitsEveryCard = 2;
      blocks = kFitsEveryCard;
    }
    kernel.resident_blocks = static_cast<u32>(blocks) * info_.compute_units;
    return kernels_[{family, name}] = kernel;
  }

  OwnedHandle new_event(unsigned flags) {
    abi::Handle event = nullptr;
    driver_->call(api().create_event, &event, flags);
    return {event, api().destroy_event.call};
  }

  void add_marks(EventSet& events, size_t count) {
    while (events.marks.size() < count) events.marks.push_back(new_event(0));
  }

  // A host copy would wait for it too, but in the driver's own way.
  void await_all() {
    make_current();
    const EventSet& latest = event_sets_[(submissions_ + 1) % event_sets_.size()];
    if (latest.is_open) driver_->await(latest.end.get());
  }

  std::vector<double> await(EventSet& events, const std::vector<Timing>& timings) {
    make_current();
    driver_->await(events.end.get());
    events.is_open = false;
    std::vector<double> seconds;
    for (size_t i = 0; i < timings.size(); ++i) {
      float milliseconds = 0;
      driver_->call(api().elapsed_time, &milliseconds, timings[i].start, timings[i].end);
      seconds.push_back(static_cast<double>(milliseconds) / 1e3);
      // Now and then HIP 5 stamps a mark too late. Like commands on either side then share their time. A kernel
      // keeps it all, where only the short copy of its totals follows.
      if (seconds[i] < 0 && i > 0 && timings[i].start == timings[i - 1].end) {
        const double both = std::max(0.0, seconds[i - 1] + seconds[i]);
        const bool is_last_copy = i + 1 == timings.size() && timings[i].kind != timings[i - 1].kind;
        seconds[i] = is_last_copy ? 0 : both / 2;
        seconds[i - 1] = both - seconds[i];
      }
      seconds[i] = std::max(0.0, seconds[i]);
    }
    return seconds;
  }

  void enqueue_timed(const Command& command, const Timing& timing, bool marks_start) {
    if (!timing.is_stamped) {
      if (marks_start) driver_->call(api().record_event, timing.start, kStream);
      std::visit([this](const auto& each) { enqueue(each); }, command);
      driver_->call(api().record_event, timing.end, kStream);
      return;
    }
    const Walk& walk = std::get<Walk>(command);
    // Only the end of a kernel gets such a stamp, so a read of nothing goes first.
    if (marks_start)
      enqueue(Walk{kernels::Action::read, walk.data, walk.source, walk.totals, walk.buckets}, timing.start);
    enqueue(walk, timing.end);
  }

  void enqueue(Walk walk, abi::Handle end = nullptr) {
    Launch launch{std::string(kMemoryFamily), name_of(walk)};
    const u32 resident_blocks = find_kernel(launch.family, launch.kernel).resident_blocks;
    launch.blocks = walk.arguments.blocks = blocks_for(walk, launch.threads, resident_blocks);
    launch.buffers = {walk.data, walk.source, walk.totals, walk.buckets};
    const auto bytes = std::as_bytes(std::span(&walk.arguments, 1));
    launch.arguments.assign(bytes.begin(), bytes.end());
    enqueue(std::move(launch), end);
  }

  void enqueue(Launch launch, abi::Handle end = nullptr) {
    std::vector<abi::Address> addresses = transformed(launch.buffers, address_of);
    std::vector<void*> parameters;
    for (abi::Address& address : addresses) parameters.push_back(&address);
    parameters.push_back(launch.arguments.data());
    abi::Handle function = find_kernel(launch.family, launch.kernel).function;
    driver_->allow_shared_bytes(function, launch.shared_bytes);
    driver_->launch(function, launch, parameters.data(), end);
  }

  void enqueue(const DriverCopy& copy) {
    if (copy.peer) {
      driver_->copy_to_peer(address_of(copy.to), *copy.peer, address_of(copy.from), ordinal_, copy.bytes);
    } else {
      driver_->call(api().copy_within, address_of(copy.to), address_of(copy.from), copy.bytes, kStream);
    }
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
  int ordinal_;
  ImageChoice choice_;
  std::string image_;
  std::vector<std::string> families_{std::string(kMemoryFamily)};  // that a new context loads
  std::map<std::string, OwnedHandle> modules_;                     // by family
  std::map<std::pair<std::string, std::string>, Kernel> kernels_;  // by family and name
  std::vector<EventSet> event_sets_;                               // one for each open submission
  size_t submissions_ = 0;
};

}  // namespace

std::unique_ptr<Device> open_gpu(std::unique_ptr<Driver> driver, const DeviceInfo& info, int ordinal,
                                 ImageChoice image) {
  return std::make_unique<GpuDevice>(std::move(driver), info, ordinal, image);
}

}  // namespace vramwalk
