#include "stand_ins/runtime.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <fstream>
#include <thread>

#include "base/text.h"
#include "device/commands.h"
#include "device/driver_abi.h"
#include "os/console.h"
#include "os/files.h"
#include "stand_ins/chance.h"
#include "stand_ins/system.h"

namespace vramwalk::sim {
namespace {

// A name that ends in _8 is of the kernel with so many loads in flight. Any other family's kernel gives nothing.
std::optional<Launch> memory_launch_of(const Kernel& kernel) {
  const bool is_deep = kernel.name.ends_with("_8");
  const std::string name = kernel.name.substr(0, kernel.name.size() - (is_deep ? 2 : 0));
  for (const auto& [action, its_name] : kMemoryKernels) {
    if (name == its_name)
      return Launch{action, is_deep ? kernels::kMostLoadsInFlight : kernels::kLoadsInFlight, {}, {}};
  }
  return std::nullopt;
}

}  // namespace

void copy_text(char* to, int capacity, std::string_view text) {
  to[text.copy(to, static_cast<size_t>(capacity - 1))] = '\0';
}

Runtime::Runtime(std::vector<CardSpec> cards, const std::optional<std::string>& visible,
                 std::string (*last_words)(int, u64))
    : specs_(std::move(cards)), last_words_(last_words) {
  prepare_system();
  std::vector<size_t> known;
  for (size_t index = 0; index < specs_.size(); ++index) {
    if (!specs_[index].dropped) known.push_back(index);
  }
  visible_ = visible ? named_in(*visible, known) : known;
}

std::vector<size_t> Runtime::named_in(std::string_view list, const std::vector<size_t>& known) const {
  std::vector<size_t> named;
  for (const std::string_view item : split(list, ',')) {
    const auto has_uuid = [&](size_t index) {
      const std::string uuid = uuid_on_bus(static_cast<int>(index) + 1);
      const bool is_instance = specs_[index].name.find(" MIG ") != std::string::npos;
      return item.size() > 4 && (is_instance ? replaced(uuid, "GPU", "MIG") : uuid).starts_with(item);
    };
    const u64 place = whole_number(item).value_or(std::ranges::find_if(known, has_uuid) - known.begin());
    if (place >= known.size()) break;
    named.push_back(known[place]);
  }
  return named;
}

void Runtime::log_start() const {
  if (const auto path = os::environment("SIMULATED_STARTS"))
    std::ofstream(*path, std::ios::app)
        << joined(transformed(visible_, [](size_t index) { return std::to_string(index); }), ",") + "\n";
}

int Runtime::call(std::string_view name, const std::function<void()>& body) {
  if (!specs_.empty()) {
    if (const auto planned = specs_[0].calls.find(name); planned != specs_[0].calls.end()) {
      if (planned->second == "hang") never_return();
      if (planned->second == "crash") std::abort();
      return std::stoi(planned->second);
    }
  }
  try {
    body();
    return abi::kSuccess;
  } catch (const Refusal& refusal) {
    return refusal.status;
  }
}

const CardSpec& Runtime::spec(int device) const { return specs_[static_cast<size_t>(bus_of(device) - 1)]; }

int Runtime::bus_of(int device) const {
  if (device < 0 || device >= count()) throw Refusal{abi::kInvalidDevice};
  return static_cast<int>(visible_[static_cast<size_t>(device)]) + 1;
}

u64 Runtime::driver_version(u64 fallback) const {
  return specs_.empty() || specs_[0].driver == 0 ? fallback : specs_[0].driver;
}

Card& Runtime::open(int device) {
  CardSpec card = spec(device);
  if (os::exists(card.once)) {
    std::erase_if(card.defects, [](const Defect& defect) { return defect.flaw == Flaw::trap; });
    card.narrow = CardSpec().narrow;
  }
  if (!contexts_.contains(device)) contexts_[device].card = std::make_unique<Card>(card, pinned_);
  open_contexts_ = contexts_.size();
  return *contexts_.at(device).card;
}

void Runtime::select(int device) {
  open(device);
  current_ = device;
}

void Runtime::leave() {
  wait();
  for (auto& [device, context] : contexts_) context.card->links().disable(card());
  contexts_.erase(current_);
  open_contexts_ = contexts_.size();
  current_ = -1;
}

Card& Runtime::card() {
  if (!contexts_.contains(current_)) throw Refusal{abi::kInvalidContext};
  if (sticky_status_ != 0) throw Refusal{sticky_status_};
  return *contexts_.at(current_).card;
}

u64 Runtime::used_bytes() const {
  if (!contexts_.contains(current_)) return 0;
  return current_spec().memory + current_spec().phantom - current_spec().busy -
         contexts_.at(current_).card->free_bytes() + cached_bytes_;
}

u64 Runtime::allocate(u64 bytes) {
  // Windows would put it in the host's RAM, where it would test nothing either.
  if (cached_bytes_ > 0 && current_spec().desktop + used_bytes() + bytes > current_spec().memory)
    throw Refusal{abi::kOutOfMemory};
  const auto address = card().allocate(bytes);
  if (!address) throw Refusal{abi::kOutOfMemory};
  return *address;
}

void Runtime::release(u64 address) {
  wait();
  const u64 before = card().free_bytes();
  if (!card().release(address)) throw Refusal{abi::kInvalidValue};
  // As newer HIP does on Windows.
  if (current_spec().has("caches") && os::environment("GPU_RESOURCE_CACHE_SIZE") != "0")
    cached_bytes_ = std::min(current_spec().memory / 8, cached_bytes_ + card().free_bytes() - before);
}

void Runtime::release_pinned(void* memory) {
  if (!pinned_.release(memory)) throw Refusal{abi::kInvalidValue};
}

void Runtime::copy_in(u64 to, const void* from, u64 bytes) {
  const auto* const first = static_cast<const std::byte*>(from);
  enqueue(
      [to, staged = std::vector(first, first + bytes)](Card& card) { card.copy_in(to, staged.data(), staged.size()); });
}

void Runtime::upload(u64 to, const void* from, u64 bytes) {
  const auto address = reinterpret_cast<u64>(from);
  if (!pinned_.holds(address, bytes)) {
    copy_in(to, from, bytes);
    return;
  }
  enqueue([=, this](Card& card) {
    if (!pinned_.holds(address, bytes)) throw Mishap{Flaw::trap, address};
    card.copy_in(to, static_cast<const std::byte*>(from), bytes);
  });
}

void Runtime::copy_out(void* to, u64 from, u64 bytes) {
  enqueue([=](Card& card) { card.copy_out(static_cast<std::byte*>(to), from, bytes); });
}

void Runtime::enable_peer(int peer, unsigned flags, int refusal) {
  Links& links = card().links();
  if (flags != 0) throw Refusal{abi::kInvalidValue};
  if (!can_access(current_, peer)) throw Refusal{refusal};
  if (!links.enable(open(peer))) throw Refusal{abi::kPeerAccessAlreadyEnabled};
}

void Runtime::copy_between(u64 to, int target, u64 from, int source, u64 bytes) {
  if (!open(target).addresses().contains(to) || !open(source).addresses().contains(from))
    throw Refusal{abi::kInvalidValue};
  enqueue([=, this](Card& card) {
    if (target == source) {
      card.copy_within(to, from, bytes);
    } else {
      card.copy_between(open(target), to, open(source), from, bytes);
    }
  });
}

void Runtime::enqueue(std::function<void(Card&)> work) {
  card();
  contexts_.at(current_).queue.push_back(std::move(work));
}

void Runtime::run_queue(const std::function<bool()>& is_done) {
  try {
    card();
    for (auto& queue = contexts_.at(current_).queue; !queue.empty() && !is_done(); queue.pop_front()) {
      queue.front()(card());
      since_work_ = {};
    }
  } catch (const Mishap& mishap) {
    suffer(mishap);
  }
  write_statistics();
}

void Runtime::wait() {
  run_queue([] { return false; });
}

void Runtime::wait(const Event& event) {
  spinning_waits_ += event.blocks ? 0 : 1;
  run_queue([&] { return event.time.has_value(); });
  waits_with_work_queued_ += contexts_.at(current_).queue.empty() ? 0U : 1U;
}

void Runtime::suffer(const Mishap& mishap) {
  if (mishap.flaw == Flaw::hang) never_return();
  if (mishap.flaw == Flaw::kill) be_killed(current_spec().has("poisons"));
  if (mishap.flaw == Flaw::abort) {
    os::print(os::Stream::errors, last_words_(bus_of(current_), mishap.address));
    std::abort();
  }
  const std::ofstream has_trapped(current_spec().once);
  std::this_thread::sleep_for(std::chrono::duration<double>(current_spec().trap_seconds));
  sticky_status_ = current_spec().trap_status;
  throw Refusal{sticky_status_};
}

void Runtime::write_statistics() {
  const auto path = os::environment("SIMULATED_STATISTICS");
  if (!path) return;
  std::ofstream(*path) << fmt::format(
      "dram_bytes {}\nbytes_ever_fetched {}\nspinning_waits {}\nwaits_with_work_queued {}\n",
      card().traffic().dram_bytes, card().traffic().bytes_ever_fetched, spinning_waits_, waits_with_work_queued_);
}

Kernel* Runtime::find(Module& module, std::string_view name) {
  const auto kernel = std::ranges::find(module, name, &Kernel::name);
  if (kernel == module.end()) throw Refusal{abi::kNotFound};
  return &*kernel;
}

void Runtime::allow_shared(Kernel& kernel, int bytes) const {
  if (bytes < 0 || static_cast<u64>(bytes) > current_spec().shared) throw Refusal{abi::kInvalidValue};
  kernel.allowed_shared_bytes = bytes;
}

int Runtime::occupancy(u64 shared_bytes) const {
  const CardSpec& card = current_spec();
  return static_cast<int>(shared_bytes == 0 ? card.occupancy : std::min(card.occupancy, card.shared / shared_bytes));
}

void Runtime::launch(const Kernel& kernel, Grid shape, void** parameters) {
  // The image's own layout places each parameter, so a host that disagrees with it gets nonsense, as on a card.
  std::vector<std::byte> block(kernel.parameters.back().offset + kernel.parameters.back().bytes);
  if (parameters == nullptr || shape.threads != kernel.max_threads || shape.blocks == 0 ||
      shape.shared_bytes > kernel.allowed_shared_bytes.value_or(card().spec().usual_shared())) {
    throw Refusal{abi::kInvalidValue};
  }
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    std::memcpy(&block[kernel.parameters[i].offset], parameters[i], kernel.parameters[i].bytes);
  }
  const auto execute = [&kernel, shape, block](Card& card) { return kernel.interpret(card, shape, block); };
  std::optional<Launch> launch = memory_launch_of(kernel);
  if (!launch) {
    enqueue([execute](Card& card) { card.run_chip_kernel(execute); });
    return;
  }
  KernelParameters& given = launch->parameters;
  if (block.size() != sizeof given) throw Refusal{abi::kInvalidValue};
  std::memcpy(&given, block.data(), sizeof given);
  if (shape.blocks != given.arguments.blocks) throw Refusal{abi::kInvalidValue};
  if (kernel.interpret) launch->execute = execute;
  enqueue([work = *launch](Card& card) { card.run(work); });
}

void Runtime::record(Event& event, bool is_exact) {
  event.time.reset();
  enqueue([&event, is_exact](Card& card) {
    const double mean = is_exact ? 0 : card.spec().late_seconds;
    event.time = card.now() - (mean > 0 ? mean * std::log(1 - uniform(card.random())) : 0);
  });
}

float Runtime::milliseconds_between(const Event& start, const Event& end) {
  if (!start.time || !end.time) throw Refusal{abi::kNotReady};
  return static_cast<float>((*end.time - *start.time) * 1e3);
}

}  // namespace vramwalk::sim
