// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_ISAKMP_H
#define HIPSEC_ISAKMP_H

#include "ns3/hipsec-bytes.h"

#include <optional>

/// ISAKMP's framing (RFC 2408 section 3). Each Parse throws Malformed.
namespace ns3::hipsec::ike
{

constexpr uint16_t PORT = 500;
/// Shared with ESP, so that messages start with four zero bytes (RFC 3948 section 2.2).
constexpr uint16_t NAT_PORT = 4500;

enum class PayloadType : uint8_t
{
    None = 0,
    Sa = 1,
    Proposal = 2,
    Transform = 3,
    KeyExchange = 4,
    Id = 5,
    Certificate = 6,
    CertificateRequest = 7,
    Hash = 8,
    Signature = 9,
    Nonce = 10,
    Notification = 11,
    Delete = 12,
    CertificatelessKey = 200, ///< private use: an npk too long for a nonce
};

enum class Exchange : uint8_t
{
    MainMode = 2,
    Informational = 5,
};

struct Payload
{
    PayloadType type;
    Bytes body; ///< without the generic header
};

/// A chain of | next payload | reserved | length | body |.
class Payloads
{
  public:
    Payloads() = default;
    Payloads(std::initializer_list<Payload> payloads);
    /// Ignores what follows the last payload, which is padding.
    static Payloads Parse(PayloadType first, ByteView bytes);

    void Add(PayloadType type, ByteView body);
    std::optional<ByteView> Find(PayloadType type) const;
    /// Throws Malformed if it is absent.
    ByteView Get(PayloadType type) const;
    const std::vector<Payload>& All() const;
    PayloadType First() const;
    /// Without so many payloads at the start.
    Bytes Encode(size_t skip = 0) const;

  private:
    std::vector<Payload> m_payloads;
};

/**
 *     | initiator cookie | responder cookie |
 *     | next payload | version | exchange | flags | message id | length |
 */
struct Message
{
    uint64_t initiatorCookie{};
    uint64_t responderCookie{};
    PayloadType first{};
    Exchange exchange{};
    bool encrypted{};
    uint32_t id{};
    Bytes body;

    /// The payload of a UDP datagram from or to this local port.
    static Message Parse(ByteView datagram, uint16_t port);
    Bytes Encode(uint16_t port) const;
};

} // namespace ns3::hipsec::ike

#endif // HIPSEC_ISAKMP_H
