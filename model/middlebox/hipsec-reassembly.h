// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_REASSEMBLY_H
#define HIPSEC_REASSEMBLY_H

#include "ns3/hipsec-ip-packet.h"

#include <functional>
#include <list>
#include <map>
#include <optional>

namespace ns3::hipsec::middlebox
{

/// Holds IP fragments back until a firewall can see their whole payload.
class Reassembly
{
  public:
    using Release = std::function<void()>;

    struct Whole
    {
        Bytes payload;
        std::vector<Release> releases; ///< of its fragments
    };

    /// Takes any packet, with its header. Throws Malformed.
    std::optional<Whole> Add(const ip::Summary& summary, ByteView packet, Release release);

  private:
    struct Partial
    {
        std::tuple<IpAddress, IpAddress, uint8_t, uint32_t> id;
        std::map<size_t, Bytes> pieces{}; ///< by offset
        std::vector<Release> releases{};
        std::optional<size_t> length{};
    };

    std::list<Partial> m_partial; ///< the oldest first
};

} // namespace ns3::hipsec::middlebox

#endif // HIPSEC_REASSEMBLY_H
