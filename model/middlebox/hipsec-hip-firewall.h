// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_HIP_FIREWALL_H
#define HIPSEC_HIP_FIREWALL_H

#include "hipsec-inspector.h"
#include "hipsec-policy-coordinator.h"
#include "hipsec-reassembly.h"

namespace ns3
{

/**
 * A HIP-aware firewall on a router: it filters all that is forwarded from or to its access
 * devices, on the node's CPU. HipFirewallHelper installs it.
 */
class HipFirewall : public Object
{
  public:
    using Verdict = hipsec::middlebox::Verdict;
    using DropCallback = void (*)(Ptr<const Packet> packet, Verdict verdict);
    using SyncCallback = void (*)(const std::string& failure);

    static TypeId GetTypeId();

    /// The clients are behind these devices. Throws InputError.
    void Install(Ptr<Node> node, std::vector<Ptr<NetDevice>> access);

    /// On this router alone.
    void Allow(Ipv6Address hit);
    void Revoke(Ipv6Address hit);
    bool IsListed(Ipv6Address hit) const;
    /// Lets any client exchange plain IP with a prefix, such as a demilitarised zone's.
    void AllowCleartext(const std::string& prefix);
    /// Keeps its list in step from now on. The router runs HIP. Throws InputError.
    void Follow(const Ptr<PolicyCoordinator>& coordinator);

  protected:
    void DoDispose() override;

  private:
    /// A whole packet of HIP or ESP, or any other.
    struct Passage
    {
        Ptr<const Packet> packet;
        hipsec::ip::Summary summary;
        bool fromClient;
        bool toClient;
        hipsec::middlebox::Reassembly::Whole whole;
    };

    // hipsec-hip-firewall.cc
    void Filter(const Ptr<NetDevice>& device,
                const Ptr<const Packet>& packet,
                const std::function<void()>& letIn);
    bool IsAccess(const Ptr<NetDevice>& device) const;
    void Submit(const std::shared_ptr<Passage>& passage, bool mayWait);
    hipsec::middlebox::Inspector::Decision Decide(const Passage& passage);
    hipsec::middlebox::Inspector::Decision Inspect(const Passage& passage, bool fromClient);

    // hipsec-hip-firewall-sync.cc
    void BeginSync();
    void Ask();
    void ReadPage(Ptr<Socket> socket);
    void EndSync(const std::string& failure);
    /// Whether a synchronisation is now under way, after which the packet is tried again.
    bool Demand(const std::shared_ptr<Passage>& passage);

    hipsec::middlebox::AccessList::Lookup m_lookup{};
    bool m_signatures{};
    bool m_challenge{};
    Time m_period;
    bool m_phased = false;
    bool m_onDemand{};
    std::string m_provider;

    Ptr<Node> m_node;
    Ptr<DeviceCpu> m_cpu;
    Ptr<hipsec::IpTap> m_tap;
    const hipsec::Algorithm* m_cost{};
    std::vector<Ptr<NetDevice>> m_access;
    std::vector<hipsec::Prefix> m_cleartext;
    std::unique_ptr<hipsec::Meter> m_meter;
    std::unique_ptr<hipsec::middlebox::AccessList> m_list;
    std::unique_ptr<hipsec::middlebox::Inspector> m_inspector;
    hipsec::middlebox::Reassembly m_reassembly;

    Ptr<Socket> m_socket;
    Address m_coordinator;
    uint32_t m_version = 0; ///< how many of its changes we have
    bool m_syncing = false;
    Time m_syncBegan;
    Time m_mayDemandAt;
    EventId m_timer;
    std::vector<std::shared_ptr<Passage>> m_held;

    TracedCallback<Ptr<const Packet>, Verdict> m_dropTrace;
    TracedCallback<Ptr<const Packet>> m_passTrace;
    TracedCallback<const std::string&> m_syncTrace;
};

} // namespace ns3

#endif // HIPSEC_HIP_FIREWALL_H
