// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_TESTBED_H
#define HIPSEC_TESTBED_H

#include "hipsec-experiment.h"

#include "ns3/hipsec-cost-report.h"
#include "ns3/hipsec-key-manager.h"
#include "ns3/hipsec-link.h"
#include "ns3/hipsec-trust-helper.h"

#include <array>

namespace ns3::hipsec
{

constexpr std::array<const char*, 2> ROLES{"initiator", "responder"};

/// Connects a lambda to a trace source that has these arguments.
template <typename... Arguments, typename Function>
void
Connect(const Ptr<Object>& object, const std::string& source, Function function)
{
    object->TraceConnectWithoutContext(source, Callback<void, Arguments...>(function));
}

class Testbed;

/// What an emulation adds to a testbed, in the order in which it is asked.
class Outside
{
  public:
    virtual ~Outside() = default;

    /// Whether a real host plays this role, so that its node runs no protocol.
    virtual bool IsReal(std::string_view role) const = 0;
    virtual void Wire(Testbed& bed) = 0;
    virtual void Configure(TrustHelper& helper) const = 0;
    virtual void Configure(KeyManagerHelper& helper) const = 0;
    virtual void Introduce(Testbed& bed) = 0;
    /// If that is real.
    virtual Address ResponderName() const = 0;
};

/// The network that the settings describe. Node 0 is the responder; the rest are initiators.
class Testbed
{
  public:
    Testbed(Settings settings, const RunOptions& options, uint32_t initiators);

    Ptr<Node> GetNode(uint32_t i) const;
    /// Null under protocol=none.
    Ptr<KeyManager> Manager(uint32_t i) const;
    /// Of the nodes that have one.
    std::vector<Ptr<KeyManager>> Managers() const;
    /// Where applications reach a node.
    IpAddress ApplicationAddress(uint32_t i) const;
    /// A handover has a second one.
    Link& GetLink(size_t i) const;
    Address ResponderName() const;
    /// Null unless the settings need one.
    Ptr<Node> GetAuthority() const;
    /// ROLES, and "authority" if there is one.
    std::vector<std::string> Roles() const;
    std::vector<Ptr<DeviceCpu>> Cpus(std::string_view role) const;

    /// For this run alone.
    static void SetDefault(const std::string& type,
                           const std::string& name,
                           const AttributeValue& value);

    /// Starts the clock once the link is ready, and simulates until Simulator::Stop.
    void Run(const std::function<void()>& start);
    /// The columns and charges leave out all that went before. The battery is not refilled.
    void RestartClock();
    bool HasStarted() const;
    /// Since the clock started.
    Time Elapsed() const;

    /// The columns that every experiment has, as of now. Initiators' are their mean.
    void AddCommonColumns(Record& record, bool ok) const;
    /// When the first initiator's battery ran out, or would at its mean draw so far.
    std::optional<double> BatteryHours() const;
    /// What each role has been charged so far.
    std::vector<Record> Charges() const;

  private:
    void InstallStack();
    void InstallDevices() const;
    void InstallEsp(bool shortcuts) const;
    void InstallAuthority();
    /// Those that run the protocol.
    NodeContainer Simulated() const;
    void InstallProtocol() const;
    Usage UsageOf(const std::string& role) const;
    std::optional<double> BatteryMah() const;

    void StartWhenReady(const std::function<void()>& start);

    SimulationScope m_scope;
    Settings m_settings;
    Outside* m_outside;
    NodeContainer m_nodes;
    Ptr<Node> m_authority;
    TrustHelper::Servers m_servers;
    bool m_publishing = false;
    Usage m_authorityAtStart;
    std::vector<std::shared_ptr<Link>> m_links;
    std::unique_ptr<CostReport> m_report;
    Time m_start;
    Time m_batteryFullAt;
};

} // namespace ns3::hipsec

#endif // HIPSEC_TESTBED_H
