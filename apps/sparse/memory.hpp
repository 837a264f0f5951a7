#pragma once

#include "coppice/app/platform/invocation.hpp"
#include "job.hpp"

// Each throws the same InputError on all ranks, before anything of that size is allocated. Collective.
namespace coppice::coding {

void requireDictionaryFits(const detail::Invocation& invocation, const detail::Setting& key, double weights);

/// For one whole image on rank 0.
void requireImagesFit(const detail::Invocation& invocation, const Catalogue& catalogue);

/// Returns the most bytes that a rank takes on its device.
double requireBatchesFit(const detail::Invocation& invocation, const Job& job);

}  // namespace coppice::coding
