// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_CARRIED_TAGS_H
#define HIPSEC_CARRIED_TAGS_H

#include "ns3/packet.h"

/**
 * A packet's byte tags, such as FlowMonitor's, cross a tunnel inside one tag of ours. So they come
 * out with the packet at the far end, and nobody on the way takes the outer packet for the inner.
 */
namespace ns3::hipsec
{

void PackTags(const Packet& inner, Packet& outer);
void UnpackTags(const Packet& outer, Packet& inner);

} // namespace ns3::hipsec

#endif // HIPSEC_CARRIED_TAGS_H
