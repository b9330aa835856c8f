#include "end_to_end/machine.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <thread>

#include <fstream>
#include "base/stopwatch.h"
#include "base/text.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

std::string schema_for(const Json& document) {
  if (document.contains("error")) return "error";
  if (document.contains("threshold")) return document.contains("cards") ? "history" : "comparison";
  if (document.contains("files")) return "targets";
  if (document.contains("cards")) return "fleet";
  if (document.contains("causes")) return "explanation";
  if (document.contains("verdict")) return "result";
  return document.contains("suites") ? "suites" : "list";
}

}  // namespace

Range range_of(const Json& finding) { return {finding.at("begin"), finding.at("end")}; }

std::vector<std::string> kinds_in(const Json& device) {
  std::vector<std::string> kinds;
  for (const Json& finding : device["findings"]) kinds.push_back(finding["kind"]);
  return kinds;
}

Machine::Machine()
    : environment_{{"PATH", os::environment("PATH").value_or("")},
                   {"HOME", files_.path("home")},
                   {"VRAMWALK_SYSROOT", files_.path("root")},
                   {"VK_ICD_FILENAMES", "/nonexistent"}},
      program_("'" BUILD_FOLDER "/vramwalk'") {
  install("cuda", "");
}

void Machine::install(const std::string& library, const std::string& cards) {
  if (library == "cuda") {
    set("SIMULATED_CUDA", cards);
  } else if (library == "lavapipe" || library == "vulkan") {
    set("VK_ICD_FILENAMES", LAVAPIPE);
    set("MESA_SHADER_CACHE_DIR", BUILD_FOLDER "/shader-cache");
    files_.write("root/sys/devices/system/cpu/cpu0/cache/index2/level", "2");
    files_.write("root/sys/devices/system/cpu/cpu0/cache/index2/size", "256K");
    if (library == "vulkan") set("SIMULATED_VULKAN", cards);
  } else {
    set("SIMULATED_HIP", cards);
    hip_library_ = library;
    files_.write("root/dev/kfd", "");
    int bus = 0x40;
    std::filesystem::remove_all(files_.path("root/sys/class/kfd"));
    for (const std::string_view card : split(cards, ';')) {
      if (card.empty()) continue;
      files_.write(fmt::format("root/sys/bus/pci/devices/0000:{:02x}:00.0/drm/card0/card0-DP-1/status", ++bus),
                   card.find("display") == std::string_view::npos ? "disconnected\n" : "connected\n");
      describe_to_kernel(card, bus);
    }
  }
  std::string folders =
      fmt::format("{0}/stand-ins/cuda:{0}/stand-ins/nvml:{0}/stand-ins/{1}", BUILD_FOLDER, hip_library_);
  if (environment_.contains("SIMULATED_VULKAN")) folders += ":" BUILD_FOLDER "/stand-ins/vulkan";
  set("LD_LIBRARY_PATH", folders);
}

void Machine::describe_to_kernel(std::string_view card, int bus) {
  const size_t at = card.find("target=gfx");
  const std::string digits(at == std::string_view::npos ? "906" : split(card.substr(at + 10), ',').front());
  const auto number = [&](size_t begin, size_t count, int base) {
    return whole_number(digits.substr(begin, count), base).value_or(0);
  };
  const size_t major = digits.size() - 2;
  const u64 version = (number(0, major, 10) * 10000) + (number(major, 1, 16) * 100) + number(major + 1, 1, 16);
  const std::string nodes = "root/sys/class/kfd/kfd/topology/nodes/";
  const std::string node = nodes + std::to_string(bus - 0x40);
  files_.write(nodes + "0/properties", "cpu_cores_count 8\nsimd_count 0\n");
  const size_t partition = card.find("function=");
  const int location = partition == std::string_view::npos ? bus * 256 : (0x41 * 256) + (card[partition + 9] - '0');
  files_.write(node + "/properties",
               fmt::format("simd_count 240\ngfx_target_version {}\ndomain 0\nlocation_id {}\n", version, location));
  files_.write(node + "/mem_banks/0/properties", fmt::format("size_in_bytes {}\n", 64 * kMiB));
  if (version >= 90400 && version != 100306) files_.write(node + "/caches/0/properties", "level 3\nsize 2048\n");
}

void Machine::put_amd_attribute(const std::string& name, const std::string& text) {
  const std::string path = "root/sys/bus/pci/devices/0000:41:00.0/" + name;
  std::filesystem::rename(files_.write(path + ".new", text), files_.path(path));
}

void Machine::stall_output() {
  program_ = R"(sh -c 'mkfifo full; exec 3<>full; head -c 65536 /dev/zero >&3; exec "$0" "$@" >&3' )" + program_;
}

void Machine::put_in_wide_slot(int bus) {
  const std::string slot = fmt::format("root/sys/devices/pci0000:00/0000:00:{:02x}.0", bus);
  const std::string card = fmt::format("0000:{:02x}:00.0", bus);
  files_.write(slot + "/max_link_width", "16");
  files_.write(slot + "/" + card + "/max_link_width", "16");
  std::filesystem::create_directories(files_.path("root/sys/bus/pci/devices"));
  std::filesystem::create_symlink(files_.path(slot + "/" + card), files_.path("root/sys/bus/pci/devices/" + card));
}

void Machine::log_to_kernel(const std::string& line, double seconds_ago) {
  const auto then = std::chrono::steady_clock::now().time_since_epoch() - std::chrono::duration<double>(seconds_ago);
  std::filesystem::create_directories(files_.path("root/dev"));
  std::ofstream(files_.path("root/dev/kmsg"), std::ios::app) << fmt::format(
      "3,{},{},-;{}\n", ++logged_lines_, std::chrono::duration_cast<std::chrono::microseconds>(then).count(), line);
}

pid_t Machine::spawn(const std::string& command) {
  std::vector<std::string> variables;
  std::vector<char*> pointers;
  variables.reserve(environment_.size());
  pointers.reserve(environment_.size() + 1);
  for (const auto& [name, value] : environment_)
    pointers.push_back(variables.emplace_back(fmt::format("{}={}", name, value)).data());
  pointers.push_back(nullptr);
  std::string shell = "/bin/sh";
  std::string flag = "-c";
  std::string script = fmt::format("cd '{}' && exec >output 2>errors </dev/null && {}", files_.path(), command);
  const std::array<char*, 4> arguments{shell.data(), flag.data(), script.data(), nullptr};
  pid_t process = 0;
  EXPECT_EQ(::posix_spawn(&process, shell.c_str(), nullptr, nullptr, arguments.data(), pointers.data()), 0);
  return process;
}

pid_t Machine::start(const std::string& arguments) { return spawn(fmt::format("exec {} {}", program_, arguments)); }

Finished Machine::finish(pid_t process) {
  int status = 0;
  ::waitpid(process, &status, 0);
  Finished finished{
      WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), files_.read("output"), files_.read("errors"), {}};
  if (finished.output.starts_with('{')) finished.json = Json::parse(finished.output);
  if (finished.json.contains("format")) {
    EXPECT_EQ(schema_violations(finished.json, schema_for(finished.json)), "");
  }
  return finished;
}

Finished Machine::vramwalk(const std::string& arguments) {
  Finished finished = finish(start(arguments));
  EXPECT_THAT(workers(), ::testing::IsEmpty());
  return finished;
}

Finished Machine::shell(const std::string& command) { return finish(spawn(command)); }

void Machine::await_journal(const std::string& text) {
  constexpr double kPatience = 120;
  for (const Stopwatch watch; watch.seconds() < kPatience; std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    if (os::read_attribute(files_.path("run/journal.jsonl")).value_or("").find(text) != std::string::npos) return;
  }
  ADD_FAILURE() << "the journal never came to hold " << text;
}

Finished Machine::run_while(const std::function<void()>& change, const std::string& arguments) {
  std::filesystem::remove_all(files_.path("run"));
  const pid_t process = start("run --json --out run " + arguments);
  await_journal("test-finished");
  change();
  return finish(process);
}

std::vector<pid_t> Machine::workers() const {
  std::vector<pid_t> found;
  for (const os::Path& process : os::entries_of("/proc")) {
    const auto id = whole_number(process.filename().string());
    const auto holds = [&](const char* file, const std::string& text) {
      return os::read_attribute(process / file).value_or("").find(text) != std::string::npos;
    };
    if (id && holds("cmdline", "--internal-worker") && holds("environ", files_.path()))
      found.push_back(static_cast<pid_t>(*id));
  }
  return found;
}

}  // namespace vramwalk::test
