// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_DNS_MESSAGE_H
#define HIPSEC_DNS_MESSAGE_H

#include "ns3/hipsec-bytes.h"

#include <optional>

/// The messages of DNS (RFC 1035 section 4) and of its updates (RFC 2136 section 2).
namespace ns3::hipsec::dns
{

constexpr uint16_t PORT = 53;
/// The most that we take in UDP, by EDNS. The parameters of cls-256 need more than the 512 without.
constexpr uint16_t LARGEST_DATAGRAM = 1232;

enum class Type : uint16_t
{
    A = 1,
    Ns = 2,
    Soa = 6,
    Aaaa = 28,
    Opt = 41,
    Hip = 55,
    Tsig = 250,
    Any = 255,
    KgcParams = 65280, ///< the first for private use
};

constexpr uint16_t CLASS_IN = 1;
constexpr uint16_t CLASS_NONE = 254;
constexpr uint16_t CLASS_ANY = 255;

enum class Opcode : uint8_t
{
    Query = 0,
    Update = 5,
};

enum class Rcode : uint8_t
{
    NoError = 0,
    FormErr = 1,
    NxDomain = 3,
    NotImp = 4,
    Refused = 5,
    NotAuth = 9,
    NotZone = 10,
};

/// As in the RFCs, such as "NXDOMAIN".
std::string NameOf(Rcode rcode);

/// Labels, each after its length, and a zero.
using Name = Bytes;

/// From "host.example". Throws InputError.
Name MakeName(std::string_view dotted);
/// In lower case, in which names are compared.
Name Canonical(Name name);
bool IsWithin(const Name& name, const Name& zone);
/// Follows pointers into the whole message. Throws Malformed.
Name ReadName(Reader& in, ByteView message);

/// Also a question, which has no TTL and no data.
struct Record
{
    Name name;
    Type type{};
    uint16_t klass = CLASS_IN;
    uint32_t ttl = 0;
    Bytes data{};

    Bytes Encode() const;
    bool operator==(const Record&) const = default;
};

/// In an update the sections are the zone, prerequisites, changes and additional data.
struct Message
{
    uint16_t id{};
    bool response{};
    Opcode opcode{};
    bool authoritative{};
    bool truncated{};
    bool recursionDesired{};
    Rcode rcode{};
    std::vector<Record> questions;
    std::vector<Record> answers;
    std::vector<Record> authorities;
    std::vector<Record> additionals;

    /// Also gives where the last record begins. Throws Malformed.
    static Message Parse(ByteView bytes, size_t* lastRecordAt = nullptr);
    Bytes Encode() const;
    bool operator==(const Message&) const = default;
};

/// The additional record by which EDNS says how large a datagram may be.
Record SizeOffer();

} // namespace ns3::hipsec::dns

#endif // HIPSEC_DNS_MESSAGE_H
