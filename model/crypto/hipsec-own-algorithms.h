// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_OWN_ALGORITHMS_H
#define HIPSEC_OWN_ALGORITHMS_H

#include "hipsec-algorithm.h"

namespace ns3::hipsec
{

/// A user's file of schemes (docs/algorithms.md), on private code points. Throws InputError.
std::deque<Algorithm> ReadOwnAlgorithms(const std::string& path,
                                        std::string_view text,
                                        const Catalogue& builtin);

} // namespace ns3::hipsec

#endif // HIPSEC_OWN_ALGORITHMS_H
