// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_PACKET_CIPHER_H
#define HIPSEC_PACKET_CIPHER_H

#include "hipsec-algorithm.h"

#include <memory>

namespace ns3::hipsec
{

/**
 * The keyed algorithms of one ESP security association. They work in place on
 * | SPI | sequence number | IV | payload | ICV |. ESP reaches them through the Meter.
 */
class PacketCipher
{
  public:
    static constexpr size_t HEADER_BYTES = 8;

    /// An AEAD's key ends with its salt. Throws InputError if a key has the wrong length.
    PacketCipher(const Algorithm& suite, ByteView encryptionKey, ByteView integrityKey);
    ~PacketCipher();
    PacketCipher(const PacketCipher&) = delete;
    PacketCipher& operator=(const PacketCipher&) = delete;

    const Algorithm& Suite() const;
    /// The high half of an extended sequence number is authenticated without being sent.
    void Seal(std::span<uint8_t> packet, std::optional<uint32_t> high);
    /// False, with the payload of no use, if the ICV is wrong.
    bool Open(std::span<uint8_t> packet, std::optional<uint32_t> high);

    /// In place of Seal or Open: bytes of the same size, quickly.
    bool StandIn(bool sealing, std::span<uint8_t> packet, std::optional<uint32_t> high);

  private:
    struct State;
    void Key(bool sealing);

    const Algorithm& m_suite;
    Bytes m_encryptionKey;
    Bytes m_integrityKey;
    uint64_t m_standInKey = 0;
    std::unique_ptr<State> m_state; ///< made at first use: many SAs never carry a packet
};

} // namespace ns3::hipsec

#endif // HIPSEC_PACKET_CIPHER_H
