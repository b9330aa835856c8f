// What the CUDA and HIP stand-ins share. Queued work runs only when the caller waits, so a missing wait shows.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <span>

#include "base/stopwatch.h"
#include "stand_ins/card.h"

namespace vramwalk::sim {

// Ends a call with this status.
struct Refusal {
  int status;
};

struct Parameter {
  size_t offset = 0;
  size_t bytes = 0;
};

struct Kernel {
  std::string name;
  std::vector<Parameter> parameters;
  u32 max_threads = 0;
  std::optional<u64> allowed_shared_bytes{};  // once the host has asked for them
  // Interprets the image's code, given the argument block, and returns the instructions that the busiest unit ran.
  // Empty where the source is to run.
  std::function<u64(Card&, Grid, std::span<const std::byte>)> interpret{};
};

using Module = std::vector<Kernel>;

struct Event {
  bool blocks = false;  // a wait for it sleeps
  std::optional<double> time{};
};

// Cut to fit, and ended with a zero.
void copy_text(char* to, int capacity, std::string_view text);

class Runtime {
 public:
  // `visible` is a *_VISIBLE_DEVICES list. `last_words` precede an abort.
  Runtime(std::vector<CardSpec> cards, const std::optional<std::string>& visible,
          std::string (*last_words)(int node, u64 address));

  // Runs an entry point's body, unless the first card's description has that entry point misbehave.
  int call(std::string_view name, const std::function<void()>& body);

  // Adds a line with the visible cards to the file that SIMULATED_STARTS names.
  void log_start() const;

  [[nodiscard]] int count() const { return static_cast<int>(visible_.size()); }
  [[nodiscard]] const CardSpec& spec(int device) const;
  [[nodiscard]] const CardSpec& current_spec() const { return spec(current_); }
  [[nodiscard]] int bus_of(int device) const;
  [[nodiscard]] u64 driver_version(u64 fallback) const;
  void select(int device);
  // Destroys the context, and with it every allocation.
  void leave();
  Card& card();

  [[nodiscard]] u64 contexts() const { return open_contexts_; }
  [[nodiscard]] u64 idle_milliseconds() const { return static_cast<u64>(1e3 * since_work_.seconds()); }

  // By this process, on the current card.
  [[nodiscard]] u64 used_bytes() const;
  u64 allocate(u64 bytes);
  void release(u64 address);
  void* allocate_pinned(u64 bytes) { return pinned_.allocate(bytes); }
  void release_pinned(void* memory);
  void copy_in(u64 to, const void* from, u64 bytes);
  // As copy_in(), but pinned memory is read only when the copy runs.
  void upload(u64 to, const void* from, u64 bytes);
  void copy_out(void* to, u64 from, u64 bytes);
  void enqueue(std::function<void(Card&)> work);
  void wait();
  // Runs the queue only as far as the event.
  void wait(const Event& event);

  [[nodiscard]] bool can_access(int device, int peer) const { return are_peers(spec(device), spec(peer)); }
  // For the current card. The drivers differ in their `refusal` of a card that is no peer.
  void enable_peer(int peer, unsigned flags, int refusal);
  void copy_between(u64 to, int target, u64 from, int source, u64 bytes);

  Module* keep(Module module) { return &modules_.emplace_back(std::move(module)); }
  static Kernel* find(Module& module, std::string_view name);
  void allow_shared(Kernel& kernel, int bytes) const;
  [[nodiscard]] int occupancy(u64 shared_bytes) const;
  void launch(const Kernel& kernel, Grid shape, void** parameters);

  Event* new_event(bool blocks) { return &events_.emplace_back(Event{blocks}); }
  void record(Event& event, bool is_exact = false);
  static float milliseconds_between(const Event& start, const Event& end);

 private:
  struct Context {
    std::unique_ptr<Card> card;
    std::deque<std::function<void(Card&)>> queue;
  };

  [[nodiscard]] std::vector<size_t> named_in(std::string_view list, const std::vector<size_t>& known) const;
  Card& open(int device);
  void run_queue(const std::function<bool()>& is_done);
  void suffer(const Mishap& mishap);
  void write_statistics();

  std::vector<CardSpec> specs_;
  std::vector<size_t> visible_;
  std::string (*last_words_)(int, u64);
  int current_ = -1;
  PinnedHeap pinned_;
  std::map<int, Context> contexts_;  // by device
  std::list<Module> modules_;
  std::list<Event> events_;
  std::atomic<u64> open_contexts_ = 0;  // for other threads
  Stopwatch since_work_;
  u64 cached_bytes_ = 0;
  int sticky_status_ = 0;
  u64 spinning_waits_ = 0;
  u64 waits_with_work_queued_ = 0;
};

}  // namespace vramwalk::sim
