#include "reader/remote/file_systems.h"

#include "reader/remote/downloads.h"
#include "reader/remote/http_file_system.h"
#include "reader/remote/s3_file_system.h"

namespace pq {
namespace {

std::shared_ptr<PerProcess<Downloads>> make_downloads(size_t budget_bytes) {
  return std::make_shared<PerProcess<Downloads>>(
      [budget_bytes] { return std::make_unique<Downloads>(budget_bytes); });
}

}  // namespace

RemoteFileSystems::RemoteFileSystems(std::shared_ptr<const Confinement> confinement,
                                     const Interrupt& interrupt, size_t budget_bytes)
    : RemoteFileSystems({.network = std::make_shared<Network>(std::move(confinement), interrupt),
                         .downloads = make_downloads(budget_bytes),
                         .requests = std::make_shared<Counter>()}) {}

RemoteFileSystems::RemoteFileSystems(RemoteResources resources)
    : resources_(std::move(resources)),
      http_(std::make_shared<HttpFileSystem>(resources_)),
      s3_(std::make_shared<S3FileSystem>(resources_)) {}

RemoteFileSystems RemoteFileSystems::for_table(std::shared_ptr<Counter> requests,
                                               std::optional<size_t> budget_bytes) const {
  return RemoteFileSystems(
      {.network = resources_.network,
       .downloads = budget_bytes ? make_downloads(*budget_bytes) : resources_.downloads,
       .requests = std::move(requests)});
}

Secrets& RemoteFileSystems::secrets() const { return resources_.network->secrets; }

}  // namespace pq
