#include "framework/framework_reader.h"

#include "framework/file_names.h"
#include "framework/file_walk.h"
#include "framework/kpack.h"
#include "framework/library.h"
#include "framework/module_tally.h"
#include "os/files.h"

namespace vramwalk {
namespace {

[[noreturn]] void refuse_path(const Path& path, const std::string& why) {
  throw InputError(fmt::format("cannot read '{}': {}", path.string(), why));
}

std::string absolute_name(const Path& path) { return std::filesystem::absolute(path).lexically_normal().string(); }

std::vector<Modules> as_one_module(const std::set<std::string>& targets) {
  return {{{targets.begin(), targets.end()}, 1}};
}

// A framework's own library decides, with rocBLAS. Without one, every file for the card's vendor does, but NVIDIA's
// libraries and optional kernels only where there is nothing else.
void mark_required(std::vector<CodeFile>& files) {
  const auto is_own = [](const CodeFile& file) { return !file.framework.empty(); };
  const auto is_telling = [](const CodeFile& file) { return file.is_required && !file.is_nvidias; };
  const bool has_own = std::ranges::any_of(files, is_own);
  const std::vector<CodeFile> telling = has_own ? filtered(files, is_own) : filtered(files, is_telling);
  const bool has_amd = includes(telling, true, &CodeFile::is_for_amd);
  const bool has_nvidia = includes(telling, false, &CodeFile::is_for_amd);
  for (CodeFile& file : files) {
    const bool is_of_rocblas = is_rocblas(file.path) || (file.format == CodeFormat::tensile && file.is_required);
    file.is_required = has_own ? is_own(file) || (is_of_rocblas && has_amd)
                               : is_telling(file) || !(file.is_for_amd() ? has_amd : has_nvidia);
  }
}

// Other packages may bring a runtime too, so it is the one nearest to the framework's own library.
std::string runtime_of(const std::vector<CodeFile>& files, const std::vector<std::string>& runtimes) {
  const auto own =
      std::ranges::find_if(files, [](const CodeFile& file) { return !file.framework.empty() && file.is_for_amd(); });
  const std::string near = own == files.end() ? "" : absolute_name(own->path);
  const auto shared_length = [&](const std::string& runtime) {
    return std::ranges::mismatch(runtime, near).in1 - runtime.begin();
  };
  return runtimes.empty() ? "" : std::ranges::max(runtimes, {}, shared_length);
}

class FrameworkReader {
 public:
  void add(const Path& path) {
    std::error_code error;
    const auto status = std::filesystem::status(path, error);
    if (error) refuse_path(path, error.message());
    if (is_directory(status)) {
      walk_.walk(path);
      return;
    }
    if (!is_regular_file(status)) refuse_path(path, "it is neither a file nor a folder");
    add_file(path, true);
    if (framework_of_library(path).empty()) return;
    // A wheel keeps these beside its library.
    if (const Path kernels = path.parent_path() / "rocblas"; os::exists(kernels)) walk_.walk(kernels);
    for (const Path& sibling : os::entries_of(std::filesystem::absolute(path).parent_path())) note_runtime(sibling);
  }

  Framework finish() {
    for (const auto& [path, folder] : folders_) {
      // Kernels for a target are of no use without their index. Old versions have one index for all.
      framework_.files.push_back({.path = path.empty() ? "." : path,
                                  .format = folder.format,
                                  .modules = as_one_module(folder.indexed.empty() ? folder.all : folder.indexed),
                                  .is_required = !is_optional_tensile_folder(path)});
    }
    // What another build has left behind must not answer for this one.
    if (!without_code_.empty() && std::ranges::all_of(framework_.files, &std::string::empty, &CodeFile::framework))
      throw InputError("found no GPU code of the framework's own: " + without_code_);
    if (!cpu_pytorch_.empty() && !includes(framework_.files, "PyTorch", &CodeFile::framework))
      framework_.notes.insert(framework_.notes.begin(), capitalized(cpu_pytorch_) + ", and has no GPU code");
    mark_required(framework_.files);
    framework_.hip_library = runtime_of(framework_.files, runtimes_);
    return framework_;
  }

 private:
  // One that has a file for each target.
  struct Folder {
    CodeFormat format;
    std::set<std::string> all{};
    std::set<std::string> indexed{};
  };

  void skip(const Path& path, const std::string& why) {
    constexpr size_t kMostNotes = 20;
    if (framework_.notes.size() < kMostNotes)
      framework_.notes.push_back(fmt::format("'{}' was left out: {}", path.string(), why));
  }

  void note_runtime(const Path& path) {
    if (is_hip_runtime(path) && os::exists(path)) runtimes_.push_back(absolute_name(path));
  }

  Folder& folder_of(const Path& file, CodeFormat format) {
    // Newer versions have a folder for each target.
    Path folder = file.parent_path();
    if (target_in_name(folder) == folder.filename().string()) folder = folder.parent_path();
    return folders_.try_emplace(folder.string(), Folder{format}).first->second;
  }

  void add_library(const Path& path) {
    constexpr size_t kMostFiles = 20'000;
    const std::string real_path = std::filesystem::weakly_canonical(path).string();
    const std::string framework = framework_of_library(path);
    if (const auto known = seen_.find(real_path); known != seen_.end()) {
      // A package store may know the file only by a hash.
      if (!framework.empty()) framework_.files[known->second].framework = framework;
      return;
    }
    LibraryCode library = read_file(path, read_library);
    if (!library.kpack_search_paths.empty()) {
      library.code.push_back({"", CodeFormat::kpack, as_one_module(targets_in_packs(path, library.kpack_search_paths)),
                              0, library.is_for_windows});
    }
    if (!library.code.empty()) {
      seen_[real_path] = framework_.files.size();
    } else if (!framework.empty()) {
      without_code_ = fmt::format("'{}' has none, so it is damaged or a build for the CPU", path.string());
    } else if (is_pytorch_for_cpu(path)) {
      cpu_pytorch_ = fmt::format("the PyTorch in '{}' is a build for the CPU", path.parent_path().string());
      if (without_code_.empty()) without_code_ = cpu_pytorch_;
    }
    for (CodeFile& file : library.code) {
      file.path = path.string();
      file.framework = framework;
      file.is_nvidias = is_nvidia_library(path);
      file.hides_code = hides_its_code(path);
      framework_.files.push_back(std::move(file));
    }
    if (framework_.files.size() > kMostFiles)
      throw std::length_error(fmt::format("it is past the limit of {} files with GPU code", kMostFiles));
  }

  void add_file(const Path& path, bool is_named) try {
    note_runtime(path);
    if (const auto target = is_tensile_file(path) ? target_in_name(path) : std::nullopt) {
      Folder& folder = folder_of(path, CodeFormat::tensile);
      folder.all.insert(*target);
      if (is_tensile_index(path)) folder.indexed.insert(*target);
    } else if (path.extension() == ".kpack") {
      std::set<std::string> targets = targets_of_pack(path);
      folder_of(path, CodeFormat::kpack).all.merge(targets);
    } else if (is_named || !framework_of_library(path).empty() || (!cannot_hold_code(path) && os::exists(path))) {
      add_library(path);
    }
  } catch (const std::length_error& error) {
    refuse_path(path, error.what());
  } catch (const std::runtime_error& error) {
    if (is_named || !framework_of_library(path).empty()) refuse_path(path, error.what());
    skip(path, error.what());
  }

  Framework framework_;
  std::map<std::string, Folder> folders_;
  std::map<std::string, size_t> seen_;  // by its real path, where a library is among the files
  std::vector<std::string> runtimes_;
  std::string without_code_;  // why a framework that is here has none
  std::string cpu_pytorch_;   // that sentence, for a PyTorch whose library for the CPU was seen
  FileWalk walk_{[this](const Path& path) { add_file(path, false); },
                 [this](const Path& path, const std::string& why) { skip(path, why); }};
};

std::string why_no_code(const std::vector<std::string>& paths, const Framework& framework) {
  if (!framework.notes.empty()) return framework.notes.front();
  constexpr auto kArchives =
      std::to_array<std::string_view>({".whl", ".zip", ".gz", ".tgz", ".zst", ".conda", ".deb", ".a"});
  if (includes(kArchives, Path(paths.front()).extension().string())) return "it is an archive; unpack it first";
  if (includes(std::array{".cubin", ".ptx", ".hsaco"}, Path(paths.front()).extension()))
    return "code for a single GPU is not read; name the library that holds it";
  return "either this is a build for the CPU or for Vulkan, or the framework is installed in another folder";
}

}  // namespace

Framework read_framework(const std::vector<std::string>& paths) {
  FrameworkReader reader;
  for (const std::string& path : paths) reader.add(path);
  Framework framework = reader.finish();
  if (framework.files.empty()) {
    throw InputError(
        fmt::format("found no GPU code in '{}': {}", joined(paths, "', '"), why_no_code(paths, framework)));
  }
  return framework;
}

}  // namespace vramwalk
