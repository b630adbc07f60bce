// SPDX-License-Identifier: GPL-2.0-only

#include "hipsec-dns-zone.h"

#include "ns3/hipsec-input-error.h"

#include <algorithm>
#include <utility>

namespace ns3::hipsec::dns
{
namespace
{

constexpr size_t PLAIN_DATAGRAM = 512;
constexpr uint32_t NEGATIVE_TTL = 60;

} // namespace

Zone::Zone(Name origin, TsigKey key)
    : m_origin(std::move(origin)),
      m_key(std::move(key))
{
}

void
Zone::Add(const Record& record)
{
    if (!IsWithin(record.name, m_origin))
    {
        throw InputError("a record's name must end in that of the DNS server's Zone");
    }
    auto& records = m_records[Canonical(record.name)];
    std::erase_if(records, [&](const Record& old) {
        return old.type == record.type && old.data == record.data;
    });
    records.push_back(record);
}

Record
Zone::Soa() const
{
    // | server | mailbox | serial | refresh | retry | expire | minimum |
    const Bytes data = Writer()
                           .Put(m_origin)
                           .Put(m_origin)
                           .U32(m_serial)
                           .U32(3600)
                           .U32(600)
                           .U32(86400)
                           .U32(NEGATIVE_TTL)
                           .Take();
    return {m_origin, Type::Soa, CLASS_IN, NEGATIVE_TTL, data};
}

Bytes
Zone::Answer(Meter& meter, ByteView request, int64_t date)
{
    const Message asked = Message::Parse(request);
    if (asked.response)
    {
        throw Malformed("a response");
    }
    std::optional<Tsig> tsig = Tsig::Of(request);
    const TsigError error = tsig ? tsig->Check(meter, m_key, {}, date) : TsigError::None;

    Message reply{asked.id,
                  true,
                  asked.opcode,
                  false,
                  false,
                  asked.recursionDesired,
                  {},
                  asked.questions,
                  {},
                  {},
                  {}};
    if (error != TsigError::None)
    {
        reply.rcode = Rcode::NotAuth;
    }
    else if (asked.questions.size() != 1)
    {
        reply.rcode = Rcode::FormErr;
    }
    else if (asked.opcode == Opcode::Query)
    {
        Look(asked.questions[0], reply);
    }
    else if (asked.opcode == Opcode::Update)
    {
        reply.rcode = tsig ? Update(asked) : Rcode::Refused;
    }
    else
    {
        reply.rcode = Rcode::NotImp;
    }

    size_t room = PLAIN_DATAGRAM;
    if (const auto edns = std::ranges::find(asked.additionals, Type::Opt, &Record::type);
        edns != asked.additionals.end())
    {
        room = std::clamp<size_t>(edns->klass, PLAIN_DATAGRAM, LARGEST_DATAGRAM);
        reply.additionals = {SizeOffer()};
    }
    if (reply.Encode().size() + (tsig ? request.size() - tsig->covered.size() : 0) > room)
    {
        reply.truncated = true;
        reply.answers.clear();
    }
    if (!tsig)
    {
        return reply.Encode();
    }

    // RFC 8945 sections 5.2.3 and 5.3.2.
    const Bytes requestMac = std::exchange(tsig->mac, {});
    tsig->covered = reply.Encode();
    tsig->error = error;
    tsig->other = error == TsigError::BadTime ? Writer().U16(date >> 32).U32(date).Take() : Bytes();
    tsig->date = error == TsigError::BadTime ? tsig->date : date;
    if (error == TsigError::None || error == TsigError::BadTime)
    {
        tsig->Sign(meter, m_key, requestMac);
    }
    return tsig->Attach();
}

void
Zone::Look(const Record& question, Message& reply) const
{
    if (question.klass != CLASS_IN || !IsWithin(question.name, m_origin))
    {
        reply.rcode = Rcode::Refused;
        return;
    }
    const Name name = Canonical(question.name);
    const auto found = m_records.find(name);
    std::vector<Record> records = found != m_records.end() ? found->second : std::vector<Record>();
    if (name == Canonical(m_origin))
    {
        records.push_back(Soa());
    }
    for (Record& record : records)
    {
        record.name = question.name;
        if (record.type == question.type || question.type == Type::Any)
        {
            reply.answers.push_back(record);
        }
    }
    auto below = [&](const auto& entry) {
        return !entry.second.empty() && IsWithin(entry.first, name);
    };
    reply.authoritative = true;
    reply.rcode = records.empty() && std::ranges::none_of(m_records, below) ? Rcode::NxDomain
                                                                            : Rcode::NoError;
    if (reply.answers.empty())
    {
        reply.authorities = {Soa()};
    }
}

// RFC 2136 section 3: all changes are checked before any is made.
Rcode
Zone::Update(const Message& request)
{
    if (request.questions[0].type != Type::Soa)
    {
        return Rcode::FormErr;
    }
    if (Canonical(request.questions[0].name) != Canonical(m_origin))
    {
        return Rcode::NotAuth;
    }
    if (!request.answers.empty())
    {
        return Rcode::NotImp; // prerequisites
    }
    for (const Record& change : request.authorities)
    {
        const bool deletes =
            change.klass == CLASS_NONE || (change.klass == CLASS_ANY && change.data.empty());
        if (!IsWithin(change.name, m_origin))
        {
            return Rcode::NotZone;
        }
        if (deletes ? change.ttl != 0 : change.klass != CLASS_IN || change.type == Type::Any)
        {
            return Rcode::FormErr;
        }
    }
    for (const Record& change : request.authorities)
    {
        if (change.klass != CLASS_IN)
        {
            std::erase_if(m_records[Canonical(change.name)], [&](const Record& old) {
                return (change.type == Type::Any || change.type == old.type) &&
                       (change.klass == CLASS_ANY || change.data == old.data);
            });
        }
        else if (change.type != Type::Soa)
        {
            Add(change);
        }
    }
    ++m_serial;
    return Rcode::NoError;
}

} // namespace ns3::hipsec::dns
