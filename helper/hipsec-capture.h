// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_CAPTURE_H
#define HIPSEC_CAPTURE_H

#include "ns3/node-container.h"

#include <functional>

namespace ns3
{
class Packet;
}

namespace ns3::hipsec
{

/// Calls back with each IP packet, header included, that a node puts on a link ("Tx") or takes from
/// one ("Rx").
void WatchIp(const Ptr<Node>& node,
             const std::string& direction,
             const std::function<void(const Ptr<const Packet>&)>& callback);
/// Writes the node's IP packets to a file, and turns ns-3's checksums on. Throws InputError.
void CapturePackets(const std::string& file, const Ptr<Node>& node);
/// Writes the nodes' keys to a folder that Wireshark takes as WIRESHARK_CONFIG_DIR.
void CaptureKeys(const std::string& folder, const NodeContainer& nodes);

} // namespace ns3::hipsec

#endif // HIPSEC_CAPTURE_H
