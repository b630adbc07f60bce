// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_PROTOCOL_HELPER_H
#define HIPSEC_PROTOCOL_HELPER_H

#include "ns3/hipsec-hip-protocol.h"
#include "ns3/hipsec-ike-protocol.h"
#include "ns3/node-container.h"
#include "ns3/object-factory.h"

namespace ns3
{

/// What HipHelper and IkeHelper share.
class KeyManagerHelper
{
  public:
    /// Of ns3::KeyManager, or of the protocol.
    void SetAttribute(const std::string& name, const AttributeValue& value);
    /// After Install. Returns the number of streams used.
    static int64_t AssignStreams(const NodeContainer& nodes, int64_t stream);
    /// After Install. Captures each node's IP packets in PREFIX-ID.pcap, and keys in PREFIX-keys/.
    static void EnablePcap(const std::string& prefix, const NodeContainer& nodes);

  protected:
    explicit KeyManagerHelper(TypeId protocol);
    Ptr<KeyManager> InstallOn(const Ptr<Node>& node) const;

  private:
    ObjectFactory m_factory;
    std::vector<std::pair<Ptr<const AttributeAccessor>, Ptr<const AttributeValue>>> m_values;
};

/// The hosts that HipHelper::Install set up, in the order of their nodes.
class HitContainer
{
  public:
    void Add(Ptr<HipProtocol> host);
    uint32_t GetN() const;
    Ptr<HipProtocol> Get(uint32_t i) const;
    /// The host's HIT.
    Ipv6Address GetAddress(uint32_t i) const;
    /// What stands for the HIT in IPv4 applications.
    Ipv4Address GetLsi(uint32_t i) const;

  private:
    std::vector<Ptr<HipProtocol>> m_hosts;
};

/// Installs HIP on nodes that have a device profile and an IP stack.
class HipHelper : public KeyManagerHelper
{
  public:
    HipHelper();
    /// The nodes come to know each other, and all that were installed before. Throws InputError.
    HitContainer Install(const NodeContainer& nodes) const;
};

/// Installs IKE on nodes that have a device profile and IP addresses.
class IkeHelper : public KeyManagerHelper
{
  public:
    IkeHelper();
    /// The nodes come to know each other, and all that were installed before. Throws InputError.
    std::vector<Ptr<IkeProtocol>> Install(const NodeContainer& nodes) const;
};

} // namespace ns3

#endif // HIPSEC_PROTOCOL_HELPER_H
