// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_POLICY_COORDINATOR_H
#define HIPSEC_POLICY_COORDINATOR_H

#include "hipsec-access-list.h"

#include "ns3/hipsec-hip-protocol.h"
#include "ns3/socket.h"

#include <set>

namespace ns3
{

/**
 * Keeps the access list that firewalls follow (Khurri 2011, section 6.2.2). They ask through HIP,
 * which authenticates both sides. The format is ours:
 *
 *     | the changes that I have | whether I want keys |                              -->
 *     <--  | the same number | the changes that there are | (allowed, HIT, length, HOST_ID) ...
 *
 * An answer that ends after the first number is a refusal.
 */
class PolicyCoordinator : public Object
{
  public:
    static constexpr uint16_t PORT = 10139;

    struct Page
    {
        uint32_t first = 0;
        std::optional<uint32_t> total;
        std::vector<hipsec::middlebox::ListChange> changes;

        /// Throws Malformed.
        static Page Parse(hipsec::ByteView bytes);
    };

    static TypeId GetTypeId();

    /// The node runs HIP. Throws InputError.
    void Install(Ptr<Node> node);
    /// Lets a router, which runs HIP, read the list. Throws InputError.
    void AddRouter(const Ptr<Node>& router);
    void Allow(Ipv6Address hit);
    void Revoke(Ipv6Address hit);
    void Apply(hipsec::middlebox::ListChange change);
    /// Where routers ask.
    Address GetAddress() const;

    /// With the key, if the HIT is one of a host in the simulation.
    static hipsec::middlebox::ListChange Allowing(Ipv6Address hit);

  protected:
    void DoDispose() override;

  private:
    void Answer(Ptr<Socket> socket);

    Ptr<Socket> m_socket;
    hipsec::IpAddress m_address;
    std::set<hipsec::IpAddress> m_routers;
    std::vector<hipsec::middlebox::ListChange> m_changes;
};

} // namespace ns3

#endif // HIPSEC_POLICY_COORDINATOR_H
