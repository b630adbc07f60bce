// SPDX-License-Identifier: GPL-2.0-only

// Algorithm 1 of Khurri 2011: authenticate, update the list, and sort it by use.

#include "hipsec-hip-firewall.h"

#include "ns3/hipsec-seed.h"
#include "ns3/hipsec-text.h"
#include "ns3/simulator.h"
#include "ns3/udp-socket-factory.h"

namespace ns3
{

using namespace hipsec;

namespace
{

constexpr size_t MOST_HELD = 64;
/// It asks this early, so that the answer too comes within the period.
constexpr double SHARE_OF_PERIOD = 0.9;
/// For an answer; also the least time between two synchronisations on demand.
constexpr double PATIENCE_SECONDS = 1;

} // namespace

void
HipFirewall::Follow(const Ptr<PolicyCoordinator>& coordinator)
{
    const auto hip = HipProtocol::Require(m_node);
    if (m_socket)
    {
        throw InputError(Text("node ", m_node->GetId(), " follows a coordinator already"));
    }
    m_coordinator = coordinator->GetAddress();
    m_socket = Socket::CreateSocket(m_node, UdpSocketFactory::GetTypeId());
    m_socket->SetRecvCallback(MakeCallback(&HipFirewall::ReadPage, this));
    hip->TraceConnectWithoutContext(
        "Failed",
        Callback<void, const Address&, const std::string&>(
            [this,
             name = coordinator->GetObject<HipProtocol>()->GetName()](const Address& peer,
                                                                      const std::string& why) {
                if (m_syncing && peer == name)
                {
                    EndSync(why);
                }
            }));
    m_timer = Simulator::ScheduleNow(&HipFirewall::BeginSync, this);
}

void
HipFirewall::BeginSync()
{
    m_syncing = true;
    m_syncBegan = Simulator::Now();
    Ask();
}

void
HipFirewall::Ask()
{
    const Bytes request = Writer().U32(m_version).U8(m_signatures || m_challenge ? 1 : 0).Take();
    m_socket->SendTo(request.data(), request.size(), 0, m_coordinator);
    m_timer.Cancel();
    m_timer = Simulator::Schedule(Seconds(PATIENCE_SECONDS), &HipFirewall::Ask, this);
}

void
HipFirewall::ReadPage(Ptr<Socket> socket)
{
    Address from;
    const Bytes bytes = BytesOf(socket->RecvFrom(from));
    PolicyCoordinator::Page page;
    try
    {
        page = PolicyCoordinator::Page::Parse(bytes);
    }
    catch (const Malformed&)
    {
        return;
    }
    if (!m_syncing || from != m_coordinator || page.first != m_version)
    {
        return;
    }
    if (!page.total)
    {
        EndSync("the coordinator does not know this router");
        return;
    }
    for (const middlebox::ListChange& change : page.changes)
    {
        m_list->Apply(change);
    }
    m_version += page.changes.size();
    if (m_version < *page.total)
    {
        Ask();
        return;
    }
    m_list->Sort(*m_meter);
    m_cpu->Execute(m_meter->TakeWork(), [] {});
    EndSync({});
}

void
HipFirewall::EndSync(const std::string& failure)
{
    m_syncing = false;
    m_timer.Cancel();
    if (!m_period.IsZero())
    {
        // Routers are not switched on together.
        const double phase =
            std::exchange(m_phased, true)
                ? 1
                : SeededRandom(RandomFor(Text("phase of node ", m_node->GetId()))->Take(8))
                      .Uniform();
        const Time wait = m_syncBegan + (m_period * (phase * SHARE_OF_PERIOD)) - Simulator::Now();
        m_timer = Simulator::Schedule(std::max(Time(), wait), &HipFirewall::BeginSync, this);
    }
    m_syncTrace(failure);
    for (const auto& passage : std::exchange(m_held, {}))
    {
        Submit(passage, false);
    }
}

bool
HipFirewall::Demand(const std::shared_ptr<Passage>& passage)
{
    if (!m_socket || !m_onDemand || m_held.size() == MOST_HELD ||
        (!m_syncing && Simulator::Now() < m_mayDemandAt))
    {
        return false;
    }
    m_held.push_back(passage);
    if (!m_syncing)
    {
        m_mayDemandAt = Simulator::Now() + Seconds(PATIENCE_SECONDS);
        BeginSync();
    }
    return true;
}

} // namespace ns3
