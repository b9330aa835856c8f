#include "stand_ins/ptx/interpreter.h"

#include <fmt/core.h>

#include <map>
#include <stdexcept>
#include <string>

#include "stand_ins/ptx/parser.h"
#include "stand_ins/ptx/scheduler.h"
#include "stand_ins/ptx/translator.h"

namespace vramwalk::sim::ptx {

struct Program::Module {
  explicit Module(std::string_view ptx_text) : text(ptx_text) {
    for (const Entry& entry : parse(text)) kernels.emplace(entry.name, translate(entry));
  }

  std::string text;  // the kernels point into it
  std::map<std::string_view, Kernel> kernels;
};

Program::Program(std::string_view ptx_text) : module_(std::make_shared<Module>(ptx_text)) {}

void Program::run(std::string_view kernel, u32 blocks, u32 threads, std::span<const std::byte> parameters,
                  const GlobalMemory& memory) const {
  const auto found = module_->kernels.find(kernel);
  if (found == module_->kernels.end()) throw std::runtime_error(fmt::format("the PTX has no kernel {}", kernel));
  const Kernel& code = found->second;
  if (blocks == 0 || threads == 0 || threads > code.max_threads) {
    throw std::runtime_error(fmt::format("{} cannot run as {} blocks of {} threads", kernel, blocks, threads));
  }
  if (parameters.size() != code.parameter_bytes) {
    throw std::runtime_error(
        fmt::format("{} takes {} bytes of parameters, not {}", kernel, code.parameter_bytes, parameters.size()));
  }
  run_grid(code, blocks, threads, parameters, memory);
}

}  // namespace vramwalk::sim::ptx
