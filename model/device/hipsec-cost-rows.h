// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_COST_ROWS_H
#define HIPSEC_COST_ROWS_H

#include "hipsec-profile.h"

#include "ns3/hipsec-csv.h"

namespace ns3::hipsec
{

/// The columns of a CSV profile, which are also the keys of a TOML profile's costs.
const Columns& CostColumns();

/// Rows of one operation at several sizes become a cost per call plus one per byte.
CostTable ReadCosts(const std::vector<Row>& rows);

} // namespace ns3::hipsec

#endif // HIPSEC_COST_ROWS_H
