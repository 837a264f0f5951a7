#pragma once

#include <cstdint>
#include <vector>

#include "coppice/app/results/result_folder.hpp"
#include "coppice/flow/case/flow_case.hpp"
#include "coppice/lbm/flow_results.hpp"

namespace coppice::flow {

/// history.csv
class History {
 public:
  History(detail::ResultFolder& folder, const FlowCase& flowCase);

  void add(std::int64_t step, const lbm::FlowTotals& totals, const std::vector<lbm::BodyLoad>& loads,
           const std::vector<lbm::OpeningState>& openings);

 private:
  const FlowCase* flowCase_;
  detail::CsvFile* file_;
};

}  // namespace coppice::flow
