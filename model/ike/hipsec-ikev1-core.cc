// SPDX-License-Identifier: GPL-2.0-only

// Dispatch, timers and the table of SAs.

#include "hipsec-ikev1-core.h"

#include "ns3/hipsec-text.h"

#include <array>

namespace ns3::hipsec::ike
{

Ikev1Core::Ikev1Core(Config config, Meter& meter)
    : m_config(std::move(config)),
      m_meter(meter)
{
}

IpAddress
Ikev1Core::PeerOf(const Datagram& datagram) const
{
    return datagram.path.remote.address;
}

size_t
Ikev1Core::Size() const
{
    return m_sas.size();
}

const IsakmpSa*
Ikev1Core::Find(const IpAddress& peer) const
{
    const IsakmpSa* newest = nullptr;
    for (auto entry = m_sas.lower_bound({peer, 0});
         entry != m_sas.end() && entry->first.first == peer;
         ++entry)
    {
        if (entry->second.established > (newest != nullptr ? newest->established : 0))
        {
            newest = &entry->second;
        }
    }
    return newest;
}

std::vector<IsakmpSa*>
Ikev1Core::SasWith(const IpAddress& peer)
{
    std::vector<IsakmpSa*> sas;
    for (auto entry = m_sas.lower_bound({peer, 0});
         entry != m_sas.end() && entry->first.first == peer;
         ++entry)
    {
        sas.push_back(&entry->second);
    }
    return sas;
}

std::string_view
Ikev1Core::MainModeName(unsigned number)
{
    static constexpr std::array<std::string_view, 6> NAMES{"MM1",
                                                           "MM2",
                                                           "MM3",
                                                           "MM4",
                                                           "MM5",
                                                           "MM6"};
    return NAMES.at(number - 1);
}

void
Ikev1Core::Receive(Duration now, const Datagram& datagram)
{
    const Message message = Message::Parse(datagram.payload, datagram.path.local.port);
    const bool mainMode = message.exchange == Exchange::MainMode && message.id == 0;
    const auto found = m_sas.find({PeerOf(datagram), message.initiatorCookie});
    if (found == m_sas.end())
    {
        if (!mainMode || message.responderCookie != 0 || message.encrypted)
        {
            throw Malformed("no such SA");
        }
        ReceiveOffer(message, datagram);
        return;
    }
    IsakmpSa& sa = found->second;
    if (datagram.payload == sa.answered)
    {
        Recognised(MainModeName(sa.awaiting - 2));
        Send(sa.answer);
        return;
    }
    if (sa.awaiting != 2 && message.responderCookie != sa.phase1.responder.cookie)
    {
        throw Malformed("no such SA");
    }
    if (message.exchange == Exchange::Informational)
    {
        ReceiveInformational(sa, message);
        return;
    }
    // Which pair of messages it belongs to shows in its first payload and its encryption.
    const unsigned pair = message.encrypted ? 3 : message.first == PayloadType::Sa ? 1 : 2;
    const unsigned number = (2 * pair) - (sa.initiator ? 0 : 1);
    if (mainMode)
    {
        Recognised(MainModeName(number));
    }
    if (!mainMode || number != sa.awaiting)
    {
        throw Malformed("not expected in this state");
    }
    if (pair == 1)
    {
        ReceiveChoice(sa, message);
    }
    else if (pair == 2)
    {
        ReceiveKeyExchange(sa, message, datagram);
    }
    else
    {
        ReceiveProof(now, sa, message, datagram);
    }
}

void
Ikev1Core::HandleTimer(Duration /*now*/, const TimerId& id)
{
    const auto found = m_sas.find({id.peer, id.instance});
    if (found == m_sas.end())
    {
        return;
    }
    IsakmpSa& sa = found->second;
    if (id.timer == Timer::Lifetime)
    {
        SendDelete(sa);
        End(sa, "its lifetime is over");
    }
    else if (id.timer == Timer::Linger)
    {
        End(sa, Text("no ", MainModeName(sa.awaiting), " came"));
    }
    else if (!Transmit(sa.request, m_config.retransmit, id))
    {
        End(sa, Text("no answer to ", sa.request.datagram.name));
    }
}

void
Ikev1Core::Close(const IpAddress& peer)
{
    for (IsakmpSa* sa : SasWith(peer))
    {
        if (sa->awaiting == IsakmpSa::ESTABLISHED)
        {
            SendDelete(*sa);
        }
        End(*sa, "closed by request");
    }
}

void
Ikev1Core::Forget(const IpAddress& peer)
{
    for (IsakmpSa* sa : SasWith(peer))
    {
        Remove(*sa);
    }
}

void
Ikev1Core::End(IsakmpSa& sa, const std::string& reason)
{
    Emit(sa.awaiting == IsakmpSa::ESTABLISHED ? Event::Kind::Closed : Event::Kind::Failed,
         sa.path.remote.address,
         reason);
    Remove(sa);
}

void
Ikev1Core::Remove(IsakmpSa& sa)
{
    const Key key{sa.path.remote.address, sa.phase1.initiator.cookie};
    m_halfOpen -= !sa.initiator && sa.awaiting != IsakmpSa::ESTABLISHED ? 1 : 0;
    CancelTimers(key.first, key.second);
    m_sas.erase(key);
}

uint64_t
Ikev1Core::NewCookie()
{
    return std::max<uint64_t>(Reader(m_meter.Random(8)).U64(), 1);
}

} // namespace ns3::hipsec::ike
