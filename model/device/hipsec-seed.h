// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_SEED_H
#define HIPSEC_SEED_H

#include "ns3/hipsec-random.h"

#include <memory>

namespace ns3::hipsec
{

/// Random bytes that depend on ns-3's seed and run number and on the label, and on nothing else.
std::unique_ptr<RandomSource> RandomFor(std::string_view label);

/// In an emulation they come from the operating system instead, and the date is the real one.
void SetEmulating(bool emulating);
bool IsEmulating();

} // namespace ns3::hipsec

#endif // HIPSEC_SEED_H
