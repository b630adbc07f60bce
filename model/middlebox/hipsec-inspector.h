// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_INSPECTOR_H
#define HIPSEC_INSPECTOR_H

#include "hipsec-access-list.h"

#include "ns3/hipsec-hip-message.h"

namespace ns3::hipsec::middlebox
{

enum class Verdict : uint8_t
{
    Pass,
    Unlisted,
    UnknownSpi,
    WrongSignature,
    Unanswered, ///< our challenge
    Cleartext,
    Unreadable,
    CpuBusy,
};

/**
 * The decisions of a HIP firewall (Khurri 2011, section 6.2.1), with no I/O. Clients are on one
 * side, and must be listed. ESP passes on the SPIs that both ends have announced.
 */
class Inspector
{
  public:
    struct Decision
    {
        Verdict verdict;
        Bytes rewritten{}; ///< the message with a challenge, which goes on in its place
    };

    /// A challenge needs the check of signatures, and so brings it.
    Inspector(AccessList& list, Meter& meter, bool signatures, bool challenge);

    /// The path's local end is the sender.
    Decision InspectHip(bool fromClient, const Path& path, ByteView bytes);
    Verdict InspectEsp(bool fromClient, const Path& path, ByteView bytes);

  private:
    struct Key
    {
        hip::Hit client;
        hip::Hit peer;
        IpAddress address; ///< the client's

        auto operator<=>(const Key&) const = default;
    };

    /// The client's address, whether it is the sender, and the SPI.
    using Spi = std::tuple<IpAddress, bool, uint32_t>;

    struct Session
    {
        std::array<std::vector<Spi>, 2> spis; ///< to the client, and from it
        Bytes nonce;
        Bytes answered;      ///< the nonce before, for a repeated answer
        uint64_t usedAt = 0; ///< 0 until it has carried ESP
    };

    Verdict CheckClient(const hip::Message& message, const AccessList::Rule& rule, const Key& key);
    Session& Open(const Key& key);
    void Learn(const Key& key, bool fromClient, uint32_t spi);

    AccessList& m_list;
    Meter& m_meter;
    bool m_signatures;
    bool m_challenge;
    std::map<Key, Session> m_sessions;
    std::map<Spi, Key> m_owners;
    uint64_t m_packets = 0;
};

} // namespace ns3::hipsec::middlebox

#endif // HIPSEC_INSPECTOR_H
