// What the CUDA and HIP stand-ins share. Queued work runs only when the caller waits, so a missing wait shows.
#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <span>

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
  // Interprets the image's code, given the grid's blocks and the argument block. Empty where the source is to run.
  std::function<void(Card&, u32, std::span<const std::byte>)> interpret{};
};

using Module = std::vector<Kernel>;

struct Event {
  bool blocks = false;  // a wait for it sleeps
  std::optional<double> time{};
};

struct Grid {
  u64 blocks = 0;
  u64 threads = 0;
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

  [[nodiscard]] int count() const { return static_cast<int>(visible_.size()); }
  [[nodiscard]] const CardSpec& spec(int device) const;
  [[nodiscard]] const CardSpec& current_spec() const { return spec(current_); }
  [[nodiscard]] int bus_of(int device) const;
  [[nodiscard]] u64 driver_version(u64 fallback) const;
  void select(int device);
  // Destroys the context, and with it every allocation.
  void leave();
  Card& card();

  // By this process, on the current card.
  [[nodiscard]] u64 used_bytes() const;
  u64 allocate(u64 bytes);
  void release(u64 address);
  void copy_in(u64 to, const void* from, u64 bytes);
  void copy_out(void* to, u64 from, u64 bytes);
  void enqueue(std::function<void(Card&)> work);
  void wait();
  // Runs the queue only as far as the event.
  void wait(const Event& event);

  Module* keep(Module module) { return &modules_.emplace_back(std::move(module)); }
  static Kernel* find(Module& module, std::string_view name);
  void launch(const Kernel& kernel, Grid shape, void** parameters);

  Event* new_event(bool blocks) { return &events_.emplace_back(Event{blocks}); }
  void record(Event& event);
  static float milliseconds_between(const Event& start, const Event& end);

 private:
  struct Context {
    std::unique_ptr<Card> card;
    std::deque<std::function<void(Card&)>> queue;
  };

  void run_queue(const std::function<bool()>& is_done);
  void suffer(const Mishap& mishap);
  void write_statistics();

  std::vector<CardSpec> specs_;
  std::vector<size_t> visible_;
  std::string (*last_words_)(int, u64);
  int current_ = -1;
  std::map<int, Context> contexts_;  // by device
  std::list<Module> modules_;
  std::list<Event> events_;
  int sticky_status_ = 0;
  u64 spinning_waits_ = 0;
  u64 waits_with_work_queued_ = 0;
};

}  // namespace vramwalk::sim
