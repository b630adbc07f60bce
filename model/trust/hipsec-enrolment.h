// SPDX-License-Identifier: GPL-2.0-only

#ifndef HIPSEC_ENROLMENT_H
#define HIPSEC_ENROLMENT_H

#include "hipsec-certificate.h"

/**
 * How a node gets a partial key or a certificate. The format is ours, and the same for both, so
 * that they compare. It rests on a secret that the node was given when it was made.
 *
 *     request  | id (2) | name size (1) | name | nonce (16) | IV | ciphertext | MAC (16) |
 *     answer   | id (2) | IV | ciphertext | MAC (16) |
 *
 * HKDF-SHA256 of the secret and the nonce gives each direction an AES-128-CBC key and an
 * HMAC-SHA256 key. An answer's plaintext is a Verdict and what was granted.
 */
namespace ns3::hipsec::enrolment
{

constexpr uint16_t KGC_PORT = 49400;
constexpr uint16_t CA_PORT = 49401;
/// OCSP, each message in a datagram after an id of two bytes.
constexpr uint16_t STATUS_PORT = 49402;

/// A node as its centre or CA knows it.
struct Applicant
{
    std::string name;
    Bytes secret;
    Bytes identity;                ///< that its partial key is for
    std::vector<AltName> altNames; ///< that its certificate has
};

enum class Verdict : uint8_t
{
    Granted,
    Refused,
    Outdated, ///< the request names another version of the parameters
};

/// One request and its answer. Whatever reads throws Malformed.
class Channel
{
  public:
    /// The node's end.
    Channel(Meter& meter, const Applicant& applicant);
    /// The server's end.
    Channel(Meter& meter, const Applicant& applicant, ByteView request);

    static std::string NameIn(ByteView request);

    Bytes SealRequest(Meter& meter, uint16_t id, ByteView body) const;
    Bytes OpenRequest(Meter& meter, ByteView request) const;
    Bytes SealAnswer(Meter& meter, ByteView request, Verdict verdict, ByteView granted) const;
    std::pair<Verdict, Bytes> OpenAnswer(Meter& meter, ByteView answer) const;
    /// Different for every request; a node signs it to show that it has its key.
    const Bytes& Header() const;

  private:
    void DeriveKeys(Meter& meter, const Applicant& applicant, ByteView nonce);

    Bytes m_header; ///< the name and the nonce
    Bytes m_requestKeys;
    Bytes m_answerKeys;
};

} // namespace ns3::hipsec::enrolment

#endif // HIPSEC_ENROLMENT_H
