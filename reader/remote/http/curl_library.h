#pragma once

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

namespace pq {

/// The system's libcurl. It is loaded rather than linked, so that only those who read URLs need it,
/// and so that TLS and its certificates stay the system's business.
struct CurlLibrary {
  /// Loads it at the first call, for the life of the process. Throws an error that says what to
  /// install if it is absent.
  static const CurlLibrary& get();

  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_cleanup) easy_cleanup;
  decltype(&curl_easy_setopt) easy_setopt;
  decltype(&curl_easy_getinfo) easy_getinfo;
  decltype(&curl_easy_strerror) easy_strerror;
  decltype(&curl_slist_append) slist_append;
  decltype(&curl_slist_free_all) slist_free_all;
  decltype(&curl_multi_init) multi_init;
  decltype(&curl_multi_cleanup) multi_cleanup;
  decltype(&curl_multi_setopt) multi_setopt;
  decltype(&curl_multi_add_handle) multi_add_handle;
  decltype(&curl_multi_remove_handle) multi_remove_handle;
  decltype(&curl_multi_perform) multi_perform;
  decltype(&curl_multi_poll) multi_poll;
  decltype(&curl_multi_wakeup) multi_wakeup;
  decltype(&curl_multi_info_read) multi_info_read;
};

}  // namespace pq
