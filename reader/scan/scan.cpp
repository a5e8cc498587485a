#include "reader/scan/scan.h"

#include "reader/scan/slicer.h"

namespace pq {

Scan::Scan(std::shared_ptr<const Table> table, ScanRequest request, const Interrupt& interrupt)
    : plan_(std::make_shared<ScanPlan>(std::move(table), std::move(request))),
      read_ahead_([slicer = Slicer(plan_)]() mutable { return slicer.next(); },
                  useful_threads(*plan_), interrupt) {}

}  // namespace pq
