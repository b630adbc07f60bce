// SPDX-License-Identifier: GPL-2.0-only

// The initiator's half of the base exchange (RFC 7401 sections 6.6, 6.8 and 6.10).

#include "hipsec-hip-auth.h"
#include "hipsec-hip-core.h"
#include "hipsec-hip-identity.h"

#include <algorithm>

namespace ns3::hipsec::hip
{
namespace
{

uint64_t
CounterOf(const Message& r1)
{
    const auto contents = r1.Find(Dialect::Of(r1.Version()).r1Counter);
    if (!contents)
    {
        return 0;
    }
    Reader in(*contents);
    in.U32();
    return in.U64();
}

void
Echo(const Message& from, Param request, Message& to, Param response)
{
    for (ByteView data : from.All(request))
    {
        to.Add(response, data);
    }
}

} // namespace

void
HipCore::Connect(Duration /*now*/, const Hit& peer, const Path& path)
{
    const Association* present = Find(peer);
    if (present != nullptr && present->state < State::Closing)
    {
        return;
    }
    if (peer.IsV4() || peer == m_hit)
    {
        Emit(Event::Kind::Failed, peer, "not the HIT of another host");
        return;
    }
    Association association;
    association.peer = peer;
    association.path = path;
    association.firstFreshPuzzle = present != nullptr ? present->firstFreshPuzzle : std::nullopt;
    Association& stored = Store(std::move(association));
    Enter(stored, State::I1Sent);

    Message i1 = NewMessage(Type::I1, peer);
    if (m_config.version == 2)
    {
        AddList(i1, Param::DhGroupList, m_config.groups);
    }
    SendRequest(stored, i1);
}

void
HipCore::ReceiveR1(Duration now, const Message& r1, const Path& path)
{
    Association& association = Expect(r1, {State::I1Sent, State::I2Sent});
    if (association.state == State::I2Sent && CounterOf(r1) <= association.r1Counter)
    {
        throw Malformed("an R1 has been answered already");
    }

    Association next = association;
    next.path = path;
    next.r1Counter = CounterOf(r1);
    next.peerHostId = Copy(r1.GetWhole(Param::HostId));
    next.peerKey = m_config.credentials.InOurDomain(
        ParseHostId(m_config.version, r1.Get(Param::HostId), m_config.credentials.accepted));
    if (HitOf(m_meter, m_config.version, next.peerKey) != next.peer)
    {
        throw Refusal(Notice::InvalidHit);
    }
    if (!SignatureIsValid(m_meter, r1, next.peerKey))
    {
        throw Refusal(Notice::AuthenticationFailed);
    }

    // The R1 is the peer's own, so what is wrong with it from here on would be wrong with the next.
    try
    {
        AnswerR1(now, r1, next);
        association = std::move(next);
    }
    catch (const Refusal& refusal)
    {
        if (association.state == State::I2Sent)
        {
            throw; // the earlier R1 was fine
        }
        SendNotify(association.peer, path, refusal);
        Fail(association, refusal.what());
    }
    catch (const Oversize& oversize)
    {
        if (r1.Find(Param::EchoRequestUnsigned))
        {
            throw; // anyone could have added that
        }
        Fail(association, oversize.what());
    }
}

const Algorithm&
HipCore::ChooseGroup(const Message& r1, DhValue& value) const
{
    const Algorithm* chosen = nullptr;
    for (DhValue& offered : DhValue::Parse(r1.Get(Param::DiffieHellman)))
    {
        const Algorithm* group =
            FindByCode(m_config.groups, Dialect::Of(m_config.version).registry, offered.group);
        if (group != nullptr && (chosen == nullptr || group->securityBits > chosen->securityBits))
        {
            chosen = group;
            value = std::move(offered);
        }
    }
    const Algorithm* best =
        m_config.version == 2 ? Choose(r1, Param::DhGroupList, m_config.groups) : chosen;
    if (best == nullptr)
    {
        throw Refusal(Notice::NoDhProposalChosen);
    }
    // The signed list shows a better choice, so someone changed ours in I1. The I1 will be
    // repeated.
    if (chosen != best)
    {
        throw Malformed("the DH group has been downgraded");
    }
    return *chosen;
}

void
HipCore::AnswerR1(Duration now, const Message& r1, Association& next)
{
    const unsigned version = m_config.version;
    const Dialect& dialect = Dialect::Of(version);
    const Credentials& credentials = m_config.credentials;
    CheckCertificate(m_meter, r1, next.peerKey, credentials, now);
    if (version == 2 && std::ranges::count(r1.Get(Param::HitSuiteList), SuiteOf(m_hit) << 4) == 0)
    {
        throw Refusal(Notice::UnsupportedHitSuite);
    }
    DhValue offer;
    const Algorithm& group = ChooseGroup(r1, offer);
    const Algorithm* cipher = Choose(r1, dialect.cipher, m_config.ciphers);
    if (cipher == nullptr)
    {
        throw Refusal(Notice::NoHipProposalChosen);
    }
    next.espSuite = OffersEsp(r1) ? Choose(r1, Param::EspTransform, m_config.espSuites) : nullptr;
    if (next.espSuite == nullptr)
    {
        throw Refusal(Notice::NoEspProposalChosen);
    }

    const Algorithm& rhash = HashOf(version, next.peer);
    auto puzzle = PuzzleParam::Parse(r1.Get(Param::Puzzle), PuzzleBytes(version, rhash), 0);
    const auto j = m_meter.Solve(MakePuzzle(rhash, puzzle, m_hit, next.peer, m_config.habits),
                                 PuzzleLifetime(puzzle.lifetime));
    if (!j)
    {
        Fail(next, "the puzzle was not solved within its lifetime");
        return;
    }
    puzzle.j = *j;
    puzzle.lifetime = 0;

    const auto [key, secret] = m_meter.Accept(group, offer.value);
    next.ownKey = key;
    next.peerValue = offer.value;
    const auto services = r1.Find(Param::RegInfo).value_or(ByteView());
    next.offersRendezvous =
        services.size() > 2 && std::ranges::count(services.subspan(2), RENDEZVOUS) > 0;
    next.source =
        {version, &rhash, m_hit, next.peer, m_config.habits.Secret(secret), puzzle.i, puzzle.j};
    next.keys = SessionKeys::Derive(m_meter, next.source, *cipher, *next.espSuite, std::nullopt);
    next.inboundSpi = NewSpi(m_meter);

    Message i2 = NewMessage(Type::I2, next.peer);
    i2.Add(Param::EspInfo, EspInfo{next.keys.espIndex, 0, next.inboundSpi}.Encode());
    Echo(r1, dialect.r1Counter, i2, dialect.r1Counter);
    AddLocators(i2, next);
    i2.Add(Param::Solution, puzzle.Encode());
    i2.Add(Param::DiffieHellman, DhValue::Encode({{offer.group, key.publicValue}}));
    AddList(i2, dialect.cipher, {cipher});
    const Bytes hostId = EncodeHostId(version, credentials.key.publicKey);
    m_config.encryptHostId
        ? i2.Add(Param::Encrypted,
                 EncryptHostId(m_meter, *cipher, next.keys.hip.out.encryption, hostId))
        : i2.Add(Param::HostId, hostId);
    AddCertificate(i2, credentials);
    if (next.peer == m_server && next.offersRendezvous)
    {
        AddRegistration(i2, Param::RegRequest);
    }
    Echo(r1, Param::EchoRequestSigned, i2, Param::EchoResponseSigned);
    AddTransportFormat(i2);
    AddList(i2, Param::EspTransform, {next.espSuite});
    Protect(i2, next);
    Echo(r1, Param::EchoRequestUnsigned, i2, Param::EchoResponseUnsigned);

    Enter(next, State::I2Sent);
    SendRequest(next, i2);
    // The responder may send data as soon as it has sent R2, which can be lost.
    ChangeSa(next, SaChange::Kind::AddInbound, next.inboundSpi, next.keys.esp.in);
}

void
HipCore::ReceiveR2(Duration now, const Message& r2)
{
    Association& association = Expect(r2, {State::I2Sent});
    const auto info = EspInfo::Parse(r2.Get(Param::EspInfo));
    Authenticate(r2, association, association.peerHostId);
    LearnLocators(r2, association);
    association.outboundSpi = info.newSpi;
    association.peerHostId = {};
    association.firstFreshPuzzle = m_r1.NextNumber();
    Enter(association, State::Established);
    ChangeSa(association,
             SaChange::Kind::AddOutbound,
             association.outboundSpi,
             association.keys.esp.out);
    Emit(Event::Kind::Established, association.peer);
    Emit(Event::Kind::Ready, association.peer);
    ReceiveRegistration(now, r2, association);
}

} // namespace ns3::hipsec::hip
