#include "framework/library.h"

#include "base/text.h"
#include "framework/fat_binary.h"
#include "framework/kpack.h"
#include "framework/offload_bundle.h"
#include "framework/sections.h"

namespace vramwalk {
namespace {

// The linker pads each module to its alignment. A section that was emptied is zeros to its end, and is not read
// through.
u64 after_padding(const FilePart& section, u64 offset) {
  constexpr u64 kMostPadding = 4 * kMiB;
  constexpr u64 kLongestStep = 64 * kKiB;
  const auto ends_in_zeros = [&] {
    return section.read_up_to(section.size() - kLongestStep, kLongestStep).find_first_not_of('\0') == std::string::npos;
  };
  for (u64 skipped = 0, step = 64; offset + skipped < section.size();
       skipped += step, step = std::min(8 * step, kLongestStep)) {
    if (skipped > kMostPadding && skipped <= kMostPadding + kLongestStep && ends_in_zeros()) break;
    const std::string bytes = section.read_up_to(offset + skipped, step);
    if (bytes != std::string(bytes.size(), '\0')) return offset + skipped + bytes.find_first_not_of('\0');
  }
  return section.size();
}

bool starts_module(std::string_view bytes) {
  return bytes.starts_with(kFatBinaryMagic) || bytes.starts_with(kBundleMagic) ||
         bytes.starts_with(kCompressedBundleMagic);
}

// From the libraries that an ELF file needs: 120 for libcudart.so.12. Zero where it needs no such library.
u32 runtime_version_in(const FilePart& dynamic, const FilePart& names) {
  constexpr u64 kRowBytes = 16;
  constexpr u64 kNeeded = 1;
  constexpr std::string_view kRuntime = "libcudart.so.";
  const std::string rows = dynamic.read_up_to(0, 16 * kKiB);
  for (size_t row = 0; row + kRowBytes <= rows.size(); row += kRowBytes) {
    const std::string name =
        number_at(rows, row, 8) == kNeeded ? names.read_up_to(number_at(rows, row + 8, 8), kRuntime.size() + 2) : "";
    if (name.starts_with(kRuntime))
      return 10 * static_cast<u32>(whole_number(name.substr(kRuntime.size())).value_or(0));
  }
  return 0;
}

class Reader {
 public:
  void read_modules(const FilePart& section) {
    for (u64 offset = after_padding(section, 0); offset < section.size(); offset = after_padding(section, offset)) {
      const FilePart code = section.from(offset, "a section");
      const std::string magic = code.read_up_to(0, kBundleMagic.size());
      if (!starts_module(magic)) refuse_damaged("its section of GPU code holds something else");
      if (magic.starts_with(kFatBinaryMagic)) {
        nvidia_.count_entry();
        offset += read_fat_binary(code, nvidia_, ptx_version_);
      } else {
        amd_.count_entry();
        offset += (magic == kBundleMagic ? read_bundle : read_compressed_bundle)(code, amd_);
      }
    }
  }

  // PE cuts a name to eight letters.
  void read_sections(const FilePart& file) {
    std::map<std::string_view, FilePart> found;
    std::optional<FilePart> dynamic;
    std::optional<FilePart> names;
    for_each_section(file, [&](std::string_view name, const FilePart& section) {
      if (name == ".nv_fatbin" || name == ".nv_fatb") found.emplace("cuda", section);
      if (name == "__nv_relfatbin") found.emplace("unlinked", section);
      if (name == ".hip_fatbin" || name == ".hip_fat") found.emplace("hip", section);
      if (name == ".rocm_kpack_ref" || name == ".kpackrf") found.emplace("kpack", section);
      if (name == ".dynamic") dynamic = section;
      if (name == ".dynstr") names = section;
      // An object file that is still to be linked has a section for each entry of its bundle.
      if (name.starts_with(kBundleMagic)) add_bundle_entry(name, amd_);
    });
    amd_.end_module();
    if (dynamic && names) runtime_version_ = runtime_version_in(*dynamic, *names);
    if (found.contains("cuda")) found.erase("unlinked");
    if (found.contains("kpack")) found.erase("hip");
    for (const auto& [kind, section] : found) {
      if (kind == "kpack") {
        search_paths_ = kpack_search_paths(section);
      } else {
        read_modules(section);
      }
    }
  }

  [[nodiscard]] LibraryCode result(bool is_for_windows) const {
    std::vector<CodeFile> code{{"", CodeFormat::fat_binary, nvidia_.modules(), ptx_version_, is_for_windows},
                               {"", CodeFormat::offload_bundle, amd_.modules(), 0, is_for_windows}};
    code.front().runtime_version = runtime_version_;
    std::erase_if(code, [](const CodeFile& each) { return each.modules.empty(); });
    return {code, search_paths_, is_for_windows};
  }

 private:
  ModuleTally nvidia_;
  ModuleTally amd_;
  u32 ptx_version_ = 0;
  u32 runtime_version_ = 0;
  std::vector<std::string> search_paths_;
};

}  // namespace

LibraryCode read_library(const FilePart& file) {
  Reader reader;
  if (starts_module(file.read_up_to(0, kBundleMagic.size()))) {
    reader.read_modules(file);
  } else {
    reader.read_sections(file);
  }
  return reader.result(is_windows_program(file));
}

}  // namespace vramwalk
