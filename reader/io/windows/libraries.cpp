// The libraries of `system.h`, for Windows.

#include <algorithm>
#include <vector>

#include "reader/io/path.h"
#include "reader/io/system.h"
#include "reader/io/windows/win32.h"
#include "reader/io/windows_path.h"

namespace pq {
namespace windows {
namespace {

HMODULE this_module(DWORD flags) {
  static const wchar_t inside = 0;
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, &inside, &module);
  return module;
}

// What the library needs in turn is looked for beside it, beside the program, and in the system.
HMODULE load_from(std::string path) {
  // Any other path would depend on the current folder, where a stranger's files may be.
  if (root_of(path).size() <= 1) return nullptr;
  path = without_dots(path);
  std::ranges::replace(path, '/', '\\');
  return LoadLibraryExW(to_utf16(path).value_or(L"").c_str(), nullptr,
                        LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

std::string folder_of_module(HMODULE module) {
  const auto path = fetch_text(
      [&](wchar_t* out, DWORD capacity) { return GetModuleFileNameW(module, out, capacity); });
  return std::string(parent_of(with_slashes(path.value_or(""))));
}

std::vector<std::string> library_folders() {
  std::vector<std::string> folders = {
      folder_of_module(this_module(GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT)),
      folder_of_module(nullptr)};
  std::string list = environment_variable("PATH").value_or("");
  std::erase(list, '"');
  for (size_t start = 0; start < list.size();) {
    const size_t end = std::min(list.find(';', start), list.size());
    folders.push_back(with_slashes(list.substr(start, end - start)));
    start = end + 1;
  }
  return folders;
}

}  // namespace
}  // namespace windows

void* load_library(const std::string& name) {
  const std::string path = windows::with_slashes(name);
  if (path.find('/') != std::string::npos) return windows::load_from(path);
  for (const std::string& folder : windows::library_folders()) {
    if (const HMODULE library = windows::load_from(join_path(folder, path))) return library;
  }
  return nullptr;
}

void* find_symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

void stay_loaded_if_needed() { windows::this_module(GET_MODULE_HANDLE_EX_FLAG_PIN); }

}  // namespace pq
