// The way into this folder.
#pragma once

#include <memory>
#include <string>

#include "reader/base/interrupt.h"
#include "reader/base/scan_stats.h"
#include "reader/io/confinement.h"
#include "reader/io/file_system.h"
#include "reader/remote/secrets.h"

namespace pq {

class Downloads;
struct Network;
template <class T>
class PerProcess;

/// How much of a memory budget holds fetched bytes.
constexpr size_t fetched_share(size_t budget_bytes) { return budget_bytes / 4; }

/// What a remote file system works with.
struct RemoteResources {
  std::shared_ptr<Network> network;
  std::shared_ptr<PerProcess<Downloads>> downloads;
  std::shared_ptr<Counter> requests;
};

/// The file systems of URLs, for one connection or one of its tables. Thread-safe, and cheap until
/// a URL is read.
class RemoteFileSystems {
 public:
  /// Every redirect is checked against `confinement`.
  RemoteFileSystems(std::shared_ptr<const Confinement> confinement, const Interrupt& interrupt,
                    size_t budget_bytes);

  /// The same secrets and connections, for a table that counts its own `requests` and may have its
  /// own budget.
  RemoteFileSystems for_table(std::shared_ptr<Counter> requests,
                              std::optional<size_t> budget_bytes) const;

  std::shared_ptr<const FileSystem> of(const std::string& url) const {
    return is_http_url(url) ? http_ : s3_;
  }
  Secrets& secrets() const;

 private:
  explicit RemoteFileSystems(RemoteResources resources);

  RemoteResources resources_;
  std::shared_ptr<const FileSystem> http_;
  std::shared_ptr<const FileSystem> s3_;
};

}  // namespace pq
