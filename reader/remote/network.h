#pragma once

#include "reader/base/interrupt.h"
#include "reader/io/confinement.h"
#include "reader/remote/http/client.h"
#include "reader/remote/per_process.h"
#include "reader/remote/s3/s3_route.h"
#include "reader/remote/secrets.h"

namespace pq {

/// What all requests of one connection share. It loads and opens nothing until the first is made.
struct Network {
  Network(std::shared_ptr<const Confinement> limits, const Interrupt& interrupt)
      : confinement(std::move(limits)),
        client([interrupt] { return std::make_unique<HttpClient>(interrupt); }) {}

  std::shared_ptr<const Confinement> confinement;
  Secrets secrets;
  BucketRegions regions;
  PerProcess<HttpClient> client;
};

}  // namespace pq
