// SPDX-License-Identifier: GPL-2.0-only

// Notifications and deletions (RFC 2409 section 5.7; RFC 2408 sections 3.14 and 3.15).

#include "hipsec-ikev1-core.h"

namespace ns3::hipsec::ike
{
namespace
{

/// Types from here on report a status, not an error.
constexpr uint16_t FIRST_STATUS = 16384;

Bytes
SpiOf(const Phase1& phase1)
{
    return Writer().U64(phase1.initiator.cookie).U64(phase1.responder.cookie).Take();
}

/// HASH(1) = prf(SKEYID_a, M-ID | N/D), over the payloads that follow it.
Bytes
HashOf(Meter& meter, const Phase1& phase1, uint32_t messageId, const Payloads& payloads)
{
    return meter.Hmac(*phase1.suite.hash,
                      phase1.skeyidA,
                      Writer().U32(messageId).Put(payloads.Encode(1)).Take());
}

std::string
NameOf(uint16_t type)
{
    switch (static_cast<Notice>(type))
    {
    case Notice::NoProposalChosen:
        return "NO-PROPOSAL-CHOSEN";
    case Notice::AuthenticationFailed:
        return "AUTHENTICATION-FAILED";
    }
    return "notification " + std::to_string(type);
}

} // namespace

void
Ikev1Core::SendNotice(const IsakmpSa& sa, Notice notice)
{
    // | DOI | protocol | SPI size | type | SPI |
    const Bytes spi = SpiOf(sa.phase1);
    SendInformational(sa,
                      {PayloadType::Notification,
                       Writer()
                           .U32(IPSEC_DOI)
                           .U8(PROTO_ISAKMP)
                           .U8(spi.size())
                           .U16(static_cast<uint16_t>(notice))
                           .Put(spi)
                           .Take()},
                      "NOTIFY");
}

void
Ikev1Core::SendDelete(const IsakmpSa& sa)
{
    // | DOI | protocol | SPI size | number of SPIs | SPIs |
    const Bytes spi = SpiOf(sa.phase1);
    SendInformational(
        sa,
        {PayloadType::Delete,
         Writer().U32(IPSEC_DOI).U8(PROTO_ISAKMP).U8(spi.size()).U16(1).Put(spi).Take()},
        "DELETE");
}

void
Ikev1Core::SendInformational(const IsakmpSa& sa, const Payload& payload, std::string_view name)
{
    const Phase1& phase1 = sa.phase1;
    const uint32_t id = Reader(m_meter.Random(4)).U32() | 1;
    Message message = phase1.Plain(Exchange::Informational, id, {payload});
    if (!phase1.cipherKey.empty())
    {
        const Bytes hash = HashOf(m_meter, phase1, id, {{PayloadType::Hash, {}}, payload});
        message = phase1.Encrypt(m_meter,
                                 Exchange::Informational,
                                 id,
                                 {{PayloadType::Hash, hash}, payload},
                                 phase1.IvFor(m_meter, id));
    }
    Send({sa.path, message.Encode(sa.path.local.port), name});
}

void
Ikev1Core::ReceiveInformational(IsakmpSa& sa, const Message& message)
{
    Recognised("INFORMATIONAL");
    const Phase1& phase1 = sa.phase1;
    // Until there are keys nothing can be protected; after that, everything must be.
    const bool keyed = !phase1.cipherKey.empty();
    if (message.encrypted != keyed)
    {
        throw Malformed("not protected as the SA requires");
    }
    const Payloads payloads =
        keyed ? phase1.Decrypt(m_meter, message, phase1.IvFor(m_meter, message.id))
              : Payloads::Parse(message.first, message.body);
    if (keyed &&
        (payloads.First() != PayloadType::Hash ||
         !Equal(payloads.Get(PayloadType::Hash), HashOf(m_meter, phase1, message.id, payloads))))
    {
        throw Malformed("wrong hash");
    }

    for (const Payload& payload : payloads.All())
    {
        if (payload.type != PayloadType::Notification && payload.type != PayloadType::Delete)
        {
            continue;
        }
        Reader in(payload.body);
        in.U32();
        const bool aboutThisSa = in.U8() == PROTO_ISAKMP;
        const size_t spiBytes = in.U8();
        const uint16_t type = in.U16();
        if (payload.type == PayloadType::Delete)
        {
            if (keyed && aboutThisSa && Equal(in.Get(spiBytes), SpiOf(phase1)))
            {
                End(sa, "deleted by the peer");
                return;
            }
            continue;
        }
        Emit(Event::Kind::Notified, sa.path.remote.address, NameOf(type));
        if (type < FIRST_STATUS && (sa.awaiting != IsakmpSa::ESTABLISHED ||
                                    static_cast<Notice>(type) == Notice::AuthenticationFailed))
        {
            End(sa, "the peer said " + NameOf(type));
            return;
        }
    }
}

} // namespace ns3::hipsec::ike
