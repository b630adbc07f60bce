// SPDX-License-Identifier: GPL-2.0-only

// Inputs become jobs, and outputs leave.

#include "hipsec-key-manager.h"

#include "ns3/log.h"
#include "ns3/simulator.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

namespace ns3
{

using namespace hipsec;

NS_LOG_COMPONENT_DEFINE("KeyManager");

Duration
KeyManager::Clock()
{
    return Duration(Simulator::Now().GetNanoSeconds());
}

void
KeyManager::Connect(const Address& peer)
{
    Acquire(ProtectionFor(IpAddress(peer)), false);
}

void
KeyManager::Acquire(const Protection& protection, bool forTraffic)
{
    Submit(protection.peer,
           forTraffic ? "traffic" : "connect",
           true,
           [this, protection, forTraffic] {
               if (forTraffic && !m_esp->IsAwaiting(protection.selector))
               {
                   return false; // the peer was quicker
               }
               if (const auto path = PathTo(protection.peer))
               {
                   m_core->Acquire(Clock(), protection, *path, forTraffic);
                   return true;
               }
               Output failure;
               failure.sas = {{SaChange::Kind::Abandon, protection}};
               failure.events = {
                   {Event::Kind::Failed, protection.peer, "the peer is unknown or has no route"}};
               Simulator::ScheduleNow([this, failure] { Apply(failure); });
               return false;
           });
}

void
KeyManager::Close(const Address& peer)
{
    const IpAddress name(peer);
    Submit(name, "close", true, [this, name] {
        m_core->Close(name);
        return true;
    });
}

void
KeyManager::Forget(const Address& peer)
{
    const IpAddress name(peer);
    Submit(name, "forget", true, [this, name] {
        m_core->Forget(name);
        return true;
    });
}

void
KeyManager::Deliver(const Ptr<const Packet>& message, const Path& path)
{
    Datagram datagram{path, BytesOf(message)};
    const IpAddress peer = m_core->PeerOf(datagram);
    if (!Submit(peer, "unknown", false, [this, datagram = std::move(datagram)] {
            m_core->HandlePacket(Clock(), datagram);
            return true;
        }))
    {
        Raise({Event::Kind::Dropped, peer, "the CPU's queue is full"});
    }
}

bool
KeyManager::Submit(const IpAddress& peer,
                   std::string_view trigger,
                   bool essential,
                   std::function<bool()> input)
{
    const auto output = std::make_shared<std::optional<Output>>();
    DeviceCpu::Job job;
    job.lane = boost::hash_range(peer.View().begin(), peer.View().end()) | (1ULL << 63);
    job.essential = essential;
    job.run = [this, output, input = std::move(input)] {
        if (input())
        {
            *output = m_core->Poll();
        }
        Workload work = m_meter->TakeWork();
        AddOverhead(work);
        const std::optional<Output>& result = *output;
        for (size_t i = 0; m_esp && result && i < result->datagrams.size(); ++i)
        {
            m_esp->AddStackWork(work, result->datagrams[i].payload.size());
        }
        return work;
    };
    job.done = [this, output, trigger](const DeviceCpu::Report& report) {
        const std::optional<Output>& result = *output;
        if (!result)
        {
            return;
        }
        if (!m_stepTrace.IsEmpty())
        {
            Step step{result->handled.empty() ? trigger : result->handled,
                      std::ranges::count(result->events, Event::Kind::Dropped, &Event::kind) > 0,
                      {},
                      report};
            for (const Datagram& datagram : result->datagrams)
            {
                step.sent.push_back(datagram.name);
            }
            m_stepTrace(step);
        }
        Apply(*result);
    };
    return m_cpu->Submit(std::move(job));
}

void
KeyManager::Apply(const Output& output)
{
    for (const KeyLogEntry& key : output.keys)
    {
        m_keyTrace(std::string(key.table), key.line);
    }
    for (const Datagram& datagram : output.datagrams)
    {
        NS_LOG_INFO("node " << m_node->GetId() << " sends " << datagram.name);
        const auto message = Create<Packet>(datagram.payload.data(), datagram.payload.size());
        m_txTrace(message, std::string(datagram.name), datagram.retransmission);
        Transmit(message, datagram.path);
    }
    // After the packets, so that traffic which was waiting for keys follows them.
    for (size_t i = 0; m_esp && i < output.sas.size(); ++i)
    {
        m_esp->Apply(output.sas[i]);
    }
    for (const Protection& protection : output.lost)
    {
        Acquire(protection, false);
    }
    for (const TimerChange& change : output.timers)
    {
        Change(change);
    }
    for (const Event& event : output.events)
    {
        Raise(event);
    }
}

void
KeyManager::Change(const TimerChange& change)
{
    auto concerned = [&](const TimerId& id) {
        return change.all ? id.peer == change.id.peer && id.instance == change.id.instance
                          : id == change.id;
    };
    for (auto old = m_timers.lower_bound(change.id); old != m_timers.end() && concerned(old->first);
         old = m_timers.erase(old))
    {
        Simulator::Remove(
            old->second.event); // cancelled ones would pile up in the scheduler under load
    }
    if (!change.after)
    {
        return;
    }
    const uint64_t serial = ++m_timerSerial;
    auto expire = [this, id = change.id, serial] {
        const auto timer = m_timers.find(id);
        if (timer == m_timers.end() || timer->second.serial != serial)
        {
            return false; // changed while the expiry waited for the CPU
        }
        m_timers.erase(timer);
        m_core->HandleTimer(Clock(), id);
        return true;
    };
    m_timers[change.id] = {Simulator::Schedule(NanoSeconds(change.after->count()),
                                               [this, peer = change.id.peer, expire] {
                                                   Submit(peer, "timeout", true, expire);
                                               }),
                           serial};
}

void
KeyManager::Raise(const Event& event)
{
    const Address peer = event.peer.ToAddress();
    NS_LOG_INFO("node " << m_node->GetId() << ", peer " << event.peer.ToString() << ": "
                        << event.detail);
    switch (event.kind)
    {
    case Event::Kind::Established:
        m_establishedTrace(peer);
        break;
    case Event::Kind::Ready:
        m_readyTrace(peer);
        break;
    case Event::Kind::Moved:
        m_movedTrace(peer);
        break;
    case Event::Kind::Closed:
        m_closedTrace(peer);
        break;
    case Event::Kind::Failed:
        m_failedTrace(peer, event.detail);
        break;
    case Event::Kind::Dropped:
        m_dropTrace(peer, event.detail);
        break;
    case Event::Kind::Notified:
        m_notifiedTrace(peer, event.detail);
        break;
    }
}

} // namespace ns3
