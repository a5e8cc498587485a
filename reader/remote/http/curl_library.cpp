#include "reader/remote/http/curl_library.h"

#include <array>
#include <string>
#include <vector>

#include "reader/base/error.h"
#include "reader/io/system.h"

namespace pq {
namespace {

#if defined(_WIN32)
// As conda and vcpkg, curl's own builds, and MSYS2 and Git name it.
constexpr std::array libcurl_names = {"libcurl.dll", "libcurl-x64.dll", "libcurl-4.dll"};
constexpr const char* libcurl_advice =
    "install it, for example with `conda install libcurl` or from https://curl.se/windows/, and "
    "put its folder on PATH";
#elif defined(__APPLE__)
// A bare name would be looked for in the current folder too.
constexpr std::array libcurl_names = {"/usr/lib/libcurl.4.dylib"};
constexpr const char* libcurl_advice =
    "install it, for example with `brew install curl`, and set SQLITE_PARQUET_LIBCURL to its path";
#else
constexpr std::array libcurl_names = {"libcurl.so.4", "libcurl-gnutls.so.4"};
constexpr const char* libcurl_advice =
    "install it, for example with `apt install libcurl4` or `dnf install libcurl`";
#endif

[[noreturn]] void ask_to_install(std::string_view problem) {
  fail(ErrorKind::unsupported, "reading a URL needs libcurl 7.68 or newer, and ", problem, "; ",
       libcurl_advice);
}

void* open_libcurl() {
  std::vector<std::string> names(libcurl_names.begin(), libcurl_names.end());
  if (const auto chosen = environment_variable("SQLITE_PARQUET_LIBCURL")) names = {*chosen};
  for (const std::string& name : names) {
    if (void* library = load_library(name)) return library;
  }
  ask_to_install(concat(quote(names[0]), " cannot be loaded"));
}

CurlLibrary load() {
  void* library = open_libcurl();
  const auto find = [&]<class Function>(const char* name, Function& function) {
    function = reinterpret_cast<Function>(find_symbol(library, name));
    if (function == nullptr) ask_to_install(concat("the one that was found lacks ", name));
  };
  CurlLibrary curl{};
  find("curl_easy_init", curl.easy_init);
  find("curl_easy_cleanup", curl.easy_cleanup);
  find("curl_easy_setopt", curl.easy_setopt);
  find("curl_easy_getinfo", curl.easy_getinfo);
  find("curl_easy_strerror", curl.easy_strerror);
  find("curl_slist_append", curl.slist_append);
  find("curl_slist_free_all", curl.slist_free_all);
  find("curl_multi_init", curl.multi_init);
  find("curl_multi_cleanup", curl.multi_cleanup);
  find("curl_multi_setopt", curl.multi_setopt);
  find("curl_multi_add_handle", curl.multi_add_handle);
  find("curl_multi_remove_handle", curl.multi_remove_handle);
  find("curl_multi_perform", curl.multi_perform);
  find("curl_multi_poll", curl.multi_poll);
  find("curl_multi_wakeup", curl.multi_wakeup);
  find("curl_multi_info_read", curl.multi_info_read);
  decltype(&curl_global_init) global_init = nullptr;
  find("curl_global_init", global_init);
  // It is never cleaned up, because the host may be using it too.
  if (global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) fail(ErrorKind::io, "libcurl failed to start");
  return curl;
}

}  // namespace

const CurlLibrary& CurlLibrary::get() {
  static const CurlLibrary library = load();
  return library;
}

}  // namespace pq
