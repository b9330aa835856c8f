#include "codegen/images.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <re2/re2.h>

#include <cstdlib>

#include "base/text.h"
#include "os/files.h"
#include "support/scratch.h"

namespace vramwalk {
namespace {

std::string output_of(const std::string& command) {
  const test::Scratch folder;
  const std::string whole = fmt::format("cd '{}' && ({}) >out 2>&1", folder.path(), command);
  EXPECT_EQ(std::system(whole.c_str()), 0) << command << "\n" << folder.read("out");
  return folder.read("out");
}

bool is_missing(std::string_view tool) { return tool.ends_with("NOTFOUND"); }

// Both disassemblers begin a kernel with its name as a label. `registers` finds a name and a count in `notes`.
std::map<std::string, Listing> read_kernels(std::string_view assembly, re2::StringPiece notes, const RE2& registers) {
  static const RE2 heading(R"(\s*<?vramwalk_(\w+)>?:\s*)");
  std::map<std::string, Listing> kernels;
  std::string name;
  for (const std::string_view line : split(assembly, '\n')) {
    if (line.ends_with(':')) RE2::FullMatch(line, heading, &name);
    if (!name.empty()) kernels[name].add_line(line);
  }
  for (size_t count = 0; RE2::FindAndConsume(&notes, registers, &name, RE2::CRadix(&count));)
    kernels.at(name).registers = count;
  return kernels;
}

}  // namespace

u64 Build::capability() const { return is_amd() ? 0 : whole_number(split(card, '_').back()).value_or(0); }

std::vector<Build> builds_of(const std::string& family) {
  std::vector<Build> builds;
  // A quick build leaves most of AMD's memory kernels empty, and builds no chip kernels for those targets.
  for (const os::Path& file : os::entries_of(KERNELS "/chip")) {
    if (file.extension() != ".ptx" && file.extension() != ".spv")
      builds.push_back({file.stem().string(), file.stem().string()});
  }
  std::ranges::sort(builds, {}, &Build::card);
  for (const auto& [card, chip_image] : {std::pair{"sm_52", "ptx"},
                                         {"sm_61", "compute_53"},
                                         {"sm_70", "compute_53"},
                                         {"sm_75", "compute_75"},
                                         {"sm_80", "compute_80"},
                                         {"sm_89", "compute_89"},
                                         {"sm_90", "compute_80"},
                                         {"sm_100", "compute_80"},
                                         {"sm_120", "compute_89"}})
    builds.push_back({family == "chip" ? chip_image : "ptx", card});
  return builds;
}

std::map<std::string, Listing> disassemble(const std::string& family, const Build& build) {
  const std::string image = fmt::format("'" KERNELS "/{}/{}'", family, build.image);
  if (build.is_amd()) {
    // LLVM has since dropped these two.
    const bool is_dropped = build.card == "gfx940" || build.card == "gfx941";
    const std::string objdump = is_dropped ? OLD_OBJDUMP : OBJDUMP;
    if (is_missing(objdump) || is_missing(READELF)) return {};
    return read_kernels(output_of(objdump + " -d --symbolize-operands --no-leading-addr " + image + ".hsaco"),
                        output_of(READELF " --notes " + image + ".hsaco"),
                        RE2(R"((?s)\.name: +vramwalk_(\w+).*?\.vgpr_count: +(\d+))"));
  }
  // CUDA 13 knows no card before Turing. Later cards get PTX only from a driver that is too old for the machine code.
  const bool is_old = build.image != build.card || build.capability() < 75;
  const char* const ptxas = is_old ? OLD_PTXAS : PTXAS;
  const char* const nvdisasm = is_old ? OLD_NVDISASM : NVDISASM;
  if (is_missing(ptxas) || is_missing(nvdisasm)) return {};
  const std::string assembly =
      output_of(build.image == build.card
                    ? fmt::format("{} {}.cubin", nvdisasm, image)
                    : fmt::format("{} -arch={} {}.ptx -o cubin && {} cubin", ptxas, build.card, image, nvdisasm));
  return read_kernels(assembly, assembly,
                      RE2(R"((?s)EIATTR_REGCOUNT.*?index@\(vramwalk_(\w+)\)\s+\S+\s+\.word\s+(0x[0-9a-f]+))"));
}

}  // namespace vramwalk
